//! Copies of a plugin's files that stay as they are, whatever happens to its folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_system::{digest::Digest, files};
use tempfile::TempDir;

use crate::{Embedded, Package, PackageError, TrustError, TrustStore, grants::at};

#[derive(Clone, Debug)]
pub struct Snapshot(Copy);

#[derive(Clone, Debug)]
enum Copy {
    Kept(Digest, PathBuf),
    /// Removed with its last clone.
    Temporary(Digest, Arc<TempDir>),
    Embedded(Embedded),
}

impl Snapshot {
    pub(crate) fn embedded(files: Embedded) -> Self {
        Self(Copy::Embedded(files))
    }

    /// `None` for files in the binary, which start-up does not spend time on hashing.
    pub fn digest(&self) -> Option<Digest> {
        match self.0 {
            Copy::Kept(digest, _) | Copy::Temporary(digest, _) => Some(digest),
            Copy::Embedded(_) => None,
        }
    }

    /// `None` for files in the binary.
    pub fn folder(&self) -> Option<&Path> {
        match &self.0 {
            Copy::Kept(_, folder) => Some(folder),
            Copy::Temporary(_, folder) => Some(folder.path()),
            Copy::Embedded(_) => None,
        }
    }

    /// The files, if they still have the digest.
    pub fn package(&self) -> Result<Package, PackageError> {
        if let Copy::Embedded(files) = &self.0 {
            return Package::from_files(Path::new(""), files.read_all().collect());
        }
        let folder = self.folder().unwrap_or(Path::new(""));
        let package = Package::read(folder)
            .ok()
            .filter(|package| Some(package.digest()) == self.digest());
        package.ok_or_else(|| PackageError::DamagedSnapshot(folder.to_owned()))
    }
}

impl TrustStore {
    /// A copy to inspect, which grants nothing.
    pub fn temporary_snapshot(&self, package: &Package) -> Result<Snapshot, TrustError> {
        Ok(Snapshot(Copy::Temporary(
            package.digest(),
            Arc::new(self.copy(package)?),
        )))
    }

    pub(crate) fn kept(&self, digest: Digest) -> Snapshot {
        Snapshot(Copy::Kept(digest, self.kept_folder(digest)))
    }

    pub(crate) fn keep(&self, package: &Package) -> Result<(), TrustError> {
        let is_kept = || self.kept(package.digest()).package().is_ok();
        if is_kept() {
            return Ok(());
        }
        let (copy, folder) = (self.copy(package)?, self.kept_folder(package.digest()));
        let replaced = files::optional(fs::remove_dir_all(&folder))
            .and_then(|_| fs::rename(copy.path(), &folder));
        // Another process may have been quicker.
        if is_kept() {
            Ok(())
        } else {
            replaced.map_err(at(&folder))
        }
    }

    fn snapshots(&self) -> PathBuf {
        self.folder.join("snapshots")
    }

    fn kept_folder(&self, digest: Digest) -> PathBuf {
        self.snapshots().join(digest.to_string())
    }

    fn copy(&self, package: &Package) -> Result<TempDir, TrustError> {
        let snapshots = self.snapshots();
        let copy = || -> io::Result<TempDir> {
            files::create_private_folder(&snapshots)?;
            let copy = TempDir::new_in(&snapshots)?;
            package.write_into(copy.path())?;
            Ok(copy)
        };
        copy().map_err(at(&snapshots))
    }
}
