//! A file's content before and after a call.

use std::time::Duration;

use agent_core::{Call, Output, ToolError, Written};
use agent_protocol::{Part, Preview, ToolResult};
use agent_system::{digest::Digest, files};
use similar::TextDiff;

use super::{NamedFile, text::Text};

/// After this, the diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);
const MAX_DIFF_BYTES: usize = 200_000;
/// For a diff that takes room in the model's window.
const MAX_TOLD_BYTES: usize = 8000;

pub(super) struct Change {
    pub(super) file: NamedFile,
    pub(super) before: Vec<u8>,
    pub(super) after: Vec<u8>,
    /// For the model.
    pub(super) summary: String,
    /// Whether the model can tell all that the file holds afterwards.
    pub(super) foreseen: bool,
}

impl Change {
    pub(super) fn preview(&self) -> Preview {
        Preview::Diff(self.diff().unwrap_or_default())
    }

    /// It never awaits, so a cancellation cannot come between the write and its record.
    pub(super) fn apply(self, call: &Call) -> Result<Output, ToolError> {
        let file = &self.file;
        files::write(&file.target, &self.after).map_err(|error| file.failure("write", &error))?;
        self.record(call);
        Ok(Output {
            content: vec![Part::text(&self.summary)],
            diff: self.diff(),
            written: Some(Box::new(self)),
        })
    }

    fn record(&self, call: &Call) {
        if self.foreseen {
            self.file.mark_seen(call, Digest::of(&self.after));
        }
    }

    fn diff(&self) -> Option<String> {
        diff(&self.before, &self.after, MAX_DIFF_BYTES)
    }

    /// Tells the model how the file came to differ from what the call wrote.
    fn sequel(&self, now: &[u8]) -> String {
        let file = &self.file;
        let (written, now) = (Text::new(&self.after), Text::new(now));
        match diff(written.plain(), now.plain(), MAX_TOLD_BYTES) {
            Some(diff) => format!("{file} was then changed by a hook:\n{}", diff.trim_end()),
            None => format!("A hook then changed only the line endings or encoding of {file}."),
        }
    }
}

impl Written for Change {
    fn path(&self) -> String {
        self.file.to_string()
    }

    fn recheck(mut self: Box<Self>, call: &Call, result: &mut ToolResult) {
        let note = match self.file.content() {
            Ok(now) if now == self.after => return,
            Ok(now) => {
                let note = self.sequel(&now);
                self.after = now;
                self.record(call);
                result.diff = self.diff();
                note
            }
            Err(error) => format!("After the hooks ran: {}", self.file.failure("read", &error)),
        };
        result.content.push(Part::text(note));
    }
}

/// `None` where no line differs.
fn diff(before: &[u8], after: &[u8], max_bytes: usize) -> Option<String> {
    let before = String::from_utf8_lossy(before);
    let after = String::from_utf8_lossy(after);
    let lines = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(&*before, &*after);
    let diff = lines.unified_diff().to_string().replace("\r\n", "\n");
    if diff.len() <= max_bytes {
        return Some(diff).filter(|diff| !diff.is_empty());
    }
    let (kept, rest) = diff.split_at(diff.floor_char_boundary(max_bytes));
    Some(format!(
        "{kept}\n\\ {} more lines of this diff are not shown\n",
        rest.lines().count()
    ))
}
