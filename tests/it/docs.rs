//! The manual's commands run, and its links lead somewhere.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::support::{Scratch, exits};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The text of each fenced block in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A shell in `folder` with the command on its path, and the scratch folder's settings.
fn shell(scratch: &Scratch, folder: &Path, script: &str) -> Command {
    let abag = scratch.command("");
    let path = format!(
        "{}:{}",
        Path::new(abag.get_program()).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", script]).current_dir(folder).env("PATH", path);
    shell.envs(abag.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

#[test]
#[cfg(unix)]
fn each_pages_shell_blocks_run_in_order_beside_a_demo() {
    let (scratch, mut ran) = (Scratch::new(), 0);
    scratch.run("demo --out demo");
    for (path, page) in pages() {
        // Installing and testing are checked on their own, and would start these tests again.
        let lines =
            blocks(&page, "sh").flat_map(str::lines).filter(|line| !line.starts_with("cargo "));
        let script: String = lines.flat_map(|line| [line, "\n"]).collect();
        if !script.is_empty() {
            let folder = scratch.path(path.file_stem().unwrap());
            fs::create_dir(&folder).unwrap();
            let mut shell = shell(&scratch, &folder, &format!("cp -R ../demo .\n{script}"));
            shell.env("ABAG_CATALOG", folder.join("catalog.sqlite"));
            exits(0, shell);
            ran += 1;
        }
    }
    assert!(ran >= 3);
}

/// These need the network, the user's files, or never end; so only their words are checked.
#[test]
fn the_other_commands_parse() {
    let (scratch, mut parsed) = (Scratch::new(), 0);
    for (_, page) in pages() {
        let joined = page.replace("\\\n", " ");
        for line in blocks(&joined, "text")
            .flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("abag "))
        {
            let words = line.split(['#', '|', '>', '&']).next().unwrap();
            let mut command = scratch.command("");
            // Quoted text is one word.
            let pieces = words.split(['"', '\'']).enumerate();
            command.args(pieces.flat_map(|(i, piece)| {
                if i % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
            }));
            command.arg("--help");
            exits(0, command);
            parsed += 1;
        }
    }
    assert!(parsed >= 10);
}

#[test]
fn links_between_pages_resolve() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(linked.exists(), "{path:?} links to {target}");
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace([',', '`', ':', '\''], "")
            };
            let has_anchor = || {
                fs::read_to_string(&linked)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(anchor.is_empty() || has_anchor(), "{path:?} links to {target}");
        }
    }
}
