//! Temporary folders that go even if their process is killed.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::files;

/// It is made once the folder around it is locked, so that no sweep takes a new one for abandoned.
const CONTENT: &str = "scratch";

/// A folder that only this user can enter. It goes when it is dropped, or else when the next one of
/// its kind is made.
#[derive(Debug)]
pub struct Scratch {
    content: PathBuf,
    _folder: TempDir,
    /// The kernel releases it however the process ends.
    _lock: File,
}

impl Scratch {
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(prefix)) {
            // One that cannot be removed now is tried again next time.
            _ = remove_if_abandoned(&entry.path());
        }
        let folder = tempfile::Builder::new()
            .prefix(prefix)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let lock = files::lock_folder(folder.path())?;
        let content = folder.path().join(CONTENT);
        fs::create_dir(&content)?;
        Ok(Self {
            content,
            _folder: folder,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.content
    }
}

fn remove_if_abandoned(folder: &Path) -> io::Result<()> {
    let found = folder.symlink_metadata()?;
    let is_own = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw();
    if is_own && folder.join(CONTENT).exists() {
        let lock = File::open(folder)?;
        lock.try_lock()?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
