//! The library's modules depend one way.

use std::{fs, path::Path};

#[test]
fn a_module_uses_only_those_above_it_in_the_map() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let map = fs::read_to_string(root.join("docs/code.md")).unwrap();
    let rows = map
        .split("## ")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let order: Vec<&str> = rows.collect();
    let uses = regex::Regex::new(r"(?s)use crate::[^;]*;|crate::\w+").unwrap();
    let tops = regex::Regex::new(r"(?m)(?:crate::\{?|^    )(\w+)|, (\w+)::").unwrap();
    for entry in walkdir::WalkDir::new(root.join("src")) {
        let path = entry.unwrap().into_path();
        let module = path
            .strip_prefix(root)
            .unwrap()
            .iter()
            .nth(1)
            .map(|name| Path::new(name).file_stem().unwrap());
        let Some(own) =
            order.iter().position(|&name| Some(name.as_ref()) == module).filter(|_| path.is_file())
        else {
            continue;
        };
        let text = fs::read_to_string(&path).unwrap();
        // Tests and links in the docs may reach anywhere.
        let code = text
            .split("#[cfg(test)]\nmod tests")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let code = code.collect::<Vec<_>>().join("\n");
        for found in
            uses.find_iter(&code).flat_map(|statement| tops.captures_iter(statement.as_str()))
        {
            let name = found.iter().skip(1).flatten().next().unwrap().as_str();
            assert!(
                path.ends_with("tests.rs") || !order[own + 1..].contains(&name),
                "{path:?} uses {name}"
            );
        }
    }
    assert_eq!(
        order.len(),
        fs::read_to_string(root.join("src/lib.rs")).unwrap().matches("pub mod ").count()
    );
}
