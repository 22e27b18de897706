//! The kinds of block in a transcript, and the cache of their rows.

use agent_protocol::{Level, Status, text::printable};
use ratatui::text::Span;

use super::{Voice, call::Call, command::Command, prose::Prose};
use crate::{
    status,
    theme::Theme,
    wrap::{self, Row},
};

const KEY_HINTS: [&str; 4] = [
    "Enter send",
    "Alt+Enter new line",
    "Shift+Tab mode",
    "Ctrl+C quit",
];

/// A block keeps its text as it came, and makes it fit to show when it is laid out.
pub(super) enum Block {
    Welcome(Status),
    Prose(Prose),
    Call(Call),
    Command(Command),
    Notice(Level, String),
}

impl Block {
    pub(super) fn voice(&self) -> Option<Voice> {
        match self {
            Self::Prose(prose) => Some(prose.voice),
            _ => None,
        }
    }

    fn lay_out(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let mut rows = match self {
            Self::Welcome(status) => welcome(status, width, theme),
            Self::Prose(prose) => prose.rows(width, theme),
            Self::Call(call) => call.rows(width, theme),
            Self::Command(command) => command.rows(width, theme),
            Self::Notice(level, text) => notice(*level, text, width, theme),
        };
        let continues = matches!(self, Self::Prose(prose) if prose.continues);
        if !continues && !rows.is_empty() {
            rows.insert(0, Row::default());
        }
        rows
    }
}

fn welcome(status: &Status, width: usize, theme: &Theme) -> Vec<Row> {
    let room = width.saturating_sub(2);
    let title = Row::from(vec![
        Span::styled("◆ ", theme.accent),
        Span::styled("agent ", theme.strong),
        Span::styled(env!("CARGO_PKG_VERSION"), theme.muted),
    ]);
    let folder = wrap::label(&status.scene.folder);
    let place = wrap::prose(&format!("{} in {folder}", status::model(status)), room);
    let fits = wrap::width(&KEY_HINTS.join(" · ")) <= room;
    let hints = KEY_HINTS.chunks(if fits { KEY_HINTS.len() } else { 2 });
    let hints = hints.map(|hints| hints.join(" · ")).collect();

    let mut rows = logo(status, width, theme);
    rows.push(title);
    rows.extend(wrap::hang("  ".into(), place, theme.text));
    rows.extend(wrap::hang("  ".into(), hints, theme.muted));
    rows
}

/// Nothing, where it would not fit.
fn logo(status: &Status, width: usize, theme: &Theme) -> Vec<Row> {
    let lines = status.scene.theme.iter().flat_map(|theme| &theme.logo);
    let lines = lines.map(|line| Span::styled(wrap::label(&printable(line)), theme.accent));
    let mut rows: Vec<_> = lines.map(Row::from).collect();
    if rows.is_empty() || rows.iter().any(|row| row.width() > width) {
        return Vec::new();
    }
    rows.push(Row::default());
    rows
}

fn notice(level: Level, text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let (mark, style) = match level {
        Level::Info => ("· ", theme.muted),
        Level::Warning => ("! ", theme.warning),
        Level::Error => ("✗ ", theme.error),
    };
    let texts = wrap::prose(printable(text).trim(), width.saturating_sub(2));
    wrap::hang(Span::styled(mark, style), texts, style)
}

/// A block, and its rows at the width that it was last seen at.
pub(super) struct Entry {
    block: Block,
    laid_out: Option<(usize, Vec<Row>)>,
}

impl From<Block> for Entry {
    fn from(block: Block) -> Self {
        Self {
            block,
            laid_out: None,
        }
    }
}

impl Entry {
    pub(super) fn block(&self) -> &Block {
        &self.block
    }

    pub(super) fn forget_rows(&mut self) {
        self.laid_out = None;
    }

    pub(super) fn block_mut(&mut self) -> &mut Block {
        self.forget_rows();
        &mut self.block
    }

    pub(super) fn into_block(self) -> Block {
        self.block
    }

    pub(super) fn rows(&mut self, width: usize, theme: &Theme) -> &[Row] {
        self.laid_out.take_if(|(old, _)| *old != width);
        let lay_out = || (width, self.block.lay_out(width, theme));
        &self.laid_out.get_or_insert_with(lay_out).1
    }

    #[cfg(test)]
    pub(super) fn cached_rows(&self) -> usize {
        self.laid_out.as_ref().map_or(0, |(_, rows)| rows.len())
    }
}
