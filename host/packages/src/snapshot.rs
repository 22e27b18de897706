//! Copies of a plugin's files that stay as they are, whatever happens to its folder.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use agent_system::{Scratch, digest::Digest, files};

use crate::{Embedded, Package, PackageError, TrustError, TrustStore, grants::at};

/// How long a copy outlasts its approval, since calls that are under way finish on the old code.
const GRACE: Duration = Duration::from_hours(24);

#[derive(Clone, Debug)]
pub struct Snapshot(Copy);

#[derive(Clone, Debug)]
enum Copy {
    Kept(Digest, PathBuf),
    /// Removed with its last clone.
    Temporary(Digest, Arc<Scratch>),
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

    /// The caller holds the store's lock, lest the copy be pruned before its approval is written.
    pub(crate) fn keep(&self, package: &Package) -> Result<(), TrustError> {
        if self.kept(package.digest()).package().is_ok() {
            return Ok(());
        }
        let (copy, folder) = (self.copy(package)?, self.kept_folder(package.digest()));
        let emptied = files::optional(fs::remove_dir_all(&folder));
        let replaced = emptied.and_then(|_| fs::rename(copy.path(), &folder));
        replaced.map_err(at(&folder))
    }

    /// Starts the grace of the copies whose approval is being withdrawn.
    pub(crate) fn note_use(&self, digests: &BTreeSet<Digest>) {
        for &digest in digests {
            let copy = File::open(self.kept_folder(digest));
            _ = copy.and_then(|copy| copy.set_modified(SystemTime::now()));
        }
    }

    /// Removes the old copies that are not in `approved`. The caller holds the store's lock.
    pub(crate) fn prune(&self, approved: &BTreeSet<Digest>) {
        let copies = fs::read_dir(self.snapshots());
        for copy in copies.into_iter().flatten().flatten() {
            let digest = Digest::try_from(copy.file_name().to_string_lossy().into_owned());
            let used = copy.metadata().and_then(|folder| folder.modified());
            if digest.is_ok_and(|digest| !approved.contains(&digest))
                && used.is_ok_and(|used| used.elapsed().is_ok_and(|idle| idle > GRACE))
            {
                _ = fs::remove_dir_all(copy.path());
            }
        }
    }

    fn snapshots(&self) -> PathBuf {
        self.folder.join("snapshots")
    }

    fn kept_folder(&self, digest: Digest) -> PathBuf {
        self.snapshots().join(digest.to_string())
    }

    fn copy(&self, package: &Package) -> Result<Scratch, TrustError> {
        let snapshots = self.snapshots();
        let copy = || -> io::Result<Scratch> {
            files::create_private_folder(&snapshots)?;
            let copy = Scratch::new(&snapshots, ".copy-")?;
            package.write_into(copy.path())?;
            Ok(copy)
        };
        copy().map_err(at(&snapshots))
    }
}
