//! A tool call's block: what was called, how it went, and what came of it.

use std::{
    mem,
    time::{Duration, Instant},
};

use agent_protocol::text::printable;
use ratatui::{style::Style, text::Span};
use serde_json::Value;

use super::{
    arguments::Arguments,
    block::{Look, counted, lasted},
    card::Card,
    line::{self, Joint, Line},
};
use crate::{
    activity, diff,
    wrap::{self, Row},
};

const OUTPUT_ROWS: usize = 5;
const FAILURE_ROWS: usize = 13;
/// Users run a command in order to see its output.
const OWN_OUTPUT_ROWS: usize = 41;
const DIFF_ROWS: usize = 80;
const GUTTER: &str = "  │ ";
/// What these find is for the model, so it is folded away whole.
const LOOKUPS: [&str; 3] = ["read", "grep", "glob"];

pub(super) struct Call {
    name: String,
    arguments: Arguments,
    /// Whether it is a command that the user typed after `!`.
    is_own: bool,
    /// Whether it stands right below the block before, with no gap.
    pub(super) joins_previous: bool,
    /// Says which plugins changed the input.
    rewritten: Option<String>,
    /// Of the subagents that serve it, in the order that they started.
    pub(super) cards: Vec<Card>,
    state: State,
    since: Instant,
    /// In whole seconds.
    elapsed: Duration,
}

pub(super) enum State {
    /// For the user's approval or answer.
    Waiting,
    /// With its latest output.
    Running(String),
    Done(String),
    Changed {
        diff: String,
        /// What checks added to the result, such as a language server's new errors.
        remarks: String,
    },
    Failed(String),
}

impl Call {
    pub(super) fn new(name: &str, input: &Value, by_user: bool) -> Self {
        Self {
            name: wrap::label(name),
            arguments: Arguments::new(input),
            is_own: by_user && name == "bash",
            joins_previous: false,
            rewritten: None,
            cards: Vec::new(),
            state: State::Running(String::new()),
            since: Instant::now(),
            elapsed: Duration::ZERO,
        }
    }

    pub(super) fn is_lookup(&self) -> bool {
        LOOKUPS.contains(&&*self.name)
    }

    pub(super) fn asks(&self) -> bool {
        self.name == "ask_user"
    }

    pub(super) fn rewrite(&mut self, input: &Value, plugins: &[String]) {
        let by = match plugins {
            [hook] if hook == agent_protocol::COMMAND_HOOK => format!("Changed by a {hook}"),
            [plugin] => format!("Changed by the plugin {}", wrap::label(plugin)),
            several => format!("Changed by {}", wrap::label(&several.join(", "))),
        };
        let old = mem::replace(&mut self.arguments, Arguments::new(input)).summary;
        self.rewritten = Some(match old.is_empty() || old == self.arguments.summary {
            true => by,
            false => format!("{by}, from: {old}"),
        });
    }

    /// The wait for the user is not the call's time.
    pub(super) fn set_state(&mut self, state: State) {
        if matches!(mem::replace(&mut self.state, state), State::Waiting) {
            self.since = Instant::now();
        }
        self.elapsed = Duration::from_secs(self.since.elapsed().as_secs());
    }

    /// When its clock next moves.
    pub(super) fn next_tick(&self) -> Option<Instant> {
        let is_running = matches!(self.state, State::Running(_));
        is_running.then(|| self.since + self.elapsed + Duration::from_secs(1))
    }

    pub(super) fn tick(&mut self, now: Instant) {
        self.elapsed = Duration::from_secs(now.duration_since(self.since).as_secs());
    }

    pub(super) fn sources(&self) -> Vec<&str> {
        let outcome: [&str; 2] = match &self.state {
            State::Waiting => ["", ""],
            State::Changed { diff, remarks } => [diff, remarks],
            State::Running(text) | State::Done(text) | State::Failed(text) => [text, ""],
        };
        let Arguments { summary, whole } = &self.arguments;
        let rewritten = self.rewritten.as_deref().unwrap_or_default();
        let mut sources: Vec<&str> = vec![&self.name, summary, whole, rewritten];
        sources.extend(outcome);
        sources.extend(self.cards.iter().flat_map(Card::sources));
        sources
    }

    pub(super) fn lines(&self, look: &Look) -> Vec<Line> {
        let (theme, room) = (look.theme, look.width.saturating_sub(wrap::width(GUTTER)));
        let mut lines = self.header(look);
        if let Some(note) = &self.rewritten {
            let note = line::plain(note, theme.warning, room);
            lines.extend(line::hang(
                Span::styled("  ↻ ", theme.warning),
                "    ".into(),
                note,
            ));
        }
        // A diff says all that the arguments would.
        let has_diff = matches!(self.state, State::Changed { .. });
        let is_told = self.arguments.whole.is_empty() || has_diff;
        if look.is_open && !is_told {
            let mark = Span::styled("  ┆ ", theme.border);
            let whole = line::plain(&self.arguments.whole, theme.text, room);
            lines.extend(line::hang(mark.clone(), mark, whole));
        }
        lines.extend(self.cards.iter().flat_map(|card| card.lines(look)));
        let gutter = match self.state {
            State::Failed(_) => Span::styled(GUTTER, theme.error),
            _ => Span::styled(GUTTER, theme.border),
        };
        lines.extend(line::hang(gutter.clone(), gutter, self.body(room, look)));
        lines
    }

    fn header(&self, look: &Look) -> Vec<Line> {
        let (theme, room) = (look.theme, look.width.saturating_sub(2));
        let (mark, style) = match self.state {
            State::Waiting => ("? ", theme.warning),
            State::Running(_) => ("● ", theme.accent),
            // A saved session does not say whether the user's command failed.
            State::Done(_) if self.is_own => ("› ", theme.accent),
            State::Done(_) | State::Changed { .. } => ("✓ ", theme.success),
            State::Failed(_) => ("✗ ", theme.error),
        };
        let summary = &self.arguments.summary;
        let mut title = Row::from(match self.is_own {
            true => vec![Span::styled(format!("!{summary}"), theme.user)],
            false => vec![
                Span::styled(self.name.clone(), theme.strong.patch(style)),
                Span::styled(format!(" {summary}").trim_end().to_owned(), theme.text),
            ],
        });
        let facts = self.facts(look);
        if !look.is_open {
            title = wrap::clip_row(title, room.saturating_sub(facts.width()));
        }
        title.extend(facts);
        let lines = line::words(&title, room)
            .into_iter()
            .map(|line| line.handle(true));
        line::hang(Span::styled(mark, style), "  ".into(), lines.collect())
    }

    /// The size of what came of it, and its time.
    fn facts(&self, look: &Look) -> Row {
        let theme = look.theme;
        let fact = |text: String| Span::styled(format!(" · {text}"), theme.muted);
        let mut facts = Row::default();
        match &self.state {
            State::Done(output) if self.is_lookup() => {
                facts.push_span(fact(match output.starts_with("No matches") {
                    true => "no matches".to_owned(),
                    false => counted(output.lines().count(), "line"),
                }));
            }
            State::Changed { diff, .. } => {
                let (added, removed) = diff::size(diff);
                facts.push_span(Span::styled(" ·", theme.muted));
                let sizes = [('+', added, theme.added), ('-', removed, theme.removed)];
                for (sign, count, style) in sizes.into_iter().filter(|size| size.1 > 0) {
                    let style = Style { bg: None, ..style };
                    facts.push_span(Span::styled(format!(" {sign}{count}"), style));
                }
            }
            _ => {}
        }
        let time = match self.state {
            State::Waiting => None,
            State::Running(_) => {
                (!self.elapsed.is_zero()).then(|| activity::time(self.elapsed.as_secs()))
            }
            _ => lasted(self.elapsed),
        };
        facts.extend(time.map(fact));
        facts
    }

    fn body(&self, width: usize, look: &Look) -> Vec<Line> {
        let theme = look.theme;
        let (text, style, most) = match &self.state {
            State::Waiting => return Vec::new(),
            State::Changed { diff, remarks } => {
                let mut lines = changes(diff, width, look);
                lines.extend(folded(remarks, width, theme.warning, FAILURE_ROWS, look));
                return lines;
            }
            State::Running(text) if !look.is_open => return latest(text, width, theme.muted),
            State::Done(_) if self.is_lookup() && !look.is_open => return Vec::new(),
            State::Done(text) | State::Failed(text) if self.is_own => {
                (text, theme.text, OWN_OUTPUT_ROWS)
            }
            State::Running(text) | State::Done(text) => (text, theme.muted, OUTPUT_ROWS),
            State::Failed(text) => (text, theme.text, FAILURE_ROWS),
        };
        folded(text, width, style, most, look)
    }
}

/// Up to `most` rows from its start and its end, unless the block is open.
fn folded(text: &str, width: usize, style: Style, most: usize, look: &Look) -> Vec<Line> {
    let text = printable(text);
    let text = text.trim_end().trim_start_matches('\n');
    if text.is_empty() {
        return Vec::new();
    }
    let is_clipped = !look.is_open && most == OUTPUT_ROWS;
    let mut lines = match is_clipped {
        true => text
            .lines()
            .map(|line| clipped(line, width, style))
            .collect(),
        false => line::plain(text, style, width),
    };
    if !look.is_open && lines.len() > most {
        let kept = (most - 1) / 2;
        let hidden = kept..lines.len() - kept;
        lines.splice(hidden.clone(), [look.fold(hidden.len())]);
    }
    lines
}

fn clipped(line: &str, width: usize, style: Style) -> Line {
    Line::new(Span::styled(wrap::clip(line, width), style))
}

fn latest(output: &str, width: usize, style: Style) -> Vec<Line> {
    let lines = output.trim_end().lines().rev().take(OUTPUT_ROWS);
    let mut lines: Vec<_> = lines
        .map(|line| clipped(&printable(line), width, style))
        .collect();
    lines.reverse();
    lines
}

fn changes(diff: &str, width: usize, look: &Look) -> Vec<Line> {
    let count = diff.lines().count();
    let is_folded = !look.is_open && count > DIFF_ROWS;
    let shown = if is_folded { DIFF_ROWS / 2 } else { count };
    // Line by line, so that a carriage return cannot take a line's sign with it.
    let text = diff.lines().take(shown).map(|line| {
        let (sign, text) = line.split_at(line.floor_char_boundary(1));
        printable(sign) + &printable(text) + "\n"
    });
    let text: String = text.collect();
    let mut pieces = diff::pieces(&text, width, look.theme).map(|piece| Line {
        margin: piece.margin,
        joint: if piece.continues {
            Joint::Nothing
        } else {
            Joint::Break
        },
        ..Line::new(piece.text)
    });
    let most = if look.is_open { usize::MAX } else { DIFF_ROWS };
    let mut lines: Vec<_> = pieces.by_ref().take(most).collect();
    let hidden = count - shown + pieces.count();
    lines.extend((hidden > 0).then(|| look.fold(hidden)));
    lines
}
