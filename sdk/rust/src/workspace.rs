//! The user's files, as far as the manifest's `read` and `write` globs reach.
//!
//! A relative path starts at the current directory, and a glob at the workspace's root.

use crate::{Error, host::workspace};

/// A text file. Bytes that are not UTF-8 become U+FFFD, so edit such a file by [`read_bytes`].
pub fn read(path: &str) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).into_owned())
}

/// The whole of a file of up to 16 MB.
pub fn read_bytes(path: &str) -> Result<Vec<u8>, Error> {
    Ok(workspace::read(path)?)
}

/// Creates or replaces a file in one step, and any folders above it.
pub fn write(path: &str, content: impl AsRef<[u8]>) -> Result<(), Error> {
    Ok(workspace::write(path, content.as_ref())?)
}

/// The names in a folder that the plugin may see, in order, with `/` after those of folders.
pub fn list(folder: &str) -> Result<Vec<String>, Error> {
    Ok(workspace::list(folder)?)
}
