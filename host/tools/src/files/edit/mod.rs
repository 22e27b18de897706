//! The `edit` tool.

mod closest;
#[cfg(test)]
mod fuzz;
mod tabs;

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, ToolError,
    permissions::{Access, Zone},
};
use agent_protocol::Preview;
use agent_system::{Workspace, redaction::Redactor};
use async_trait::async_trait;
use bstr::ByteSlice;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Knowledge, MAX_HELD_BYTES, NamedFile,
    change::Change,
    text::{Replacement, Text},
};
use crate::{Toolkit, builtin::Builtin, search::catch_slip};

/// How many matches are named by their line.
const MAX_LISTED: usize = 20;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: String,
    old_text: String,
    new_text: String,
    #[serde(default)]
    replace_all: bool,
}

pub(crate) struct Edit {
    file: NamedFile,
    arguments: Arguments,
    workspace: Arc<Workspace>,
    redactor: Arc<Redactor>,
}

impl Builtin for Edit {
    const NAME: &str = "edit";
    const DESCRIPTION: &str = "Replace text in a file. Copy old_text exactly, without line \
        numbers. It must occur once, unless replace_all is set.";
    const REQUIRED: &[&str] = &["path", "old_text", "new_text"];
    const ONLY_READS: bool = false;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "path": { "type": "string" },
            "old_text": { "type": "string" },
            "new_text": { "type": "string" },
            "replace_all": { "type": "boolean" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        let file = NamedFile::new(&arguments.path, toolkit)?;
        Ok(Self {
            file,
            arguments,
            workspace: toolkit.workspace.clone(),
            redactor: toolkit.redactor.clone(),
        })
    }
}

#[async_trait]
impl Action for Edit {
    /// Whether an edit applies, and why not, tells what the file holds.
    fn accesses(&self) -> Vec<Access> {
        let target = &self.file.target;
        vec![Access::Write(target.clone()), Access::Read(target.clone())]
    }

    /// Whether a file outside the workspace exists is not told before approval.
    async fn prepare(&mut self, call: &Call) -> Result<(), ToolError> {
        match self.file.target.zone {
            Zone::Workspace => {
                catch_slip(&self.file.target, Self::NAME, &self.workspace, call).await
            }
            _ => Ok(()),
        }
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(self.change(call)?.preview()))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        self.change(call)?.apply(call)
    }
}

impl Edit {
    fn change(&self, call: &Call) -> Result<Change, ToolError> {
        let file = &self.file;
        let before = file
            .content()
            .map_err(|error| file.failure("edit", &error))?;
        file.require_text(&before)?;
        let text = Text::new(&before);
        let lost = |problem| file.lost_secret(&problem);
        let unmask = |given: &str| self.redactor.unmask(&text.comparable(given), &before);
        let old = unmask(&self.arguments.old_text).map_err(lost)?;
        let new = unmask(&self.arguments.new_text).map_err(lost)?;
        let (after, places) = self
            .replace(&text, &old, &new)
            .map_err(|problem| ToolError(format!("{file} was not changed: {problem}")))?;
        self.redactor.require_kept(&before, &after).map_err(lost)?;
        let knowledge = file.knowledge(call, &before);
        let warning = match knowledge {
            Knowledge::Stale => " It had changed since you last read it.",
            Knowledge::Unread | Knowledge::Current => "",
        };
        let summary = format!("Edited {file} at {places}.{warning}");
        Ok(Change {
            file: file.clone(),
            before,
            after,
            summary,
            redactor: self.redactor.clone(),
            foreseen: knowledge == Knowledge::Current,
        })
    }

    /// The new content and where it differs, or else what the model should mend.
    fn replace(&self, text: &Text, old: &[u8], new: &[u8]) -> Result<(Vec<u8>, String), String> {
        if old.is_empty() {
            return Err("old_text is empty. Quote the text beside which to insert, \
                or use write for a whole file."
                .to_owned());
        }
        if old == new {
            return Err("old_text and new_text are the same, line endings aside. \
                Put the changed text in new_text."
                .to_owned());
        }
        let plain = text.plain();
        let starts = self.exact_matches(plain, old)?;
        if starts.is_empty() {
            return replace_loosely(text, old, new, &self.redactor);
        }
        let growth = starts
            .len()
            .saturating_mul(new.len().saturating_sub(old.len()));
        if growth as u64 > MAX_HELD_BYTES {
            return Err(format!(
                "it would grow by {growth} bytes. Make old_text more specific."
            ));
        }
        let replacements = starts.iter().map(|&start| Replacement {
            range: start..start + old.len(),
            new,
        });
        Ok((
            text.replace(&Vec::from_iter(replacements)),
            lines_of(plain, &starts),
        ))
    }

    fn exact_matches(&self, plain: &[u8], old: &[u8]) -> Result<Vec<usize>, String> {
        let mut starts: Vec<_> = plain.find_iter(old).collect();
        if self.arguments.replace_all {
            return Ok(starts);
        }
        // Two matches that overlap are as ambiguous as any others.
        if let [only] = starts[..] {
            starts.extend(plain[only + 1..].find(old).map(|next| only + 1 + next));
        }
        if starts.len() > 1 {
            return Err(format!(
                "old_text occurs {} times, at {}. Add the lines around the one that you mean, \
                 or set replace_all.",
                starts.len(),
                lines_of(plain, &starts),
            ));
        }
        Ok(starts)
    }
}

fn replace_loosely(
    text: &Text,
    old: &[u8],
    new: &[u8],
    redactor: &Redactor,
) -> Result<(Vec<u8>, String), String> {
    let plain = text.plain();
    let found = tabs::find(plain, old);
    let starts: Vec<_> = found.iter().map(|found| found.range.start).collect();
    let places = lines_of(plain, &starts);
    // Quoting cuts long lines, and the gate would not know half of a secret.
    let masked = || redactor.mask(plain);
    match &found[..] {
        [] => Err(closest::explain(&masked(), &redactor.mask(old))),
        [only] => {
            let after = text.replace(&[Replacement {
                range: only.range.clone(),
                new: &only.restyle(plain, new),
            }]);
            Ok((
                after,
                format!("{places}, keeping the file's tabs and spaces"),
            ))
        }
        _ => Err(format!(
            "old_text does not occur, but with tabs for spaces it would, at {places}. {}",
            closest::show(&masked(), line_of(plain, starts[0]) - 1, old),
        )),
    }
}

fn line_of(plain: &[u8], at: usize) -> usize {
    plain[..at].find_iter("\n").count() + 1
}

fn lines_of(plain: &[u8], starts: &[usize]) -> String {
    let listed = starts.iter().take(MAX_LISTED);
    let mut lines: Vec<_> = listed.map(|&at| line_of(plain, at).to_string()).collect();
    lines.dedup();
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    match starts.len().saturating_sub(MAX_LISTED) {
        0 => format!("{noun} {}", lines.join(", ")),
        more => format!("{noun} {} and {more} more places", lines.join(", ")),
    }
}
