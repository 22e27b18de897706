//! Files from earlier releases, a folder for each, which every later one must take unchanged.
//!
//! Never edit or rebuild one. If a test here fails, the product has broken its users' files.

mod plugins;
mod stored;
mod user;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use agent_system::digest::Digest;

pub(crate) use self::user::restore;
use crate::support::repository;

fn frozen(path: &str) -> PathBuf {
    repository().join("tests/frozen/0.1").join(path)
}

/// Every file in `folder`, at any depth, by its path from there.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut waiting) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        } else {
            let name = path.strip_prefix(folder).unwrap().display().to_string();
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

#[test]
fn no_frozen_file_has_changed() {
    let recorded = fs::read_to_string(repository().join("tests/frozen/0.1.sha256")).unwrap();
    assert_eq!(
        Digest::of(&recorded).to_string(),
        "664896d4fc05d83a2407442f7c363f58c63dc47df0a90e53f656e232a56d14f4"
    );
    let files = contents(&frozen("")).into_iter();
    let actual = files.map(|(name, bytes)| format!("{}  {name}", Digest::of(bytes)));
    assert_eq!(Vec::from_iter(actual), Vec::from_iter(recorded.lines()));
}
