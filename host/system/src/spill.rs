//! Files that hold what a tool's result had no room for.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use agent_core::Spill;

use crate::files;

/// One session's long outputs.
#[derive(Clone, Debug)]
pub struct SpillFolder(pub PathBuf);

impl SpillFolder {
    pub fn create(&self) -> io::Result<SpillFile> {
        files::create_private_folder(&self.0)?;
        let (file, path) = tempfile::Builder::new()
            .prefix("")
            .suffix(".txt")
            .tempfile_in(&self.0)?
            .keep()?;
        Ok(SpillFile {
            file,
            path,
            room: SpillFile::MAX_BYTES,
        })
    }
}

impl Spill for SpillFolder {
    fn save(&self, text: &str) -> io::Result<PathBuf> {
        let mut file = self.create()?;
        file.append(text.as_bytes())?;
        Ok(file.path)
    }

    fn folder(&self) -> &Path {
        &self.0
    }
}

pub struct SpillFile {
    file: File,
    path: PathBuf,
    room: usize,
}

impl SpillFile {
    pub const MAX_BYTES: usize = 16_000_000;

    /// Drops whatever would take the file past [`Self::MAX_BYTES`].
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let kept = &bytes[..bytes.len().min(self.room)];
        self.room -= kept.len();
        self.file.write_all(kept)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
