//! A file's content before and after a call.

use std::time::Duration;

use agent_core::{Call, Output, ToolError};
use agent_protocol::Preview;
use agent_system::{digest::Digest, files};
use similar::TextDiff;

use super::NamedFile;

/// After this, the diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);
const MAX_DIFF_BYTES: usize = 200_000;

pub(super) struct Change {
    pub(super) before: Vec<u8>,
    pub(super) after: Vec<u8>,
    /// For the model.
    pub(super) summary: String,
    /// Whether the model can tell what the file holds afterwards.
    pub(super) foreseen: bool,
}

impl Change {
    pub(super) fn preview(&self) -> Preview {
        Preview::Diff(self.diff())
    }

    /// It never awaits, so a cancellation cannot come between the write and its record.
    pub(super) fn apply(self, file: &NamedFile, call: &Call) -> Result<Output, ToolError> {
        files::write(&file.target, &self.after).map_err(|error| file.failure("write", &error))?;
        if self.foreseen {
            file.mark_seen(call, Digest::of(&self.after));
        }
        Ok(Output {
            diff: Some(self.diff()).filter(|diff| !diff.is_empty()),
            ..Output::text(self.summary)
        })
    }

    fn diff(&self) -> String {
        let before = String::from_utf8_lossy(&self.before);
        let after = String::from_utf8_lossy(&self.after);
        let lines = TextDiff::configure()
            .timeout(DIFF_TIME)
            .diff_lines(&*before, &*after);
        let diff = lines.unified_diff().to_string().replace("\r\n", "\n");
        if diff.len() <= MAX_DIFF_BYTES {
            return diff;
        }
        let (kept, rest) = diff.split_at(diff.floor_char_boundary(MAX_DIFF_BYTES));
        format!(
            "{kept}\n\\ {} more lines of this diff are not shown\n",
            rest.lines().count()
        )
    }
}
