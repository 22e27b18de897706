//! The listing behind the last snapshot, so that the next one reads only what has changed.

use std::{io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};

use super::scan::{Found, Listing};
use crate::sealed;

const FILE: &str = "ledger";
const MAX_BYTES: u64 = 1 << 30;
/// The coarsest clock of any file system. Two writes this close can leave one stamp.
const TICK: Duration = Duration::from_secs(2);
/// A snapshot that is handed out again must not be about to expire.
const MAX_REUSE: Duration = Duration::from_hours(1);

#[derive(Serialize, Deserialize)]
pub(super) struct Ledger {
    pub(super) id: String,
    pub(super) listing: Listing,
}

impl Ledger {
    /// Without one, the next snapshot is only slower.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        postcard::from_bytes(&sealed::read(&folder.join(FILE), MAX_BYTES)?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let bytes = postcard::to_allocvec(self).map_err(io::Error::other)?;
        sealed::write(&folder.join(FILE), &bytes)
    }

    /// Whether a snapshot of `listing` would be this one again.
    pub(super) fn stands_for(&self, listing: &Listing) -> bool {
        let own = &self.listing;
        listing.started.abs_diff(own.started) < MAX_REUSE
            && own.entries == listing.entries
            && own.entries.iter().all(|found| self.had_settled(found))
    }

    /// Whether any later write to the file must have changed its stamp.
    pub(super) fn had_settled(&self, found: &Found) -> bool {
        let limit = self.listing.started.saturating_sub(TICK).as_secs();
        !found.has_content() || found.stamp.changed.0 < limit.cast_signed()
    }
}
