//! Holds `docs/security.md` to the tests that it names.

use std::{collections::BTreeSet, fs};

use super::files_under;
use crate::support::repository;

/// The names of the functions that are marked as tests.
fn tests_in(source: &str) -> impl Iterator<Item = String> {
    source.split("test]").skip(1).filter_map(|after| {
        let (name, _) = after.split_once("fn ")?.1.split_once('(')?;
        Some(name.to_owned())
    })
}

#[test]
fn every_claim_about_security_names_tests_that_exist() {
    let root = repository();
    let files = ["tests", "host"].map(|folder| files_under(root.join(folder)));
    let mut tests = BTreeSet::new();
    for file in files.iter().flatten() {
        if file.extension().is_some_and(|it| it == "rs") {
            tests.extend(tests_in(&fs::read_to_string(file).unwrap()));
        }
    }
    let page = fs::read_to_string(root.join("docs/security.md")).unwrap();
    let tables = page.split("| Claim | Tests |\n|---|---|\n").skip(1);
    let rows = tables.flat_map(|table| table.lines().take_while(|line| line.starts_with('|')));
    let rows = Vec::from_iter(rows);
    assert!(!rows.is_empty());
    for row in rows {
        let (claim, names) = row.trim_end_matches(" |").rsplit_once(" | ").unwrap();
        for name in names.split(", ").map(|name| name.trim_matches('`')) {
            assert!(tests.contains(name), "there is no {name} for {claim}");
        }
    }
}
