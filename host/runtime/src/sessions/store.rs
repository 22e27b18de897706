//! The open, locked file of a running session.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use agent_core::{Entry, SessionStore};
use jiff::Timestamp;
use serde::Serialize;

use super::format::Timed;

pub(super) struct FileStore {
    /// Locked, and opened to append.
    pub(super) file: File,
    pub(super) path: PathBuf,
    /// Where the last whole line ends.
    pub(super) length: u64,
    /// Whether the file holds nothing worth keeping.
    pub(super) unused: bool,
    /// Whether the folder's entry for the file has yet to be synced.
    pub(super) new: bool,
}

impl FileStore {
    pub(super) fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        if let Err(error) = self.file.write_all(&line) {
            _ = self.file.set_len(self.length);
            return Err(error);
        }
        self.length += line.len() as u64;
        Ok(())
    }
}

impl SessionStore for FileStore {
    fn append(&mut self, entry: &Entry) -> io::Result<()> {
        self.write_line(&Timed {
            entry,
            time: Timestamp::now(),
        })?;
        self.unused = false;
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()?;
        if let Some(folder) = self.path.parent().filter(|_| self.new) {
            File::open(folder)?.sync_all()?;
            self.new = false;
        }
        Ok(())
    }
}

impl Drop for FileStore {
    fn drop(&mut self) {
        if self.unused {
            _ = fs::remove_file(&self.path);
        }
    }
}
