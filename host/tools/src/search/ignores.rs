//! Keeps a walk from ignore files that would hang it or fill the memory.
//!
//! The walker reads whatever has the name, and a cloned repository can link that to a device.

use std::path::{Path, PathBuf};

const NAMES: [&str; 2] = [".gitignore", ".ignore"];
const MAX_BYTES: u64 = 1_000_000;

pub(super) fn unfit_in(folder: &Path) -> Option<PathBuf> {
    let mut files = NAMES.iter().map(|name| folder.join(name));
    files.find(|file| is_unfit(file))
}

/// Among those that apply from the start of a walk.
pub(super) fn unfit_around(start: &Path) -> Option<PathBuf> {
    start.ancestors().find_map(|folder| {
        let excludes = || Some(folder.join(".git/info/exclude")).filter(|file| is_unfit(file));
        unfit_in(folder).or_else(excludes)
    })
}

/// For the model.
pub(super) fn note(file: &Path, consequence: &str) -> String {
    let file = file.display();
    format!("[{file} is not a regular file of at most {MAX_BYTES} bytes, so {consequence}.]\n")
}

fn is_unfit(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| match found.len() {
        _ if !found.is_file() => !found.is_dir(),
        // The endless files of /proc claim to be empty.
        0 => file.is_symlink(),
        length => length > MAX_BYTES,
    })
}
