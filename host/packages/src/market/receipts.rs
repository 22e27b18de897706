//! Where each installed plugin came from, and what it replaced.
//!
//! A receipt is written before its plugin's folder is swapped, and the digest of that folder says
//! which one is in force. So the swap alone decides whether an install has happened.

use std::{
    fs,
    path::{Path, PathBuf},
};

use agent_system::{Home, digest::Digest, files};
use serde::{Deserialize, Serialize};

use super::{Pin, stored};
use crate::Scope;

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub pin: Pin,
    /// Keeps its stored data and secrets apart from those of a namesake from another source.
    pub lineage: String,
}

/// Those of one plugin in one scope.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipts {
    /// The oldest first.
    receipts: Vec<Receipt>,
    #[serde(skip)]
    path: PathBuf,
}

impl Receipts {
    pub fn folder(home: &Home, scope: &Scope) -> PathBuf {
        home.trust().join("receipts").join(scope.key())
    }

    /// A damaged file is as good as none: the plugin then counts as placed by hand.
    pub fn read(folder: &Path, name: &str) -> Self {
        let path = folder.join(format!("{name}.json"));
        let stored: Option<Self> = stored::read(&path).ok().flatten();
        Self {
            path,
            ..stored.unwrap_or_default()
        }
    }

    /// That of the files with this digest; or, for files that were edited since, the latest.
    pub fn current(&self, digest: Option<Digest>) -> Option<&Receipt> {
        self.up_to(digest).last()
    }

    pub fn previous(&self, digest: Option<Digest>) -> Option<&Receipt> {
        self.up_to(digest).iter().nth_back(1)
    }

    /// `replaced` is the digest of the files that are installed now.
    pub fn add(&mut self, new: Receipt, replaced: Option<Digest>) -> Result<(), String> {
        let earlier = self.up_to(replaced).iter().rev().take(2);
        let earlier = earlier.skip_while(|old| old.pin.digest == new.pin.digest);
        self.receipts = earlier.cloned().collect();
        self.receipts.reverse();
        self.receipts.push(new);
        stored::write(&self.path, self, files::write_private)
    }

    pub fn discard(&mut self) {
        self.receipts.clear();
        _ = fs::remove_file(&self.path);
    }

    fn up_to(&self, digest: Option<Digest>) -> &[Receipt] {
        let mut digests = self.receipts.iter().map(|it| Some(it.pin.digest));
        let index = digests.rposition(|other| other == digest);
        &self.receipts[..index.map_or(self.receipts.len(), |index| index + 1)]
    }
}
