//! Turns a server's answers into lines for the model, within what the rules let it read.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::{
    Session,
    permissions::{Access, Verdict},
};
use agent_protocol::text::{printable, shortened};
use agent_system::Workspace;
use gen_lsp_types::SymbolKind;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{NAME, documents};

const MAX_LINE_CHARACTERS: usize = 200;

/// How much of a file the model may be told.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sight {
    Content,
    /// Reading it would take a question.
    Name,
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) session: &'a Arc<Session>,
    pub(super) workspace: &'a Workspace,
}

impl View<'_> {
    pub(super) fn sight(self, path: &Path) -> Sight {
        let Ok(target) = self.workspace.target(path) else {
            return Sight::Nothing;
        };
        let (setup, mode) = (self.session.setup(), self.session.mode());
        match setup.policy.judge(mode, NAME, &[Access::Read(target)]) {
            Verdict::Allow => Sight::Content,
            Verdict::Ask(_) => Sight::Name,
            Verdict::Deny(_) => Sight::Nothing,
        }
    }

    /// `path:line: text` for each of one or many locations.
    pub(super) fn locations(self, answer: &Value) -> Vec<String> {
        let mut places = Vec::from_iter(items(answer).iter().filter_map(place));
        places.sort();
        places.dedup();
        let mut rows = Vec::new();
        for in_file in places.chunk_by(|a, b| a.0 == b.0) {
            let path = &in_file[0].0;
            let text = match self.sight(path) {
                Sight::Content => documents::read(path).unwrap_or_default(),
                Sight::Name => String::new(),
                Sight::Nothing => continue,
            };
            let (file, lines) = (self.workspace.shown(path), Vec::from_iter(text.lines()));
            for (_, line) in in_file {
                let number = line + 1;
                rows.push(match lines.get(*line as usize) {
                    Some(text) => format!("{file}:{number}: {}", one_line(text)),
                    None => format!("{file}:{number}"),
                });
            }
        }
        rows
    }

    /// `path:line: kind name` for each symbol that a search found.
    pub(super) fn symbols(self, answer: &Value) -> Vec<String> {
        let mut sights = HashMap::new();
        let rows = items(answer).iter().filter_map(|symbol| {
            let (path, line) = place(&symbol["location"])?;
            let sight = sights.entry(path.clone());
            let sight = *sight.or_insert_with(|| self.sight(&path));
            let file = self.workspace.shown(&path);
            (sight == Sight::Content).then(|| format!("{file}:{}: {}", line + 1, title(symbol)))
        });
        rows.collect()
    }
}

/// `line: kind name` for each of a file's symbols, with members indented.
pub(super) fn outline(answer: &Value, depth: usize) -> Vec<String> {
    let mut symbols = Vec::from_iter(items(answer).iter().map(|symbol| {
        let range = symbol.get("selectionRange");
        let range = range.unwrap_or(&symbol["location"]["range"]);
        (first_line(range), symbol)
    }));
    symbols.sort_by_key(|(line, _)| *line);
    let mut rows = Vec::new();
    for (line, symbol) in symbols {
        let indent = "  ".repeat(depth);
        rows.push(format!("{indent}{}: {}", line + 1, title(symbol)));
        // A function's members are its local variables.
        let is_function = matches!(
            kind(symbol),
            Some(SymbolKind::Function | SymbolKind::Method | SymbolKind::Constructor)
        );
        if !is_function {
            rows.extend(outline(&symbol["children"], depth + 1));
        }
    }
    rows
}

pub(super) fn hover(answer: &Value) -> Vec<String> {
    let parts = items(&answer["contents"]).iter();
    let texts = parts.filter_map(|part| part.as_str().or(part["value"].as_str()));
    let texts = texts.map(str::trim).filter(|text| !text.is_empty());
    texts.map(printable).collect()
}

pub(super) fn capped(mut rows: Vec<String>, most: usize) -> String {
    if rows.len() > most {
        let rest = rows.split_off(most).len();
        rows.push(format!("and {rest} more"));
    }
    rows.join("\n")
}

/// The protocol lets most answers be nothing, one value or a list.
fn items(answer: &Value) -> &[Value] {
    match answer {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// Of a location, or of a link to one.
fn place(location: &Value) -> Option<(PathBuf, u64)> {
    let uri = location.get("uri").or(location.get("targetUri"))?;
    let path = Url::parse(uri.as_str()?).ok()?.to_file_path().ok()?;
    let range = location.get("range");
    let range = range.unwrap_or(&location["targetSelectionRange"]);
    Some((path, first_line(range)))
}

fn first_line(range: &Value) -> u64 {
    let line = u32::deserialize(&range["start"]["line"]);
    line.unwrap_or_default().into()
}

fn kind(symbol: &Value) -> Option<SymbolKind> {
    SymbolKind::deserialize(&symbol["kind"]).ok()
}

fn title(symbol: &Value) -> String {
    let name = one_line(symbol["name"].as_str().unwrap_or_default());
    match kind(symbol) {
        None | Some(SymbolKind::Custom(_)) => name,
        Some(kind) => format!("{} {name}", format!("{kind:?}").to_lowercase()),
    }
}

fn one_line(text: &str) -> String {
    let text = printable(text.trim()).replace('\n', " ");
    shortened(&text, MAX_LINE_CHARACTERS)
}
