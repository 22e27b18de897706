//! The README and the pages under `docs/` fit each other and the product.

mod links;
mod names;

use std::{collections::BTreeMap, fs};

use regex::Regex;

use crate::support::repository;

/// The text of each page, by its path from the repository's root.
fn pages() -> BTreeMap<String, String> {
    let files = fs::read_dir(repository().join("docs")).unwrap();
    let paths = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
    let paths = paths.filter(|path| path.ends_with(".md"));
    let read = |path: String| {
        let text = fs::read_to_string(repository().join(&path)).unwrap();
        (path, text)
    };
    paths.chain(["README.md".to_owned()]).map(read).collect()
}

/// The first group of each match.
fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    let matches = pattern.captures_iter(text);
    matches.map(|it| it.get(1).unwrap().as_str()).collect()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
