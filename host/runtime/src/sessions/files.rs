//! The default store: one JSONL file for each session, locked while it is open.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use agent_system::{Home, files};
use serde::{Deserialize, Serialize};

use super::{
    Journal, SessionStore,
    format::{Contents, VERSION},
};

const EXTENSION: &str = ".jsonl";
const MAX_BYTES: u64 = 2_000_000_000;
const MAX_TITLE_BYTES: u64 = 1_000_000;

pub(crate) struct FileStore {
    folder: PathBuf,
}

/// A copy of the last title in a session's file.
#[derive(Serialize, Deserialize)]
struct Title {
    version: u32,
    title: String,
}

impl FileStore {
    pub(crate) fn of(home: &Home) -> Self {
        let folder = home.sessions();
        Self { folder }
    }

    pub(crate) fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}{EXTENSION}"))
    }
}

fn title_path(session: &Path) -> PathBuf {
    session.with_extension("title")
}

/// For `map_err`: only this store knows which file a user should look at.
fn at(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl SessionStore for FileStore {
    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let entries = files::optional(fs::read_dir(&self.folder)).map_err(at(&self.folder))?;
        let sessions = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name();
            let id = name.to_str()?.strip_suffix(EXTENSION)?.to_owned();
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some((id, metadata.modified().ok()?))
        });
        Ok(sessions.collect())
    }

    fn read(&self, id: &str) -> io::Result<Option<Box<dyn Read>>> {
        let path = self.path(id);
        let file = files::optional(files::open_path(&path, MAX_BYTES)).map_err(at(&path))?;
        Ok(file.map(|file| Box::new(file) as _))
    }

    fn title(&self, id: &str) -> io::Result<Option<String>> {
        // A copy that is damaged costs a list only the title, which the session itself has.
        let stored = files::read_path(&title_path(&self.path(id)), MAX_TITLE_BYTES).ok();
        let copy = stored.and_then(|bytes| serde_json::from_slice::<Title>(&bytes).ok());
        Ok(copy.map(|copy| copy.title))
    }

    fn open(&self, id: &str) -> io::Result<Box<dyn Journal>> {
        let path = self.path(id);
        let journal = OpenFile::lock(&path).map_err(at(&path))?;
        Ok(Box::new(journal))
    }

    fn delete(&self, id: &str) -> io::Result<()> {
        let path = self.path(id);
        _ = fs::remove_file(title_path(&path));
        fs::remove_file(&path).map_err(at(&path))
    }
}

struct OpenFile {
    /// Locked, and opened to append.
    file: File,
    path: PathBuf,
    /// Where the last whole line ends, once the end of the file has been looked at.
    length: Option<u64>,
    /// Whether the folder's entry for the file has yet to be synced.
    is_new: bool,
}

impl OpenFile {
    fn lock(path: &Path) -> io::Result<Self> {
        let file = files::lock_private(path)?;
        Ok(Self {
            is_new: file.metadata()?.len() == 0,
            file,
            path: path.to_owned(),
            length: None,
        })
    }

    /// Drops a torn last line, lest it swallow the next, and returns the file's length. It waits
    /// for the first write, so that a file of a newer format is never touched.
    fn mend_the_end(&mut self) -> io::Result<u64> {
        let (length, mut last_byte) = (self.file.metadata()?.len(), [b'\n']);
        self.file
            .read_at(&mut last_byte, length.saturating_sub(1))?;
        if last_byte == [b'\n'] {
            return Ok(length);
        }
        let bytes = fs::read(&self.path)?;
        let last = bytes.rsplit(|&byte| byte == b'\n').next();
        let last = last.unwrap_or_default();
        if Contents::parse(last).damaged.is_empty() {
            self.file.write_all(b"\n")?;
        } else {
            self.file.set_len((bytes.len() - last.len()) as u64)?;
        }
        Ok(self.file.metadata()?.len())
    }
}

impl Journal for OpenFile {
    fn append(&mut self, line: &str) -> io::Result<()> {
        let length = self.length.take().map_or_else(|| self.mend_the_end(), Ok)?;
        let line = [line, "\n"].concat();
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            _ = self.file.set_len(length);
            return Err(error);
        }
        self.length = Some(length + line.len() as u64);
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()?;
        if let Some(folder) = self.path.parent().filter(|_| self.is_new) {
            File::open(folder)?.sync_all()?;
            self.is_new = false;
        }
        Ok(())
    }

    fn set_title(&mut self, title: &str) -> io::Result<()> {
        let copy = Title {
            version: VERSION,
            title: title.to_owned(),
        };
        files::write_private(&title_path(&self.path), &serde_json::to_vec(&copy)?)
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            _ = fs::remove_file(&self.path);
        }
        // Closing would leave the lock with a child that another thread is starting.
        _ = self.file.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_gives_up_its_lock_even_while_a_child_shares_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let mut journal = OpenFile::lock(&path).unwrap();
        journal.append("{}").unwrap();
        let _shared = journal.file.try_clone().unwrap();
        drop(journal);
        assert!(OpenFile::lock(&path).is_ok());
    }
}
