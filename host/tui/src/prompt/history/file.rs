//! The history's file: a line of JSON for each entry, which any number of agents add to.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read, Seek, SeekFrom, Write},
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, mpsc},
    thread::{self, JoinHandle},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Entry;

const VERSION: u32 = 1;
/// Past this, the older half goes.
const MAX_BYTES: usize = 1 << 20;
/// So that one huge paste does not push out everything else.
const MAX_LINE_BYTES: usize = MAX_BYTES / 16;

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    entry: Entry,
}

/// Reads and writes on a thread of its own, so that a slow disk delays no typing.
pub(super) struct Keeper {
    earlier: Arc<OnceLock<Vec<Entry>>>,
    failure: mpsc::Receiver<String>,
    worker: Option<(mpsc::Sender<Entry>, JoinHandle<()>)>,
}

impl Keeper {
    pub(super) fn start(path: PathBuf) -> Self {
        let earlier = Arc::new(OnceLock::new());
        let (entries, to_append) = mpsc::channel();
        let (failed, failure) = mpsc::channel();
        let loaded = earlier.clone();
        let thread = thread::spawn(move || {
            loaded.get_or_init(|| read(&path));
            let mut untold = Some(failed);
            for entry in to_append {
                if let Err(error) = append(&path, entry)
                    && let Some(failed) = untold.take()
                {
                    _ = failed.send(format!(
                        "The prompt's history is not being saved: {error}. Check {}.",
                        path.display()
                    ));
                }
            }
        });
        Self {
            earlier,
            failure,
            worker: Some((entries, thread)),
        }
    }

    /// What the file held at the start, the oldest first.
    pub(super) fn earlier(&self) -> &[Entry] {
        self.earlier.wait()
    }

    pub(super) fn append(&self, entry: Entry) {
        if let Some((entries, _)) = &self.worker {
            _ = entries.send(entry);
        }
    }

    pub(super) fn failure(&self) -> Option<String> {
        self.failure.try_recv().ok()
    }
}

impl Drop for Keeper {
    /// Waits for the last entries to be written.
    fn drop(&mut self) {
        if let Some((entries, thread)) = self.worker.take() {
            drop(entries);
            _ = thread.join();
        }
    }
}

/// Passes over lines that are torn, or of another version.
fn read(path: &Path) -> Vec<Entry> {
    let bytes = tail(path, 2 * MAX_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines = lines.filter_map(|line| serde_json::from_str::<Line>(line).ok());
    let known = lines.filter(|line| line.version == VERSION);
    known.map(|line| line.entry).collect()
}

/// A pipe or a device has no length, and is not opened.
fn tail(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (fs::metadata(path)?.len(), Vec::new());
    if length > 0 {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(length.saturating_sub(most as u64)))?;
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn append(path: &Path, entry: Entry) -> io::Result<()> {
    let version = VERSION;
    let mut line = serde_json::to_string(&Line { version, entry })? + "\n";
    if line.len() > MAX_LINE_BYTES {
        return Ok(());
    }
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let mut options = File::options();
    options.read(true).append(true).create(true).mode(0o600);
    // A file of its own, since trimming replaces the history's.
    let lock = options.open(path.with_extension("lock"))?;
    lock.lock()?;

    let mut file = options.open(path)?;
    let size = file.metadata()?.len();
    let mut last = [b'\n'];
    file.read_at(&mut last, size.saturating_sub(1))?;
    if last != [b'\n'] {
        line.insert(0, '\n');
    }
    file.write_all(line.as_bytes())?;
    if size + line.len() as u64 > MAX_BYTES as u64 {
        trim(path, folder)?;
    }
    Ok(())
}

fn trim(path: &Path, folder: &Path) -> io::Result<()> {
    let newer = tail(path, MAX_BYTES / 2)?;
    let whole_lines = newer.splitn(2, |&byte| byte == b'\n').nth(1);
    let mut trimmed = NamedTempFile::new_in(folder)?;
    trimmed.write_all(whole_lines.unwrap_or_default())?;
    trimmed.persist(path)?;
    Ok(())
}
