//! The open, locked file of a running session.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use agent_core::{Entry, Record, SessionStore};
use agent_system::files;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::format::{Contents, Timed, VERSION};

pub(super) struct FileStore {
    /// Locked, and opened to append.
    file: File,
    path: PathBuf,
    /// Where the last whole line ends.
    length: u64,
    /// Whether the file holds nothing worth keeping.
    unused: bool,
    /// Whether the folder's entry for the file has yet to be synced.
    new: bool,
}

/// A copy of the last title in a session's file, so that a list need not read all of that.
#[derive(Serialize, Deserialize)]
struct Title {
    version: u32,
    title: String,
}

pub(super) fn title_path(session: &Path) -> PathBuf {
    session.with_extension("title")
}

pub(super) fn title(session: &Path) -> Option<String> {
    serde_json::from_slice::<Title>(&fs::read(title_path(session)).ok()?)
        .ok()
        .map(|stored| stored.title)
}

impl FileStore {
    /// `bytes` is what the file holds. A torn last line is dropped, lest it swallow the next.
    pub(super) fn resume(mut file: File, path: PathBuf, bytes: &[u8]) -> io::Result<Self> {
        let last = bytes
            .rsplit(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        if !Contents::parse(last).damaged.is_empty() {
            file.set_len((bytes.len() - last.len()) as u64)?;
        } else if !last.is_empty() {
            file.write_all(b"\n")?;
        }
        let new = bytes.is_empty();
        Ok(Self {
            length: file.metadata()?.len(),
            file,
            path,
            unused: new,
            new,
        })
    }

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
        if let Record::Title { title } = &entry.record {
            let copy = serde_json::to_vec(&Title {
                version: VERSION,
                title: title.clone(),
            })?;
            _ = files::write_private(&title_path(&self.path), &copy);
        }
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
