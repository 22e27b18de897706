//! The kinds of block in a transcript.

use std::time::Duration;

use agent_protocol::{Level, text::printable};
use ratatui::text::Span;

use super::{
    call::Call,
    command::Command,
    highlight::Highlighter,
    line::{self, Line},
    page::Part,
    prose::{Prose, Voice},
    welcome::Welcome,
};
use crate::{activity, theme::Theme};

/// A longer message from the user is folded to half of this.
const PROMPT_LINES: usize = 20;
/// How long something took is told only from here on.
const NOTABLE_TIME: Duration = Duration::from_secs(5);

/// A block keeps its text as it came, and makes it fit to show when it is laid out.
pub(super) enum Block {
    Welcome(Welcome),
    Prompt(String),
    Prose(Prose),
    Call(Call),
    Command(Command),
    Notice(Level, String),
    /// What was taken back. It stays, so that other blocks keep their numbers.
    Void,
}

/// What to lay out, and how.
pub(super) struct Look<'a> {
    pub(super) part: Part,
    pub(super) width: usize,
    pub(super) theme: &'a Theme,
    /// Whether the block is unfolded.
    pub(super) is_open: bool,
    /// Empty where no key unfolds.
    pub(super) expand_key: &'a str,
    pub(super) highlighter: &'a mut Highlighter,
}

impl Look<'_> {
    /// Stands for lines that are folded away.
    pub(super) fn fold(&self, hidden: usize) -> Line {
        let mut text = format!("… {}", counted(hidden, "more line"));
        if !self.expand_key.is_empty() {
            text = format!("{text} · {}", self.expand_key);
        }
        Line::default()
            .after(Span::styled(text, self.theme.muted.italic()))
            .handle(true)
    }
}

impl Block {
    /// A long reply is laid out a part at a time.
    pub(super) fn parts(&self, is_open: bool) -> usize {
        match self {
            Self::Prose(prose) => prose.parts(is_open),
            _ => 1,
        }
    }

    pub(super) fn voice(&self) -> Option<Voice> {
        match self {
            Self::Prose(prose) => Some(prose.voice),
            _ => None,
        }
    }

    pub(super) fn can_fold(&self) -> bool {
        matches!(self, Self::Prompt(_) | Self::Call(_)) || self.voice() == Some(Voice::Reasoning)
    }

    /// The texts that a search looks through.
    pub(super) fn sources(&self) -> Vec<&str> {
        match self {
            Self::Prompt(text) | Self::Notice(_, text) => vec![text],
            Self::Prose(prose) => prose.sources(),
            Self::Call(call) => call.sources(),
            Self::Command(command) => command.sources(),
            Self::Welcome(_) | Self::Void => Vec::new(),
        }
    }

    pub(super) fn lines(&self, look: &mut Look) -> Vec<Line> {
        let mut lines = match self {
            Self::Welcome(welcome) => welcome.lines(look),
            Self::Prompt(text) => prompt(text, look),
            Self::Prose(prose) => prose.lines(look),
            Self::Call(call) => call.lines(look),
            Self::Command(command) => command.lines(look),
            Self::Notice(level, text) => notice(*level, text, look),
            Self::Void => Vec::new(),
        };
        let joins = look.part.index > 0 || matches!(self, Self::Call(call) if call.joins_previous);
        if !joins && !lines.is_empty() {
            lines.insert(0, Line::default());
        }
        lines
    }
}

fn prompt(text: &str, look: &Look) -> Vec<Line> {
    let text = printable(text);
    let text = text.trim_end().trim_start_matches('\n');
    let mut lines = line::plain(text, look.theme.user, look.width.saturating_sub(2));
    if lines.len() > PROMPT_LINES {
        lines[0].is_handle = true;
        if !look.is_open {
            let kept = PROMPT_LINES / 4;
            let hidden = kept..lines.len() - kept;
            lines.splice(hidden.clone(), [look.fold(hidden.len())]);
        }
    }
    line::hang(Span::styled("› ", look.theme.accent), "  ".into(), lines)
}

fn notice(level: Level, text: &str, look: &Look) -> Vec<Line> {
    let (mark, style) = match level {
        Level::Info => ("· ", look.theme.muted),
        Level::Warning => ("! ", look.theme.warning),
        Level::Error => ("✗ ", look.theme.error),
    };
    let lines = line::plain(printable(text).trim(), style, look.width.saturating_sub(2));
    line::hang(Span::styled(mark, style), "  ".into(), lines)
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Nothing, for a time too short to matter.
pub(super) fn lasted(time: Duration) -> Option<String> {
    (time >= NOTABLE_TIME).then(|| activity::time(time.as_secs()))
}
