//! The check that stands between a plugin's folder and the sandbox.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_system::{digest::Digest, files};
use tempfile::TempDir;

use crate::{Grants, Package, PackageError, Scope, TrustError, TrustStore, grants::at};

/// A private copy of a plugin's files, which stays as it is whatever happens to the folder.
#[derive(Clone, Debug)]
pub struct Snapshot {
    digest: Digest,
    folder: PathBuf,
    /// Removes a copy that is not for keeping.
    _temporary: Option<Arc<TempDir>>,
}

impl Snapshot {
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The files, if they still have the digest.
    pub fn package(&self) -> Result<Package, PackageError> {
        let package = Package::read(&self.folder)
            .ok()
            .filter(|package| package.digest() == self.digest);
        package.ok_or_else(|| PackageError::DamagedSnapshot(self.folder.clone()))
    }
}

/// A plugin that the user has approved. The sandbox gives capabilities to nothing else.
#[derive(Clone, Debug)]
pub struct Trusted(Snapshot);

impl Trusted {
    pub fn snapshot(&self) -> &Snapshot {
        &self.0
    }
}

impl TrustStore {
    /// The version to run: the one on disk if that is approved, and else the last that was.
    pub fn trusted(&self, grants: &Grants, name: &str, on_disk: Option<Digest>) -> Option<Trusted> {
        let approved = grants.plugins.get(name)?;
        let digest = on_disk
            .filter(|digest| approved.contains(digest))
            .or(approved.last().copied())?;
        Some(Trusted(self.kept(digest)))
    }

    /// Records the user's approval of exactly these bytes.
    pub fn approve(&self, scope: &Scope, package: &Package) -> Result<(), TrustError> {
        let kept = self.kept(package.digest());
        if kept.package().is_err() {
            let copy = self.copy(package)?;
            let replaced = files::optional(fs::remove_dir_all(&kept.folder))
                .and_then(|_| fs::rename(copy.path(), &kept.folder));
            // Another process may have been quicker.
            if kept.package().is_err() {
                replaced.map_err(at(&kept.folder))?;
            }
        }
        self.update(scope, |grants| {
            let approved = grants
                .plugins
                .entry(package.manifest().name.to_string())
                .or_default();
            approved.retain(|digest| *digest != package.digest());
            approved.push(package.digest());
        })
    }

    /// Forgets every approval of a plugin. Returns whether there was any.
    pub fn revoke(&self, scope: &Scope, name: &str) -> Result<bool, TrustError> {
        self.update(scope, |grants| grants.plugins.remove(name).is_some())
    }

    /// For a folder that the user named on the command line. Nothing is recorded.
    pub fn trust_for_this_run(&self, package: &Package) -> Result<Trusted, TrustError> {
        self.temporary_snapshot(package).map(Trusted)
    }

    /// A copy to inspect, which grants nothing.
    pub fn temporary_snapshot(&self, package: &Package) -> Result<Snapshot, TrustError> {
        let copy = self.copy(package)?;
        Ok(Snapshot {
            digest: package.digest(),
            folder: copy.path().to_owned(),
            _temporary: Some(Arc::new(copy)),
        })
    }

    fn snapshots(&self) -> PathBuf {
        self.folder.join("snapshots")
    }

    fn kept(&self, digest: Digest) -> Snapshot {
        Snapshot {
            digest,
            folder: self.snapshots().join(digest.to_string()),
            _temporary: None,
        }
    }

    fn copy(&self, package: &Package) -> Result<TempDir, TrustError> {
        let snapshots = self.snapshots();
        let copy = || -> io::Result<TempDir> {
            files::create_private_folder(&snapshots)?;
            let copy = TempDir::new_in(&snapshots)?;
            for (name, bytes) in package.files() {
                let path = copy.path().join(name);
                fs::create_dir_all(path.parent().unwrap_or(copy.path()))?;
                fs::write(path, bytes)?;
            }
            Ok(copy)
        };
        copy().map_err(at(&snapshots))
    }
}
