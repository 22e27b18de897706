//! A slash command's block: the line that ran it, and what it had to say.

use std::iter;

use agent_protocol::text::printable;
use ratatui::{style::Style, text::Span};

use super::{
    block::Look,
    line::{self, Line},
};
use crate::{theme::Theme, wrap};

/// In cells.
const LEAST_COLUMN: usize = 20;

pub(super) struct Command {
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) result: Option<Result<String, String>>,
}

impl Command {
    pub(super) fn sources(&self) -> Vec<&str> {
        let result = self.result.iter().map(|(Ok(text) | Err(text))| &**text);
        result.chain([&*self.name, &*self.arguments]).collect()
    }

    pub(super) fn lines(&self, look: &Look) -> Vec<Line> {
        let Look { width, theme, .. } = *look;
        let typed = printable(&format!("/{} {}", self.name, self.arguments));
        let typed = line::plain(&typed, theme.user, width.saturating_sub(2));
        let mut lines = line::hang(Span::styled("› ", theme.accent), "  ".into(), typed);
        let (text, mark, gutter, style) = match &self.result {
            None => return lines,
            Some(Ok(text)) => (text, "  │ ", theme.border, theme.text),
            Some(Err(text)) => (text, "  ✗ ", theme.error, theme.error),
        };
        let text = printable(text);
        let text = text.trim_end().trim_start_matches('\n');
        if text.is_empty() && matches!(self.result, Some(Ok(_))) {
            return lines;
        }
        // Each row has a mark, so that none can pass for another kind of block.
        let [first, rest] = [mark, "  │ "].map(|mark| Span::styled(mark, gutter));
        let said = text.split('\n');
        let room = width.saturating_sub(4);
        let mut is_patch = false;
        let said = said.flat_map(|row| {
            is_patch |= row.starts_with("diff --git ");
            match is_patch {
                true => line::plain(&wrap::without_tabs(row), patch_style(row, theme), room),
                false => in_columns(row, style, room),
            }
        });
        lines.extend(line::hang(first, rest, said.collect()));
        lines
    }
}

fn patch_style(row: &str, theme: &Theme) -> Style {
    match row.as_bytes() {
        [b'd', b'i', b'f', b'f', ..] => theme.accent,
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => theme.muted,
        [b'+', ..] => theme.added,
        [b'-', ..] => theme.removed,
        [b' ', ..] => theme.text,
        _ => theme.muted,
    }
}

/// Commands answer in tables, so a row wraps within its last column where that has room.
fn in_columns(row: &str, style: Style, width: usize) -> Vec<Line> {
    let row = wrap::without_tabs(row.trim_end());
    let (columns, last) = row.split_at(row.rfind("  ").map_or(0, |gap| gap + 2));
    let indent = wrap::width(columns);
    if columns.trim().is_empty() || indent + LEAST_COLUMN > width {
        return line::plain(&row, style, width);
    }
    let mut lines = line::plain(last, style, width - indent).into_iter();
    let mut first = lines.next().unwrap_or_default();
    let columns = Span::styled(columns.to_owned(), style);
    first.body.spans.insert(0, columns);
    let rest = lines.map(|line| line.after(" ".repeat(indent).into()));
    iter::once(first).chain(rest).collect()
}
