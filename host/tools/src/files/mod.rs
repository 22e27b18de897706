//! `read`, `write` and `edit`, and the file that they work on.

mod change;
mod edit;
mod read;
mod text;
mod write;

use std::{fmt, io};

use agent_core::{Call, ToolError, permissions::Target};
use agent_system::{digest::Digest, files, redaction::LostSecret};

pub(crate) use self::{edit::Edit, read::Read, write::Write};
use crate::Toolkit;

/// The largest file that is held in memory, and so the largest that can be changed.
const MAX_HELD_BYTES: u64 = 16_000_000;
/// The owner, in the session's data, of the digests of the files that the model has seen.
const SEEN: &str = "files";

/// The file that a call names. It displays as the model should name it.
#[derive(Clone)]
struct NamedFile {
    target: Target,
    shown: String,
}

/// What the model knows of a file's content.
#[derive(PartialEq)]
enum Knowledge {
    Unread,
    Stale,
    Current,
}

impl NamedFile {
    fn new(path: &str, toolkit: &Toolkit) -> Result<Self, ToolError> {
        let target = toolkit.target(path)?;
        let shown = toolkit.workspace.shown(&target.path);
        Ok(Self { target, shown })
    }

    fn content(&self) -> io::Result<Vec<u8>> {
        files::read(&self.target, MAX_HELD_BYTES)
    }

    fn knowledge(&self, call: &Call, content: &[u8]) -> Knowledge {
        let key = self.target.path.to_string_lossy();
        let seen = call.session.history().data(SEEN, &key).cloned();
        match seen {
            None => Knowledge::Unread,
            Some(seen) if seen == Digest::of(content).to_string() => Knowledge::Current,
            Some(_) => Knowledge::Stale,
        }
    }

    fn mark_seen(&self, call: &Call, content: Digest) {
        let key = self.target.path.to_string_lossy();
        call.session
            .history()
            .set_data(SEEN, &key, content.to_string().into());
    }

    fn failure(&self, verb: &str, error: &io::Error) -> ToolError {
        use io::ErrorKind::*;
        ToolError(match error.kind() {
            NotFound => format!("{self} does not exist. Find the right path with glob."),
            IsADirectory => format!("{self} is a folder. Name a file; glob lists them."),
            NotADirectory => format!("Part of the path {self} is a file. Use another path."),
            FileTooLarge => format!("Cannot {verb} {self}: {error}. Use bash for this file."),
            _ => format!("Cannot {verb} {self}: {error}. Use another file, or tell the user."),
        })
    }

    fn lost_secret(&self, problem: &LostSecret) -> ToolError {
        ToolError(format!(
            "{self} was not changed: {problem}. Read the file again, and copy its masks exactly or \
             edit around them. Leave out any mask from elsewhere; only the user can put that \
             secret here."
        ))
    }

    /// `head` is the start of the file, or all of it.
    fn require_text(&self, head: &[u8]) -> Result<(), ToolError> {
        if head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") {
            return Err(ToolError(format!(
                "{self} is UTF-16, not UTF-8. Convert it with `iconv -f UTF-16 -t UTF-8` in bash."
            )));
        }
        if head.contains(&0) {
            return Err(ToolError(format!(
                "{self} is a binary file. Inspect it with a command such as `file` or `od`."
            )));
        }
        Ok(())
    }
}

impl fmt::Display for NamedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}
