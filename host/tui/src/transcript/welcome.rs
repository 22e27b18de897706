//! The header: where the user is, with what, and how to begin.

use agent_protocol::{Status, text::printable};
use ratatui::text::Span;

use super::{
    block::Look,
    line::{self, Line},
};
use crate::{status, wrap};

#[derive(Default, PartialEq)]
pub(super) struct Welcome {
    logo: Vec<String>,
    place: String,
    plugins: Vec<String>,
    hints: Vec<String>,
}

impl Welcome {
    pub(super) fn new(status: &Status, hints: Vec<String>) -> Self {
        let scene = &status.scene;
        let logo = scene.theme.iter().flat_map(|theme| &theme.logo);
        let model = status::model(status);
        Self {
            logo: logo.map(|line| wrap::label(&printable(line))).collect(),
            place: wrap::label(&format!("{model} in {}", scene.folder)),
            plugins: scene.plugins.iter().map(|name| wrap::label(name)).collect(),
            hints,
        }
    }

    pub(super) fn lines(&self, look: &Look) -> Vec<Line> {
        let (theme, room) = (look.theme, look.width.saturating_sub(2));
        let mut lines = Vec::new();
        if self
            .logo
            .iter()
            .map(|row| wrap::width(row))
            .max()
            .is_some_and(|most| most <= look.width)
        {
            let logo = self
                .logo
                .iter()
                .map(|row| Span::styled(row.clone(), theme.accent));
            lines.extend(logo.map(Line::new).chain([Line::default()]));
        }
        let mut rows = vec![Line::new(vec![
            Span::styled("agent ", theme.strong),
            Span::styled(env!("CARGO_PKG_VERSION"), theme.muted),
        ])];
        rows.extend(line::plain(&self.place, theme.text, room));
        if !self.plugins.is_empty() {
            let plugins = format!("plugins: {}", self.plugins.join(", "));
            rows.extend(line::plain(&plugins, theme.muted, room));
        }
        let hints = packed(&self.hints, room).into_iter();
        rows.extend(hints.map(|row| Line::new(Span::styled(row, theme.muted))));
        lines.extend(line::hang(
            Span::styled("◆ ", theme.accent),
            "  ".into(),
            rows,
        ));
        lines
    }
}

/// As many to a row as fit whole.
fn packed(hints: &[String], width: usize) -> Vec<String> {
    let mut rows = Vec::<String>::new();
    for hint in hints {
        let longer = rows.last().map(|row| format!("{row} · {hint}"));
        match (longer, rows.last_mut()) {
            (Some(longer), Some(row)) if wrap::width(&longer) <= width => *row = longer,
            _ => rows.push(hint.clone()),
        }
    }
    rows
}
