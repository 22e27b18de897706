//! Puts a plugin's files among the installed plugins.

use std::{fs, io, path::Path};

use agent_packages::Package;
use agent_system::folders;

/// In one step, and in place of whatever `folder` held.
pub(super) fn put(package: &Package, folder: &Path) -> io::Result<()> {
    folders::replace(folder, |draft| {
        package.files().iter().try_for_each(|(name, bytes)| {
            let path = draft.join(name);
            fs::create_dir_all(path.parent().unwrap_or(draft))?;
            fs::write(path, bytes)
        })
    })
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
