//! The committed components must be those of the committed sources.

use std::{collections::BTreeMap, fs, path::Path};

use agent_system::digest::Digest;

use crate::support::repository;

fn collect(folder: &Path, digests: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && name != "target" {
            collect(&path, digests);
        } else if name.starts_with("Cargo.")
            || [".rs", ".wit", ".wasm"]
                .iter()
                .any(|end| name.ends_with(end))
        {
            let relative = path
                .strip_prefix(repository())
                .unwrap()
                .display()
                .to_string();
            digests.insert(relative, Digest::of(fs::read(&path).unwrap()).to_string());
        }
    }
}

#[test]
fn no_component_is_older_than_its_sources() {
    let mut actual = BTreeMap::new();
    for folder in ["plugins", "sdk/rust", "tests/guests", "wit"] {
        collect(&repository().join(folder), &mut actual);
    }
    let recorded = fs::read_to_string(repository().join("plugins/built.sha256")).unwrap();
    let recorded: BTreeMap<_, _> = recorded
        .lines()
        .map(|line| (line[66..].to_owned(), line[..64].to_owned()))
        .collect();
    let mut stale: Vec<_> = actual
        .keys()
        .chain(recorded.keys())
        .filter(|path| actual.get(*path) != recorded.get(*path))
        .collect();
    stale.dedup();
    assert!(
        stale.is_empty(),
        "run plugins/build, since these changed: {stale:#?}"
    );
}
