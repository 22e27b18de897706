//! Puts a plugin's files among the installed plugins.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use agent_packages::Package;
use agent_system::folders::{self, Old};

use crate::Error;

/// In one step, and in place of whatever `folder` held. Returns where that was kept.
pub(super) fn put(package: &Package, folder: &Path, old: Old) -> Result<Option<PathBuf>, Error> {
    let replaced = folders::replace(folder, old, |draft| package.write_into(draft));
    replaced.map_err(Error::io("write", folder))
}

/// Whether `folder` holds a plugin's files and nothing else, such as a repository or a link, that
/// the approved copy would not bring back.
pub(super) fn is_only_a_copy(folder: &Path) -> bool {
    let is_part = |entry: io::Result<fs::DirEntry>| {
        entry.is_ok_and(|entry| {
            let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
            !Package::leaves_out(&entry.file_name()) && (is_file || is_only_a_copy(&entry.path()))
        })
    };
    !folder.is_symlink() && fs::read_dir(folder).is_ok_and(|mut entries| entries.all(is_part))
}
