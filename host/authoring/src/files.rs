//! Sets of files in memory: those that the binary carries, and those that it generates.

use std::{collections::BTreeMap, path::Path};

use agent_packages::Embedded;
use anyhow::{Context, Result};

/// No plugin can be larger.
const MAX_BYTES: u64 = 100_000_000;

/// By relative path, with `/` between the parts.
#[derive(Default)]
pub(crate) struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// What a folder of this repository holds, such as `sdk/c/src`, by path from that folder.
    pub(crate) fn embedded(folder: &str) -> Self {
        Self(Embedded::folder(folder).read_all().collect())
    }

    pub(crate) fn insert(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.to_owned(), bytes.into());
    }

    /// Those whose paths `keep` accepts.
    pub(crate) fn filter(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|path, _| keep(path));
        self
    }

    /// The same files, moved into `folder`.
    pub(crate) fn under(self, folder: &str) -> Self {
        let moved = |(path, bytes)| (format!("{folder}/{path}"), bytes);
        Self(self.0.into_iter().map(moved).collect())
    }

    /// Both sets. Where they share a path, `other` wins.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, bytes)| (&**path, &**bytes))
    }

    /// Writes those that differ, so that compilers and watchers see no change where there is none.
    pub(crate) fn write_to(&self, folder: &Path) -> Result<()> {
        self.iter()
            .try_for_each(|(path, bytes)| update(&folder.join(path), bytes))
    }
}

/// Replaces a file in one step, unless it has these bytes already.
pub(crate) fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    agent_system::files::write_path(path, bytes)
        .with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    agent_system::files::read_path(path, MAX_BYTES)
        .with_context(|| format!("cannot read {}", path.display()))
}
