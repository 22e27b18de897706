//! Whole folders, written, replaced and removed in one step.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

use crate::files;

/// It starts with a dot, so nothing takes a draft for a finished folder.
const DRAFT: &str = ".draft-";

/// What becomes of the content that a folder had.
#[derive(Clone, Copy, PartialEq)]
pub enum Old {
    Deleted,
    /// In a hidden folder beside it, whose path is returned.
    Kept,
}

/// Makes `folder` hold what `fill` writes. At every instant it is whole, old or new.
pub fn replace(
    folder: &Path,
    old: Old,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<Option<PathBuf>> {
    let (_lock, draft) = draft(folder, old)?;
    fill(draft.path())?;
    if folder.symlink_metadata().is_err() {
        return fs::rename(draft.path(), folder).map(|()| None);
    }
    renameat_with(CWD, draft.path(), CWD, folder, RenameFlags::EXCHANGE)?;
    Ok((old == Old::Kept).then(|| draft.keep()))
}

/// At every instant the folder is whole or gone. Of a link, only the link goes.
pub fn remove(folder: &Path, old: Old) -> io::Result<Option<PathBuf>> {
    if folder.is_symlink() {
        return fs::remove_file(folder).map(|()| None);
    }
    let (_lock, draft) = draft(folder, old)?;
    fs::rename(folder, draft.path())?;
    Ok((old == Old::Kept).then(|| draft.keep()))
}

/// An empty folder beside `folder`. It also clears away those of a process that was killed.
fn draft(folder: &Path, old: Old) -> io::Result<(File, TempDir)> {
    let parent = folder.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    let lock = files::lock_folder(parent)?;
    for entry in fs::read_dir(parent)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    let prefix = match (old, folder.file_name()) {
        (Old::Kept, Some(name)) => format!(".{}-old-", name.display()),
        _ => DRAFT.to_owned(),
    };
    let draft = tempfile::Builder::new()
        .prefix(&prefix)
        .permissions(Permissions::from_mode(0o777))
        .tempdir_in(parent)?;
    Ok((lock, draft))
}
