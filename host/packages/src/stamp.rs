//! Tells from metadata alone that files have not changed.

use std::{
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::Path,
    time::{Duration, SystemTime},
};

use agent_system::{digest::Digest, files};
use serde::{Deserialize, Serialize};

use crate::package::list;

/// The coarsest timestamps in common use.
const SETTLED: Duration = Duration::from_secs(2);

/// While it stays the same, so do the files. There is none while a file is so new that a further
/// change might not move its timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(Digest);

impl Stamp {
    /// Of a plugin's files.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        Self::of(list(folder).ok()?)
    }

    /// A file that does not exist has a stamp too.
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::of(
            files::optional(path.metadata())
                .ok()?
                .map(|file| (String::new(), file)),
        )
    }

    /// That of a file that does not exist.
    pub fn of_nothing() -> Self {
        Self(Digest::of([]))
    }

    fn of(files: impl IntoIterator<Item = (String, Metadata)>) -> Option<Self> {
        let settled = (SystemTime::now() - SETTLED)
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?;
        let mut summary = Vec::new();
        for (name, file) in files {
            let (seconds, nanoseconds) = (
                file.ctime().cast_unsigned(),
                file.ctime_nsec().cast_unsigned(),
            );
            if seconds >= settled.as_secs() {
                return None;
            }
            let numbers = [file.ino(), file.len(), seconds, nanoseconds];
            summary.extend(
                name.bytes()
                    .chain([0])
                    .chain(numbers.into_iter().flat_map(u64::to_le_bytes)),
            );
        }
        Some(Self(Digest::of(summary)))
    }
}
