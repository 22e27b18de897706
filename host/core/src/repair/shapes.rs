//! Translates the arguments of other agents' tools that take more than a new name.

use agent_protocol::ToolCall;
use serde_json::Value;

use super::{
    arguments::{Fields, rename},
    names::{bare, is_among},
};

/// Each is several tools in one, told apart by `command`.
const EDITORS: &str = "strreplaceeditor strreplacebasededittool texteditor fileeditor";
const LISTERS: &str = "ls list listdir listdirectory listfiles";

pub(super) fn is_editor(name: &str) -> bool {
    is_among(bare(name), EDITORS)
}

/// The tool that does what a call to an editor asks.
pub(super) fn editor_command(call: &ToolCall) -> Option<&'static str> {
    match call.input["command"].as_str()? {
        _ if !is_editor(&call.name) => None,
        "view" => Some("read"),
        "create" => Some("write"),
        "str_replace" => Some("edit"),
        _ => None,
    }
}

/// `written` is the name that the model gave `tool`. What has no exact translation is left for the
/// gate to turn down.
pub(super) fn reshape(written: &str, tool: &str, fields: &mut Fields, schema: &Value) {
    if is_editor(written) && written != tool {
        fields.shift_remove("command");
    }
    let mut shape = Shape { fields, schema };
    match tool {
        "read" => shape.line_range(),
        "write" => shape.json_content(),
        "edit" => shape.lone_edit(),
        "bash" => shape.shell_line(),
        "grep" => shape.search_flags(),
        "glob" if is_among(bare(written), LISTERS) => shape.listing(),
        _ => {}
    }
}

struct Shape<'a> {
    fields: &'a mut Fields,
    schema: &'a Value,
}

impl Shape<'_> {
    /// Removes an argument that the schema lacks, if `read` can make sense of it. A plugin that
    /// takes a built-in tool's place may have that very argument.
    fn take<T>(&mut self, names: &str, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let is_foreign = |key: &str| self.schema["properties"].get(key).is_none();
        let mut fields = self.fields.iter();
        let (key, value) = fields.find(|(key, _)| is_among(key, names) && is_foreign(key))?;
        let (key, value) = (key.clone(), read(value)?);
        self.fields.shift_remove(&key);
        Some(value)
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    fn text(&self, key: &str) -> Option<String> {
        self.fields.get(key)?.as_str().map(str::to_owned)
    }

    fn line_range(&mut self) {
        let range = |range: &Value| Some((integer(&range[0])?, integer(&range[1])?));
        let range = self.take("viewrange linerange range", range);
        if let Some((first, _)) = range {
            self.set("offset", first);
        }
        let first = self.fields.get("offset").and_then(integer).unwrap_or(1);
        let last = self.take("endline lineend end", integer);
        // -1 is the end of the file.
        if let Some(last) = last.or(range.map(|(_, last)| last)).filter(|&it| it >= 0) {
            self.set("limit", last - (first.max(1) - 1));
        }
    }

    fn json_content(&mut self) {
        if let Some(content @ Value::Object(_)) = self.fields.get_mut("content")
            && self.schema["properties"]["content"]["type"] == "string"
        {
            *content = format!("{content:#}\n").into();
        }
    }

    fn lone_edit(&mut self) {
        let lone = |edits: &Value| match &edits.as_array()?[..] {
            [Value::Object(edit)] => Some(edit.clone()),
            _ => None,
        };
        if let Some(edit) = self.take("edits", lone) {
            self.fields.extend(edit);
            rename(self.fields, self.schema);
        }
    }

    fn shell_line(&mut self) {
        if let Some(milliseconds) = self.take("timeoutms", integer) {
            self.set("timeout", milliseconds as f64 / 1000.0);
        }
        let Some(mut line) = self.fields.get("command").and_then(command_line) else {
            return;
        };
        let names = "workdir cwd workingdirectory directory dir dirpath";
        if let Some(Some(cd)) = self.take(names, change_folder) {
            // No part of the line may run if the folder is missing.
            line = if line.contains([';', '\n', '|', '&']) {
                format!("{cd} && (\n{line}\n)")
            } else {
                format!("{cd} && {line}")
            };
        }
        self.set("command", line);
    }

    fn search_flags(&mut self) {
        self.take("n outputmode recursive", |_| Some(()));
        let Some(pattern) = self.text("pattern") else {
            return;
        };
        let ignores = self.take("i ignorecase caseinsensitive", Value::as_bool);
        let minds = self.take("casesensitive", Value::as_bool);
        if ignores == Some(true) || minds == Some(false) {
            self.set("pattern", format!("(?i){pattern}"));
        }
    }

    fn listing(&mut self) {
        self.take("recursive depth", |_| Some(()));
        self.fields.entry("pattern").or_insert("*".into());
    }
}

fn integer(value: &Value) -> Option<i64> {
    value
        .as_i64()
        .or_else(|| value.as_str()?.trim().parse().ok())
}

/// A line as it stands, or the line that runs a list of words.
fn command_line(command: &Value) -> Option<String> {
    let Value::Array(words) = command else {
        return command.as_str().map(str::to_owned);
    };
    let words: Vec<_> = words.iter().map(Value::as_str).collect::<Option<_>>()?;
    match words[..] {
        [] => None,
        [line] | ["bash" | "sh" | "/bin/bash" | "/bin/sh", "-c" | "-lc", line] => Some(line.into()),
        _ => shlex::try_join(words).ok(),
    }
}

/// What takes the shell to `folder`, unless it starts there. The outer `None` is a bad name.
fn change_folder(folder: &Value) -> Option<Option<String>> {
    let (start, rest) = match folder.as_str()? {
        "" | "." | "./" => return Some(None),
        folder if folder.starts_with("~/") => folder.split_at(2),
        folder if folder.starts_with('-') => ("./", folder),
        folder => ("", folder),
    };
    Some(Some(format!("cd {start}{}", shlex::try_quote(rest).ok()?)))
}
