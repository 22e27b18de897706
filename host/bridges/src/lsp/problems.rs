//! Errors and warnings, and which of them are new.

use std::{
    collections::HashMap,
    hash::Hash,
    path::{Path, PathBuf},
};

use agent_protocol::text::{printable, shortened};
use gen_lsp_types::{Code, Diagnostic, DiagnosticSeverity, Message};

const MAX_MESSAGE_CHARACTERS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Problem {
    pub(super) path: PathBuf,
    /// From 0.
    line: u32,
    is_error: bool,
    /// On one line, with its code.
    message: String,
}

impl Problem {
    /// `None` for a mere hint.
    pub(super) fn new(path: &Path, diagnostic: &Diagnostic) -> Option<Self> {
        let is_error = match diagnostic.severity {
            None | Some(DiagnosticSeverity::Error) => true,
            Some(DiagnosticSeverity::Warning) => false,
            Some(_) => return None,
        };
        let text = printable(match &diagnostic.message {
            Message::String(text) => text,
            Message::MarkupContent(markup) => &markup.value,
        });
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let text = Vec::from_iter(lines).join("; ");
        let message = match &diagnostic.code {
            Some(Code::Int(code)) => format!("{text} [{code}]"),
            Some(Code::String(code)) => format!("{text} [{}]", printable(code)),
            None => text,
        };
        Some(Self {
            path: path.to_owned(),
            line: diagnostic.range.start.line,
            is_error,
            message: shortened(&message, MAX_MESSAGE_CHARACTERS),
        })
    }

    pub(super) fn row(&self, file: &str) -> String {
        let kind = if self.is_error { "error" } else { "warning" };
        let line = self.line.saturating_add(1);
        format!("{file}:{line}: {kind}: {}", self.message)
    }
}

/// The errors among `now` that `old` lacks, with those of the `edited` file first. `texts` are
/// that file's, before and after.
///
/// An edit moves errors, so they are matched by their line's text, and then by message alone.
pub(super) fn new_errors(
    mut old: Vec<Problem>,
    mut now: Vec<Problem>,
    edited: &Path,
    texts: [&str; 2],
) -> Vec<Problem> {
    old.retain(|it| it.is_error);
    now.retain(|it| it.is_error);
    let [before, after] = texts.map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let by_message = |it: &Problem| (it.path.clone(), it.message.clone());
    let by_line = |it: &Problem, lines: &[&str]| {
        let line = match it.path == edited {
            true => lines.get(it.line as usize).map(ToString::to_string),
            false => Some(it.line.to_string()),
        };
        (by_message(it), line)
    };
    let old_key = |it: &Problem| by_line(it, &before);
    let new_key = |it: &Problem| by_line(it, &after);
    let gone = without(&old, old_key, &now, new_key);
    let come = without(&now, new_key, &old, old_key);
    let mut new = without(&come, by_message, &gone, by_message);
    new.sort_by_key(|it| it.path != edited);
    new
}

/// What is left of `these` once each of `those` has taken one that has its key.
fn without<K: Eq + Hash>(
    these: &[Problem],
    key: impl Fn(&Problem) -> K,
    those: &[Problem],
    their_key: impl Fn(&Problem) -> K,
) -> Vec<Problem> {
    let mut counts = HashMap::<K, usize>::new();
    for problem in those {
        *counts.entry(their_key(problem)).or_default() += 1;
    }
    let mut left = Vec::new();
    for problem in these {
        match counts.get_mut(&key(problem)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => left.push(problem.clone()),
        }
    }
    left
}
