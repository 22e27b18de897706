//! Cache files that end in a checksum, so that a damaged one reads as a missing one.
//!
//! The checksum covers the file's name too. It guards against accidents, not against whoever can
//! write the file.

use std::{
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

use crate::{digest::Digest, files};

/// A digest, in hexadecimal.
const SEAL_BYTES: usize = 64;

/// What was written to `path`, unless that is gone, damaged or larger than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Option<Vec<u8>> {
    let mut bytes = files::read_path(path, limit).ok()?;
    let found = bytes.split_off(bytes.len().checked_sub(SEAL_BYTES)?);
    (found == seal(path, &bytes).as_bytes()).then_some(bytes)
}

/// Replaces the file in one step, for this user alone. It does not wait for the disk, since the
/// checksum shows what a power cut has spoiled.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    files::create_private_folder(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.write_all(seal(path, bytes).as_bytes())?;
    draft.persist(path)?;
    Ok(())
}

fn seal(path: &Path, bytes: &[u8]) -> String {
    let name = path.file_name().unwrap_or_default();
    Digest::of_pieces([name.as_encoded_bytes(), bytes]).to_string()
}
