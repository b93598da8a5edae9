//! Names that are safe in any path and any address.

pub(super) const MAX_LABEL: usize = 64;
const MAX_PATH: usize = 255;

pub(super) fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

fn is_plain_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_plain)
}

/// Whether this will do for a release's name or version.
pub(super) fn is_label(text: &str) -> bool {
    text.len() <= MAX_LABEL && is_plain_name(text)
}

/// Whether this path stays inside its folder on every system.
pub(super) fn is_plain_path(path: &str) -> bool {
    path.len() <= MAX_PATH && path.split('/').all(is_plain_name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_plain_path_leaves_its_folder() {
        assert!(super::is_plain_path("references/8ejj_h.cif.gz"));
        for path in ["", "/etc", "../a", "a/../../b", "a//b", "a/", r"a\..\b", "C:a", ".a", "a?b"] {
            assert!(!super::is_plain_path(path), "{path}");
        }
    }
}
