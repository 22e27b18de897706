//! Keeps one tool result from filling the model's window.

use std::{
    io,
    path::{Path, PathBuf},
};

use agent_protocol::Part;

/// The most that any model is sent of one result.
pub const MAX_RESULT_BYTES: usize = 50_000;

/// Where the whole of a clipped result goes.
pub trait Spill: Send + Sync {
    /// Returns a file that `read` opens without a question.
    fn save(&self, text: &str) -> io::Result<PathBuf>;

    /// The folder of those files.
    fn folder(&self) -> &Path;
}

/// Leaves the head and the tail of long text, and says where the rest is.
pub(crate) fn clip(content: &mut Vec<Part>, max_bytes: usize, spill: &dyn Spill) {
    let kept = max_bytes * 2 / 5;
    let text = Part::join(content);
    if text.len() <= max_bytes {
        return;
    }
    let head = &text[..text.floor_char_boundary(kept)];
    let tail = &text[text.ceil_char_boundary(text.len() - kept)..];
    let omitted = text.len() - head.len() - tail.len();
    let rest = match spill.save(&text) {
        Ok(path) => format!("Use read or grep on {} for the rest.", path.display()),
        Err(error) => format!("They could not be saved ({error}); ask for less at a time."),
    };
    Part::replace_text(
        content,
        format!("{head}\n[{omitted} bytes left out. {rest}]\n{tail}"),
    );
}
