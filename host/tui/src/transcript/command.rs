//! A slash command's block: the line that ran it, and what it had to say.

use std::iter;

use agent_protocol::text::printable;
use ratatui::text::Span;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

pub(super) struct Command {
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) result: Option<Result<String, String>>,
}

impl Command {
    pub(super) fn rows(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let line = printable(&format!("/{} {}", self.name, self.arguments));
        let line = wrap::prose(&line, width.saturating_sub(2));
        let mut rows = wrap::hang(Span::styled("› ", theme.accent), line, theme.user);
        let (text, mark, gutter, style) = match &self.result {
            None => return rows,
            Some(Ok(text)) => (text, "  │ ", theme.border, theme.text),
            Some(Err(text)) => (text, "  ✗ ", theme.error, theme.error),
        };
        let text = printable(text);
        let text = text.trim_end().trim_start_matches('\n');
        if text.is_empty() && matches!(self.result, Some(Ok(_))) {
            return rows;
        }
        // Each row has a mark, so that none can pass for another kind of block.
        let marks = [mark].into_iter().chain(iter::repeat("  │ "));
        let texts = wrap::prose(text, width.saturating_sub(4));
        rows.extend(marks.zip(texts).map(|(mark, text)| {
            Row::from(vec![Span::styled(mark, gutter), Span::styled(text, style)])
        }));
        rows
    }
}
