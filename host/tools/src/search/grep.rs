//! The `grep` tool.

use std::{fs::File, io, sync::Arc};

use agent_core::{Action, Call, Output, ToolError, permissions::Access};
use agent_system::redaction::Redactor;
use async_trait::async_trait;
use bstr::ByteSlice;
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use ignore::DirEntry;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{catch_slip, findings::MAX_KEPT_BYTES, scope::Scope, walk::Walk};
use crate::{
    Toolkit,
    blocking::{Stoppable, blocking},
    builtin::Builtin,
};

const MAX_PATTERN_BYTES: usize = 64_000;
const MAX_EXCERPT_BYTES: usize = 400;
/// A file with a longer line counts as unreadable.
const MAX_LINE_BYTES: usize = 64_000_000;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
}

pub(crate) struct Grep {
    pattern: String,
    scope: Scope,
    toolkit: Arc<Toolkit>,
}

impl Builtin for Grep {
    const NAME: &str = "grep";
    const DESCRIPTION: &str = "Find the lines that match a Rust regex, as path:line:text. \
        Start it with (?i) to ignore case. Skips ignored and binary files.";
    const REQUIRED: &[&str] = &["pattern"];
    const ONLY_READS: bool = true;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "pattern": { "type": "string" },
            "path": { "type": "string", "description": "File or folder to search" },
            "glob": { "type": "string", "description": "Only these files, such as *.rs" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(Self {
            scope: Scope::new(
                arguments.path.as_deref(),
                arguments.glob.as_deref(),
                toolkit,
            )?,
            pattern: arguments.pattern,
            toolkit: toolkit.clone(),
        })
    }
}

#[async_trait]
impl Action for Grep {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Read(self.scope.start.clone())]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let Self {
            pattern,
            scope,
            toolkit,
        } = *self;
        let shared = toolkit.clone();
        catch_slip(&scope.start, Self::NAME, &toolkit.workspace, call).await?;
        let walk = Walk::new(Self::NAME, scope, toolkit, call);
        blocking(move |stop| {
            let matcher = compile(&pattern)?;
            walk.run(stop, || {
                let mut scanner = Scanner::new(matcher.clone(), &shared, stop);
                move |file: &DirEntry| scanner.scan(file)
            })
        })
        .await
    }
}

fn compile(pattern: &str) -> Result<RegexMatcher, ToolError> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(ToolError(format!(
            "The pattern is longer than {MAX_PATTERN_BYTES} bytes. Search for a part of it."
        )));
    }
    let mut builder = RegexMatcherBuilder::new();
    // `$` matches before either line ending, while the searcher splits at line feeds alone.
    builder
        .multi_line(true)
        .crlf(true)
        .line_terminator(Some(b'\n'));
    builder.build(pattern).map_err(|error| {
        ToolError(format!(
            "Bad pattern: {error}\nIt is a regex for one line. \
             Put a backslash before punctuation that stands for itself."
        ))
    })
}

/// One thread's buffers.
struct Scanner<'a> {
    searcher: Searcher,
    matcher: RegexMatcher,
    toolkit: &'a Toolkit,
    stop: &'a CancellationToken,
}

impl<'a> Scanner<'a> {
    fn new(matcher: RegexMatcher, toolkit: &'a Toolkit, stop: &'a CancellationToken) -> Self {
        let searcher = SearcherBuilder::new()
            .binary_detection(BinaryDetection::quit(0))
            .heap_limit(Some(MAX_LINE_BYTES))
            .build();
        Self {
            searcher,
            matcher,
            toolkit,
            stop,
        }
    }

    fn scan(&mut self, entry: &DirEntry) -> io::Result<String> {
        let mut lines = String::new();
        if !entry.file_type().is_some_and(|kind| kind.is_file()) {
            return Ok(lines);
        }
        let mut shown = None;
        let sink = sinks::Bytes(|number, line| {
            let path = shown.get_or_insert_with(|| self.toolkit.workspace.shown(entry.path()));
            let excerpt = excerpt(line, &self.matcher, &self.toolkit.redactor);
            lines += &format!("{path}:{number}:{excerpt}\n");
            Ok(lines.len() <= MAX_KEPT_BYTES)
        });
        let file = Stoppable(File::open(entry.path())?, self.stop);
        self.searcher.search_reader(&self.matcher, file, sink)?;
        Ok(lines)
    }
}

/// The line, or of a long one the part around its first match.
fn excerpt(line: &[u8], matcher: &RegexMatcher, redactor: &Redactor) -> String {
    let line = line.lines().next().unwrap_or_default();
    // The gate sees the line only once it is cut, and comes after its path.
    let needs_masks = line.len() > MAX_EXCERPT_BYTES || redactor.has_patterns();
    let masked = needs_masks.then(|| redactor.mask(line));
    let line = masked.as_deref().unwrap_or(line);
    if line.len() <= MAX_EXCERPT_BYTES {
        return line.to_str_lossy().into_owned();
    }
    let found = matcher
        .find(line)
        .ok()
        .flatten()
        .map_or(0, |found| found.start());
    let start = found.saturating_sub(MAX_EXCERPT_BYTES / 4);
    let end = line.len().min(start + MAX_EXCERPT_BYTES);
    let before = if start > 0 { "[…] " } else { "" };
    let after = if end < line.len() { " […]" } else { "" };
    let text = line[start..end].to_str_lossy();
    format!("{before}{}{after}", text.trim_matches('\u{fffd}'))
}
