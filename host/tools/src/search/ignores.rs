//! Keeps a walk from ignore files that would hang it or fill the memory.
//!
//! The walker reads whatever has the name, and a cloned repository can link that to a device.

use std::path::{Path, PathBuf};

use agent_system::files;
use bstr::ByteSlice;

const NAMES: [&str; 2] = [".gitignore", ".ignore"];
const MAX_BYTES: u64 = 1_000_000;
/// The lines that have wildcards become regexes, which are slow to compile.
const MAX_WILDCARD_BYTES: u64 = 100_000;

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
    format!(
        "[{file} is not a regular file of at most {MAX_BYTES} bytes, and {MAX_WILDCARD_BYTES} in \
         lines with wildcards, so {consequence}.]\n"
    )
}

fn is_unfit(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| match found.len() {
        _ if !found.is_file() => !found.is_dir(),
        // The endless files of /proc claim to be empty.
        0 => file.is_symlink(),
        1..=MAX_WILDCARD_BYTES => false,
        length => length > MAX_BYTES || wildcard_bytes(file) > MAX_WILDCARD_BYTES,
    })
}

fn wildcard_bytes(file: &Path) -> u64 {
    let text = files::read_path(file, MAX_BYTES).unwrap_or_default();
    let is_wild = |line: &&[u8]| !line.starts_with(b"#") && line.find_byteset("*?[{").is_some();
    text.lines()
        .filter(is_wild)
        .map(|line| line.len() as u64)
        .sum()
}
