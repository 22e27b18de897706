//! The status line: what the session is set to, and what it has used.

use agent_protocol::{Mode, Status, Usage, text::count};
use ratatui::text::Span;

use crate::{
    theme::Theme,
    widgets::Widgets,
    wrap::{self, Row},
};

const SCRIPTED: &str = "scripted replies · ";

pub(crate) fn model(status: &Status) -> String {
    wrap::label(status.model.as_deref().unwrap_or("no model"))
}

/// The folder gives way first when it is too long. Plugins get half of the line at most.
pub(crate) fn row(
    status: &Status,
    usage: Usage,
    widgets: &Widgets,
    width: usize,
    theme: &Theme,
) -> Row {
    let mode_style = match status.mode {
        Mode::Ask => theme.text,
        Mode::Edit => theme.warning,
        Mode::Plan => theme.accent,
    };
    let mode = format!("{} mode", status.mode);
    let tokens = match (usage.input_tokens, usage.output_tokens) {
        (0, 0) => String::new(),
        (input, output) => format!("  {} in · {} out", count(input), count(output)),
    };
    let scripted = if status.is_scripted() { SCRIPTED } else { "" };
    let room = width.saturating_sub(wrap::width(scripted) + mode.len() + wrap::width(&tokens));
    let segments = widgets.segments(room.min(width / 2), theme);
    let room = room.saturating_sub(segments.width());
    let place = format!(
        " · {} · {}",
        model(status),
        wrap::label(&status.scene.folder)
    );
    let place = wrap::clip(&place, room);
    let gap = " ".repeat(room.saturating_sub(wrap::width(&place)));
    let mut row = Row::from(vec![
        Span::styled(scripted, theme.warning),
        Span::styled(mode, mode_style),
        Span::styled(place + &gap, theme.muted),
    ]);
    row.extend(segments);
    row.push_span(Span::styled(tokens, theme.muted));
    row
}
