//! The shape of the source, as `ARCHITECTURE.md` gives it.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;

use crate::site::files_in;

/// Each source file's code without its comments, by its path below `src/`.
fn sources() -> BTreeMap<String, String> {
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let files = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).into_iter();
    let code = |bytes: &[u8]| comment.replace_all(str::from_utf8(bytes).unwrap(), "").into_owned();
    files.filter(|(path, _)| path.ends_with(".rs")).map(|(path, bytes)| (path, code(&bytes))).collect()
}

#[test]
fn a_folder_imports_only_from_those_below_it_in_the_table() {
    let row = Regex::new(r"(?m)^\| [^|]*\| `(\w+)/` \|").unwrap();
    let map = include_str!("../../ARCHITECTURE.md");
    let order: Vec<_> = row.captures_iter(map).map(|row| row[1].to_owned()).collect();
    let place = |folder: &str| {
        order
            .iter()
            .position(|listed| listed == folder)
            .unwrap_or_else(|| panic!("`{folder}/` is not in the table"))
    };

    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([\w, ]+)\})").unwrap();
    let sources = sources();
    for (path, code) in &sources {
        let Some((folder, _)) = path.split_once('/') else { continue };
        for (_, [modules]) in import.captures_iter(code).map(|import| import.extract()) {
            for module in modules.split(", ").filter(|module| !sources.contains_key(&format!("{module}.rs")))
            {
                assert!(place(module) >= place(folder), "src/{path} imports `{module}`");
            }
        }
    }
}
