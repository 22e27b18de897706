//! The `write` tool.

use std::sync::Arc;

use agent_core::{Action, Call, Output, ToolError, permissions::Access};
use agent_protocol::Preview;
use agent_system::{files, redaction::Redactor};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Knowledge, NamedFile, change::Change, text::Text};
use crate::{Toolkit, builtin::Builtin};

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: String,
    content: String,
}

pub(crate) struct Write {
    file: NamedFile,
    content: String,
    redactor: Arc<Redactor>,
}

impl Builtin for Write {
    const NAME: &str = "write";
    const DESCRIPTION: &str = "Create a file and its folders, or replace one that you have read. \
        To change part of a file, use edit.";
    const REQUIRED: &[&str] = &["path", "content"];
    const ONLY_READS: bool = false;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({ "path": { "type": "string" }, "content": { "type": "string" } })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        let Arguments { path, content } = arguments;
        if path.ends_with('/') {
            return Err(ToolError(format!(
                "{path} names a folder. Name a file in it."
            )));
        }
        let file = NamedFile::new(&path, toolkit)?;
        Ok(Self {
            file,
            content,
            redactor: toolkit.redactor.clone(),
        })
    }
}

#[async_trait]
impl Action for Write {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Write(self.file.target.clone())]
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(self.change(call)?.preview()))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        self.change(call)?.apply(call)
    }
}

impl Write {
    fn change(&self, call: &Call) -> Result<Change, ToolError> {
        let file = &self.file;
        let before = files::optional(file.content());
        let before = before.map_err(|error| file.failure("write", &error))?;
        if let Some(before) = &before {
            self.require_seen(call, before)?;
            self.require_lossless(before)?;
        }
        let verb = if before.is_some() {
            "Replaced"
        } else {
            "Created"
        };
        let before = before.unwrap_or_default();
        let text = Text::new(&before);
        let note = if text.adds_returns(&self.content) {
            " Its CRLF line endings were kept. To convert them to LF, use bash: \
             perl -pi -e 's/\\r$//' FILE"
        } else {
            ""
        };
        let lost = |problem| file.lost_secret(&problem);
        let after = self.redactor.unmask(&text.restyle(&self.content), &before);
        let after = after.map_err(lost)?;
        self.redactor.require_kept(&before, &after).map_err(lost)?;
        Ok(Change {
            file: file.clone(),
            after,
            before,
            summary: format!("{verb} {file}.{note}"),
            foreseen: true,
            redactor: self.redactor.clone(),
        })
    }

    /// `read` shows a stray byte as U+FFFD, and writing that back would destroy the byte.
    fn require_lossless(&self, before: &[u8]) -> Result<(), ToolError> {
        if str::from_utf8(before).is_ok() || !self.content.contains('\u{fffd}') {
            return Ok(());
        }
        Err(ToolError(format!(
            "{} is not UTF-8, and each \u{fffd} in the content would destroy the bytes that it \
             stands for. Nothing was written. Use edit on the text around them, or first convert \
             the file with `iconv` in bash.",
            self.file
        )))
    }

    fn require_seen(&self, call: &Call, content: &[u8]) -> Result<(), ToolError> {
        let problem = match self.file.knowledge(call, content) {
            Knowledge::Current => return Ok(()),
            Knowledge::Unread => "exists, and you have not read it",
            Knowledge::Stale => "has changed since you read it",
        };
        Err(ToolError(format!(
            "{} {problem}. Nothing was written. Read it first, or use edit.",
            self.file
        )))
    }
}
