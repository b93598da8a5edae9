//! A protocol as a file to start from.

use toml::{Table, Value};

use super::{Protocol, load::PRESETS};

impl Protocol {
    /// Every key with its value, and the comments that explain them.
    pub fn to_toml(&self) -> String {
        let values = Value::Table(Table::try_from(self).unwrap_or_default());
        let (mut section, mut text) = (Some(&values), String::new());
        for line in PRESETS[0].1.lines() {
            if let Some(path) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
                section = path.split('.').try_fold(&values, |table, key| table.get(key));
            }
            // The preset shows its unset keys as comments.
            let key = line.trim_start_matches("# ").split_once(" = ").map(|(key, _)| key);
            match key.and_then(|key| Some((key, section?.get(key)?))) {
                Some((key, value)) => text += &format!("{key} = {value}\n"),
                None => text.extend([line, "\n"]),
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_reads_back_from_what_it_prints() {
        for name in Protocol::presets() {
            let preset = Protocol::load(name).unwrap();
            assert_eq!(Protocol::parse(name, &preset.to_toml()).unwrap(), preset);
        }
        assert_eq!(Protocol::default().to_toml(), PRESETS[0].1);
    }
}
