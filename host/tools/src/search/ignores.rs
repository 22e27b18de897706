//! Keeps a walk from ignore files that would hang it or fill the memory.
//!
//! The walker reads whatever has the name, and a cloned repository can link that to a device.

use std::path::Path;

use agent_system::files;
use bstr::ByteSlice;

const NAMES: [&str; 2] = [".gitignore", ".ignore"];
const MAX_BYTES: u64 = 1_000_000;
/// The lines that have wildcards become regexes, which are slow to compile.
const MAX_WILDCARD_BYTES: u64 = 100_000;

/// A note for the model, if `folder` must be left out.
pub(super) fn unfit_in(folder: &Path) -> Option<String> {
    NAMES.iter().find_map(|name| unfit(&folder.join(name)))
}

/// Likewise, for all the files that apply from the start of a walk.
pub(super) fn unfit_around(start: &Path) -> Option<String> {
    let excludes = |folder: &Path| unfit(&folder.join(".git/info/exclude"));
    let mut folders = start.ancestors();
    folders.find_map(|folder| unfit_in(folder).or_else(|| excludes(folder)))
}

fn unfit(file: &Path) -> Option<String> {
    let found = file.metadata().ok().filter(|found| !found.is_dir())?;
    // The endless files of /proc claim to be empty.
    let may_be_endless = !found.is_file() || (found.len() == 0 && file.is_symlink());
    let problem = if may_be_endless || found.len() > MAX_BYTES {
        format!("is not a regular file of at most {MAX_BYTES} bytes")
    } else if found.len() > MAX_WILDCARD_BYTES && wildcard_bytes(file) > MAX_WILDCARD_BYTES {
        format!("has more than {MAX_WILDCARD_BYTES} bytes in lines with wildcards")
    } else {
        return None;
    };
    Some(format!(
        "[{} {problem}, so the folders that it covers were not searched. Tell the user.]\n",
        file.display()
    ))
}

fn wildcard_bytes(file: &Path) -> u64 {
    let text = files::read_path(file, MAX_BYTES).unwrap_or_default();
    let is_wild = |line: &&[u8]| !line.starts_with(b"#") && line.find_byteset("*?[{").is_some();
    text.lines()
        .filter(is_wild)
        .map(|line| line.len() as u64)
        .sum()
}
