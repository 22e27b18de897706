//! The user's files, as far as the manifest's globs reach.

use crate::{
    __private::agent::plugin::{types::Error, workspace},
    Result,
};

/// A text file, from the current directory.
pub fn read(path: &str) -> Result<String> {
    let bytes = workspace::read(path).map_err(|(Error::Refused(why) | Error::Failed(why))| why)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
