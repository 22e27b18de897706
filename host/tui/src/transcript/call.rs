//! A tool call's block: what was called, how it went, and a little of what came of it.

use std::mem;

use agent_protocol::text::printable;
use ratatui::{style::Style, text::Span};

use crate::{
    diff,
    theme::Theme,
    wrap::{self, Row},
};

const OUTPUT_ROWS: usize = 5;
const FAILURE_ROWS: usize = 13;
const DIFF_ROWS: usize = 80;
const GUTTER: &str = "  │ ";

pub(super) struct Call {
    name: String,
    summary: String,
    /// Says which plugins changed the input.
    rewritten: Option<String>,
    pub(super) state: State,
}

pub(super) enum State {
    /// For the user's approval.
    Waiting,
    /// With its latest output.
    Running(String),
    Done(String),
    /// Done, with a diff.
    Changed(String),
    Failed(String),
}

impl Call {
    pub(super) fn new(name: &str, summary: String) -> Self {
        Self {
            name: wrap::label(name),
            summary,
            rewritten: None,
            state: State::Running(String::new()),
        }
    }

    pub(super) fn rewrite(&mut self, summary: String, plugins: &[String]) {
        let noun = if plugins.len() == 1 {
            "plugin"
        } else {
            "plugins"
        };
        let by = format!("Changed by the {noun} {}", wrap::label(&plugins.join(", ")));
        self.rewritten = Some(match mem::replace(&mut self.summary, summary) {
            old if old.is_empty() || old == self.summary => by,
            old => format!("{by}, from: {old}"),
        });
    }

    pub(super) fn rows(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let room = width.saturating_sub(wrap::width(GUTTER));
        let (mark, style, body) = match &self.state {
            State::Waiting => ("? ", theme.warning, Vec::new()),
            State::Running(output) => ("● ", theme.accent, latest(output, room, theme)),
            State::Done(output) => ("✓ ", theme.success, excerpt(output, room, theme)),
            State::Changed(diff) => ("✓ ", theme.success, changes(diff, room, theme)),
            State::Failed(error) => ("✗ ", theme.error, failure(error, room, theme)),
        };
        let gutter = match self.state {
            State::Failed(_) => theme.error,
            _ => theme.border,
        };
        let summary_room = width.saturating_sub(wrap::width(&self.name) + 3);
        let mut rows = vec![Row::from(vec![
            Span::styled(mark, style),
            Span::styled(format!("{} ", self.name), theme.strong.patch(style)),
            Span::styled(wrap::clip(&self.summary, summary_room), theme.text),
        ])];
        if let Some(note) = &self.rewritten {
            let mark = Span::styled("  ↻ ", theme.warning);
            rows.extend(wrap::hang(mark, wrap::prose(note, room), theme.warning));
        }
        rows.extend(body.into_iter().map(|mut row| {
            row.spans.insert(0, Span::styled(GUTTER, gutter));
            row
        }));
        rows
    }
}

fn latest(output: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let lines = output.trim_end().lines().rev().take(OUTPUT_ROWS);
    let mut rows: Vec<_> = lines
        .map(|line| row(wrap::clip(&printable(line), width), theme.muted))
        .collect();
    rows.reverse();
    rows
}

fn excerpt(output: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let output = printable(output);
    let lines = output.trim_end().lines();
    let rows = lines.map(|line| row(wrap::clip(line, width), theme.muted));
    ends(rows.collect(), OUTPUT_ROWS, theme)
}

fn failure(error: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let texts = wrap::prose(printable(error).trim_end(), width);
    let rows = texts.into_iter().map(|text| row(text, theme.text));
    ends(rows.collect(), FAILURE_ROWS, theme)
}

fn changes(diff: &str, width: usize, theme: &Theme) -> Vec<Row> {
    // Line by line, so that a carriage return cannot take a line's sign with it.
    let lines = diff.lines().map(|line| {
        let (sign, text) = line.split_at(line.floor_char_boundary(1));
        printable(sign) + &printable(text) + "\n"
    });
    let diff: String = lines.collect();
    ends(diff::rows(&diff, width, theme).collect(), DIFF_ROWS, theme)
}

/// At most `most` rows: the first, the last, and a count of those between.
fn ends(mut rows: Vec<Row>, most: usize, theme: &Theme) -> Vec<Row> {
    if rows.len() > most {
        let kept = (most - 1) / 2;
        let between = kept..rows.len() - kept;
        let count = row(format!("… {} more lines", between.len()), theme.muted);
        rows.splice(between, [count]);
    }
    rows
}

fn row(text: String, style: Style) -> Row {
    Span::styled(text, style).into()
}
