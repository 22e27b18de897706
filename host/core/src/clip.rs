//! Keeps one tool result from filling the model's window.

use std::{io, path::PathBuf};

use agent_protocol::Part;

/// Tools that page or clip their own output stay under this.
pub const MAX_RESULT_BYTES: usize = 50_000;

/// Where the whole of a clipped result goes.
pub trait Spill: Send + Sync {
    /// Returns a file that `read` opens without a question.
    fn save(&self, text: &str) -> io::Result<PathBuf>;
}

/// Leaves the head and the tail of long text, and says where the rest is.
pub(crate) fn clip(content: &mut Vec<Part>, spill: &dyn Spill) {
    const KEPT: usize = MAX_RESULT_BYTES * 2 / 5;
    let text = Part::join(content);
    if text.len() <= MAX_RESULT_BYTES {
        return;
    }
    let head = &text[..text.floor_char_boundary(KEPT)];
    let tail = &text[text.ceil_char_boundary(text.len() - KEPT)..];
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
