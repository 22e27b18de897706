//! What the project's files held when the run began, which is all that `--trust-project` covers.
//!
//! Otherwise a model that may write files could give itself hooks and servers, and no sandbox holds
//! those.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use agent_core::lock;
use agent_system::digest::Digest;

/// By the names that the trust records use. `None` is for a file that had nothing to trust.
#[derive(Clone, Default)]
pub(crate) struct FirstSeen(Arc<Mutex<BTreeMap<&'static str, Option<Digest>>>>);

impl FirstSeen {
    /// Only the first note of a file counts. Returns whether this one agrees with it.
    pub(crate) fn note(&self, name: &'static str, digest: Option<Digest>) -> bool {
        *lock(&self.0).entry(name).or_insert(digest) == digest
    }

    /// Takes in a change that the user made to a file that was as first seen.
    pub(crate) fn follow(&self, name: &'static str, old: Option<Digest>, new: Digest) {
        if let Some(seen) = lock(&self.0).get_mut(name).filter(|seen| **seen == old) {
            *seen = Some(new);
        }
    }
}
