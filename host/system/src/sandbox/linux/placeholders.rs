//! Makes placeholders, and removes each when no cell of any agent is mounted on it.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use crate::sandbox::placeholder::MARK;

const ATTEMPTS: usize = 8;

/// Removing the folder would undo the mounts on it everywhere, so each user holds a shared lock.
pub(super) struct Placeholder {
    path: PathBuf,
    folder: File,
}

impl Placeholder {
    pub(super) fn hold(path: &Path) -> io::Result<Self> {
        let mut attempts = (0..ATTEMPTS).map(|_| Self::try_hold(path));
        // Another agent may remove it between any two steps.
        let held = attempts.find(|it| !matches!(it, Err(e) if e.kind() == io::ErrorKind::NotFound));
        let held = held.unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()));
        held.map_err(|error| io::Error::other(format!("cannot guard {}: {error}", path.display())))
    }

    fn try_hold(path: &Path) -> io::Result<Self> {
        match DirBuilder::new().mode(MARK | 0o777).create(path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let folder = File::open(path)?;
        folder.lock_shared()?;
        if folder.metadata()?.ino() != path.symlink_metadata()?.ino() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let path = path.to_owned();
        Ok(Self { path, folder })
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let mode = self.folder.metadata().map_or(0, |found| found.mode());
        if mode & MARK != 0 && self.folder.try_lock().is_ok() && fs::remove_dir(&self.path).is_err()
        {
            // It was put to use from outside.
            _ = (self.folder).set_permissions(Permissions::from_mode(mode & !MARK));
        }
    }
}
