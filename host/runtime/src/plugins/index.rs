//! Remembers what each plugin folder held, so that start-up neither hashes nor runs anything.
//!
//! A stale entry can only select among approved versions, whose bytes are checked again
//! before they run. A damaged one could hide a plugin's hooks, so the file has a checksum.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use agent_packages::{Contributions, Manifest, Stamp};
use agent_system::{Home, digest::Digest, sealed};
use serde::{Deserialize, Serialize};

/// A later host may learn more from the same plugin, so each has an index of its own.
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_BYTES: u64 = 64_000_000;

/// By the name of the plugin's folder.
pub(super) type Entries = BTreeMap<String, Entry>;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) name: String,
    /// The digest that the folder had, and the stamp that tells whether it still does.
    pub(super) seen: Option<(Stamp, Digest)>,
    /// Of the version that last ran.
    pub(super) summary: Option<(Digest, Summary)>,
}

impl Entry {
    /// Changes whenever the entry does.
    pub(super) fn fingerprint(&self) -> impl PartialEq + use<> {
        (
            self.name.clone(),
            self.seen,
            self.summary.as_ref().map(|(digest, _)| *digest),
        )
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) manifest: Manifest,
    pub(crate) contributions: Contributions,
}

/// The index of one folder of plugins. Losing it only costs time.
pub(super) struct Index(PathBuf);

impl Index {
    pub(super) fn of(home: &Home, shelf: &Path) -> Self {
        let name = format!(
            "{VERSION}-{:.32}",
            Digest::of(shelf.as_os_str().as_encoded_bytes())
        );
        Self(home.cache().join("plugins").join(name))
    }

    pub(super) fn read(&self) -> Entries {
        sealed::read(&self.0, MAX_BYTES)
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub(super) fn write(&self, entries: &Entries) {
        if let Ok(bytes) = serde_json::to_vec(entries) {
            _ = sealed::write(&self.0, &bytes);
        }
    }
}
