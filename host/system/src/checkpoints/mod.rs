//! Snapshots of a workspace's files, kept in a private git directory.
//!
//! Git only stores them. It is never shown the workspace: the files are found, read and written
//! here, so no setting, hook, filter or index of the user's takes part. That also keeps what git
//! would lose, such as whole modes, empty folders and the files of nested repositories.
//!
//! Everything here blocks.

mod comparison;
mod git;
mod ignores;
mod import;
mod ledger;
mod manifest;
mod prune;
mod restore;
mod scan;

use std::{
    env,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use tokio_util::sync::CancellationToken;

pub use self::comparison::{Change, Comparison, Since};
use self::{git::Git, ledger::Ledger, manifest::Manifest, scan::Scan};
use crate::{Home, Workspace, digest::Digest, files};

/// A new layout takes a new folder.
const FORMAT: &str = "v1";
const MEGABYTE: u64 = 1_000_000;

/// The snapshots of one workspace, which no other process can use until this is dropped.
///
/// Errors are clauses that end with the next step.
pub struct Checkpoints {
    root: PathBuf,
    /// The repository's own list of paths to ignore.
    excludes: PathBuf,
    home: PathBuf,
    git: Git,
    budget_bytes: u64,
    cancel: CancellationToken,
    _lock: File,
}

impl Checkpoints {
    /// `cancel` ends the taking of a snapshot, but never a restore.
    pub fn open(
        root: &Path,
        home: &Home,
        budget_megabytes: u64,
        cancel: CancellationToken,
    ) -> io::Result<Self> {
        let workspace = Workspace::around(root, home).map_err(|error| {
            let root = root.display();
            io::Error::other(format!("cannot open {root}: {error}. Put that folder back"))
        })?;
        let user_home = env::home_dir().and_then(|path| path.canonicalize().ok());
        if home.root() == root || user_home.is_some_and(|home| home.starts_with(root)) {
            return Err(io::Error::other(
                "the workspace is a whole home folder. Start in a project's folder",
            ));
        }
        let name = Digest::of(root.as_os_str().as_encoded_bytes()).to_string();
        let folder = home.checkpoints().join(FORMAT).join(name);
        let lock = files::lock_folder(&folder);
        let lock = lock.map_err(|error| unwritable(&folder, &error))?;
        Ok(Self {
            git: Git::at(folder, root)?,
            root: root.to_owned(),
            excludes: workspace.repository().join("info/exclude"),
            home: home.root().to_owned(),
            budget_bytes: budget_megabytes.saturating_mul(MEGABYTE),
            cancel,
            _lock: lock,
        })
    }

    /// Saves the files as they are now, and returns the snapshot's id.
    pub fn take(&self) -> io::Result<String> {
        self.take_with(&Manifest::default())
    }

    /// Drops the oldest snapshots if there are too many.
    pub fn prune(&self) -> io::Result<()> {
        prune::prune(&self.git, self.budget_bytes)
    }

    /// Takes a snapshot, and compares it with the earlier one `id`.
    pub fn compare(&self, id: &str) -> io::Result<Comparison> {
        let then = Manifest::read(&self.git, id)?;
        let now = Manifest::read(&self.git, &self.take_with(&then)?)?;
        Ok(Comparison::between(&then, &now))
    }

    /// Takes back the changes. Returns a line for each path that it could not restore.
    pub fn restore(&self, comparison: &Comparison) -> io::Result<Vec<String>> {
        restore::restore(&self.git, &self.root, comparison)
    }

    /// The changes as a unified diff, and whether it is whole.
    pub fn patch(&self, comparison: &Comparison) -> io::Result<(String, bool)> {
        comparison.patch(&self.git)
    }

    /// What `earlier` holds is taken even if it is ignored by now, since a restore may replace it.
    fn take_with(&self, earlier: &Manifest) -> io::Result<String> {
        let scan = Scan {
            root: &self.root,
            excludes: &self.excludes,
            home: self.home.strip_prefix(&self.root).ok(),
            earlier,
            max_bytes: self.budget_bytes,
            cancel: &self.cancel,
        };
        let (listing, last) = rayon::join(|| scan.run(), || Ledger::read(self.git.folder()));
        let mut listing = listing?;
        if let Some(last) = last.as_ref().filter(|last| last.stands_for(&listing)) {
            return Ok(last.id.clone());
        }
        let mut import =
            |last| import::import(&self.git, &self.root, &mut listing, last, &self.cancel);
        let id = match import(last.as_ref()) {
            // The last snapshot may have been damaged.
            Err(_) if last.is_some() && !self.cancel.is_cancelled() => import(None),
            imported => imported,
        }?;
        let ledger = Ledger { id, listing };
        let written = ledger.write(self.git.folder());
        written.map_err(|error| unwritable(self.git.folder(), &error))?;
        Ok(ledger.id)
    }
}

fn unwritable(folder: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot write to {}: {error}. Check its permissions and the disk's free space",
        folder.display()
    ))
}
