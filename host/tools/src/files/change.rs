//! A file's content before and after a call.

use std::{sync::Arc, time::Duration};

use agent_core::{Call, Output, ToolError, Written};
use agent_protocol::{Part, Preview, ToolResult};
use agent_system::{digest::Digest, files, redaction::Redactor};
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
    pub(super) redactor: Arc<Redactor>,
}

impl Change {
    /// Unmasked, since a person must see what they approve.
    pub(super) fn preview(&self) -> Preview {
        Preview::Diff(diff(&self.before, &self.after, MAX_DIFF_BYTES).unwrap_or_default())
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

    /// Masked first, since a few lines of context may not give a secret away as one.
    fn diff(&self) -> Option<String> {
        let [before, after] = [&self.before, &self.after].map(|it| self.redactor.mask(it));
        diff(&before, &after, MAX_DIFF_BYTES)
    }

    /// Extends the change to what the file holds now. Returns whether that is new content.
    fn catch_up(&mut self, result: &mut ToolResult) -> bool {
        match self.file.content() {
            Ok(now) if now == self.after => false,
            Ok(now) => {
                result.content.push(Part::text(self.sequel(&now)));
                self.after = now;
                result.diff = self.diff();
                true
            }
            Err(error) => {
                let note = format!("After the hooks ran: {}", self.file.failure("read", &error));
                result.content.push(Part::text(note));
                false
            }
        }
    }

    /// Tells the model how the file came to differ from what the call wrote.
    fn sequel(&self, now: &[u8]) -> String {
        let file = &self.file;
        let (written, now) = (self.redactor.mask(&self.after), self.redactor.mask(now));
        let (written, now) = (Text::new(&written), Text::new(&now));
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
        if self.catch_up(result) {
            self.record(call);
        }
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

#[cfg(test)]
mod tests {
    use std::fs;

    use agent_system::{Home, Workspace};

    use super::*;

    /// What the model and the user are told when `a` was changed to `b` and the file holds `now`.
    fn told(now: Option<&str>) -> (String, Option<String>) {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(&scratch.path().join("home")).unwrap();
        let workspace = Workspace::around(scratch.path(), &home).unwrap();
        let target = workspace.target("f").unwrap();
        if let Some(now) = now {
            fs::write(&target.path, now).unwrap();
        }
        let shown = "f".to_owned();
        let mut change = Change {
            file: NamedFile { target, shown },
            before: b"a\n".into(),
            after: b"b\n".into(),
            summary: String::new(),
            foreseen: true,
            redactor: Arc::default(),
        };
        let mut result = ToolResult::new("", Vec::new());
        result.diff = change.diff();
        let is_new = change.catch_up(&mut result);
        assert_eq!(is_new, now.is_some_and(|now| now != "b\n"));
        assert_eq!(change.after, now.unwrap_or("b\n").as_bytes());
        (Part::join(&result.content), result.diff)
    }

    #[test]
    fn the_model_learns_what_a_hook_did_and_the_user_sees_the_whole_change() {
        let to = |line| Some(format!("@@ -1 +1 @@\n-a\n+{line}\n"));
        let changed = |line| format!("f was then changed by a hook:\n@@ -1 +1 @@\n-b\n+{line}");
        let endings = "A hook then changed only the line endings or encoding of f.";
        let gone = "After the hooks ran: f does not exist. Find the right path with glob.";
        for (now, note, diff) in [
            (Some("b\n"), String::new(), to("b")),
            (Some("c\n"), changed("c"), to("c")),
            (Some("a\n"), changed("a"), None),
            (Some("b\r\n"), endings.to_owned(), to("b")),
            (None, gone.to_owned(), to("b")),
        ] {
            assert_eq!(told(now), (note, diff));
        }
    }

    #[test]
    fn a_large_change_by_a_hook_is_cut_for_the_model() {
        let (note, diff) = told(Some(&"line\n".repeat(5000)));
        assert!(note.len() < MAX_TOLD_BYTES + 100);
        assert!(note.ends_with("more lines of this diff are not shown"));
        assert_eq!(diff.unwrap().matches("+line\n").count(), 5000);
    }
}
