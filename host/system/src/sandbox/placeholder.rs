//! Empty folders that stand where a protected path does not exist, since only something that
//! exists can be mounted read-only. Git takes no notice of an empty folder.

use std::{fs, os::unix::fs::MetadataExt, path::Path};

/// The sticky bit tells them from a user's folders, also after the agent was killed.
pub(super) const MARK: u32 = 0o1000;

pub fn is_placeholder(path: &Path) -> bool {
    let found = path.symlink_metadata();
    found.is_ok_and(|found| found.is_dir() && found.mode() & MARK != 0)
        && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}
