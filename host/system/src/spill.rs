//! Files that hold what a tool's result had no room for.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::Spill;

use crate::{
    files,
    redaction::{Redactor, settled_length},
};

/// One session's long outputs.
#[derive(Clone)]
pub struct SpillFolder {
    path: PathBuf,
    redactor: Arc<Redactor>,
}

impl SpillFolder {
    pub fn new(path: PathBuf) -> Self {
        let redactor = Arc::default();
        Self { path, redactor }
    }

    pub fn masked_by(&self, redactor: Arc<Redactor>) -> Self {
        let path = self.path.clone();
        Self { path, redactor }
    }

    pub fn create(&self) -> io::Result<SpillFile> {
        files::create_private_folder(&self.path)?;
        let (file, path) = tempfile::Builder::new()
            .prefix("")
            .suffix(".txt")
            .tempfile_in(&self.path)?
            .keep()?;
        Ok(SpillFile {
            file,
            path,
            room: SpillFile::MAX_BYTES,
            held: Vec::new(),
            redactor: self.redactor.clone(),
        })
    }
}

impl Spill for SpillFolder {
    fn save(&self, text: &str) -> io::Result<PathBuf> {
        let mut file = self.create()?;
        file.append(text.as_bytes())?;
        file.write(file.held.len())?;
        Ok(file.path.clone())
    }

    fn folder(&self) -> &Path {
        &self.path
    }
}

pub struct SpillFile {
    file: File,
    path: PathBuf,
    room: usize,
    /// The end of the output, while a secret in it could still be incomplete.
    held: Vec<u8>,
    redactor: Arc<Redactor>,
}

impl SpillFile {
    pub const MAX_BYTES: usize = 16_000_000;

    /// Drops whatever would take the file past [`Self::MAX_BYTES`].
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let kept = &bytes[..bytes.len().min(self.room)];
        self.room -= kept.len();
        self.held.extend(kept);
        if !kept.contains(&b'\n') {
            return Ok(());
        }
        self.write(settled_length(&self.held))
    }

    fn write(&mut self, length: usize) -> io::Result<()> {
        let written = self
            .file
            .write_all(&self.redactor.mask(&self.held[..length]));
        self.held.drain(..length);
        written
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for SpillFile {
    fn drop(&mut self) {
        _ = self.write(self.held.len());
    }
}
