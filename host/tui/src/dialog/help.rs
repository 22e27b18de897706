//! The page that `/help` opens: the keys in force, and the commands on offer.

use agent_protocol::text::printable;
use crossterm::event::KeyCode;
use ratatui::{Frame, layout::Rect, text::Span};

use super::{FRAME_COLUMNS, FRAME_ROWS, body::Body, border};
use crate::{
    command::Commands,
    keymap::{ACTIONS, Keymap, Scroll},
    theme::Theme,
    wrap::{self, Row},
};

const TERM_CELLS: usize = 11;
/// The least that the commands need to stand beside the keys.
const COLUMN_CELLS: usize = 42;
/// Of the keys, where the commands stand beside them.
const KEYS_CELLS: usize = 44;

const MARKS: [(&str, &str); 3] = [
    ("/", "Run a command"),
    ("@", "Attach a file"),
    ("!", "Run a shell line"),
];

/// A term, and what it does.
type Entry = (String, String);

pub(crate) struct Help {
    keys: Vec<Entry>,
    commands: Vec<Entry>,
    body: Body,
}

impl Help {
    pub(crate) fn new(commands: &Commands, keymap: &Keymap) -> Self {
        let marks = MARKS.map(|(mark, effect)| (mark.to_owned(), effect.to_owned()));
        let keys = ACTIONS
            .iter()
            .map(|spec| (keymap.label(spec.action), spec.description.to_owned()))
            .filter(|(key, _)| !key.is_empty());
        let commands = commands.iter().map(|spec| {
            let description = printable(spec.description.trim_end_matches('.'));
            (format!("/{}", wrap::label(&spec.name)), description)
        });
        Self {
            keys: marks.into_iter().chain(keys).collect(),
            commands: commands.collect(),
            body: Body::default(),
        }
    }

    /// Returns whether it took the key.
    pub(crate) fn on_key(&mut self, code: KeyCode) -> bool {
        self.scroll(match code {
            KeyCode::Up => Scroll::Rows(-1),
            KeyCode::Down => Scroll::Rows(1),
            KeyCode::PageUp => Scroll::Pages(-1),
            KeyCode::PageDown => Scroll::Pages(1),
            KeyCode::Home => Scroll::Top,
            KeyCode::End => Scroll::Bottom,
            _ => return false,
        });
        true
    }

    pub(crate) fn scroll(&mut self, scroll: Scroll) {
        self.body.scroll(scroll);
    }

    pub(crate) fn restyle(&mut self) {
        self.body.restyle();
    }

    pub(crate) fn height(&mut self, room: Rect, theme: &Theme) -> u16 {
        let width = room.width.saturating_sub(FRAME_COLUMNS);
        let rows = |width| page(&self.keys, &self.commands, width, theme);
        self.body.lay_out(width, rows).saturating_add(FRAME_ROWS)
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        let border = border("Help", "Esc closes", theme.border, theme);
        self.body.draw(border.inner(area), frame.buffer_mut());
        let mut hidden = self.body.what_is_hidden(theme).left_aligned();
        if hidden.width() > 0 {
            hidden = Row::styled(format!(" {hidden} "), theme.accent.not_dim());
        }
        frame.render_widget(border.title_bottom(hidden), area);
    }
}

fn page(keys: &[Entry], commands: &[Entry], width: usize, theme: &Theme) -> Vec<Row> {
    if width < KEYS_CELLS + COLUMN_CELLS {
        let keys = section("Keys", keys, width, theme);
        let commands = section("Commands", commands, width, theme);
        return [keys, vec![Row::default()], commands].concat();
    }
    let mut rows = section("Keys", keys, KEYS_CELLS - 2, theme);
    let commands = section("Commands", commands, width - KEYS_CELLS, theme);
    rows.resize(rows.len().max(commands.len()), Row::default());
    for (row, beside) in rows.iter_mut().zip(commands) {
        row.push_span(" ".repeat(KEYS_CELLS.saturating_sub(row.width())));
        row.extend(beside);
    }
    rows
}

fn section(heading: &'static str, entries: &[Entry], width: usize, theme: &Theme) -> Vec<Row> {
    let rows = entries.iter().flat_map(|(term, effect)| {
        let term = Span::styled(format!("{term:TERM_CELLS$} "), theme.accent);
        let effect = wrap::prose(effect, width.saturating_sub(term.width()));
        wrap::hang(term, effect, theme.text)
    });
    let heading = Row::from(Span::styled(heading, theme.strong));
    [heading].into_iter().chain(rows).collect()
}
