//! A field of text that wraps and grows: the prompt, and any dialog's input.

mod rows;
#[cfg(test)]
mod tests;
mod text;

use std::ops::Range;

use agent_protocol::text::printable;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    layout::{Position, Rect},
    style::Style,
    text::Span,
};
use unicode_segmentation::UnicodeSegmentation;

use self::{
    rows::{Rows, TAB},
    text::{Edit, Text},
};
use crate::{theme::Theme, wrap::Row};

const MARK_CELLS: u16 = 2;
const CTRL: KeyModifiers = KeyModifiers::CONTROL;
const ALT: KeyModifiers = KeyModifiers::ALT;

pub(crate) struct Editor {
    text: Text,
    placeholder: &'static str,
    /// The cells that a row has.
    limit: usize,
    rows: Rows,
    /// The revision and the limit that `rows` are for.
    wrapped: (u64, usize),
    /// The first row on show.
    top: usize,
    /// The column that Up and Down aim for, so that a short row does not lose it.
    goal: Option<usize>,
}

impl Editor {
    pub(crate) fn new(placeholder: &'static str) -> Self {
        Self {
            text: Text::default(),
            placeholder,
            limit: usize::MAX,
            rows: Rows::new("", usize::MAX),
            wrapped: (0, usize::MAX),
            top: 0,
            goal: None,
        }
    }

    pub(crate) fn text(&self) -> String {
        self.as_str().to_owned()
    }

    pub(crate) fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// In bytes.
    pub(crate) fn caret(&self) -> usize {
        self.text.caret()
    }

    /// Changes whenever the text does.
    pub(crate) fn revision(&self) -> u64 {
        self.text.revision()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }

    /// Wherever one of these stands in the text, it is passed and erased as one character.
    pub(crate) fn set_tags(&mut self, tags: Vec<String>) {
        self.text.set_tags(tags);
    }

    /// Undo brings the text back.
    pub(crate) fn clear(&mut self) {
        self.replace("");
    }

    pub(crate) fn paste(&mut self, text: &str) {
        self.splice(self.caret()..self.caret(), text);
    }

    pub(crate) fn replace(&mut self, text: &str) {
        self.splice(0..self.as_str().len(), text);
    }

    /// On a line of its own, after all that is there.
    pub(crate) fn append(&mut self, text: &str) {
        self.text.move_to(self.as_str().len());
        match self.is_empty() || self.as_str().ends_with('\n') {
            true => self.paste(text),
            false => self.paste(&format!("\n{text}")),
        }
    }

    /// One step for undo.
    pub(crate) fn splice(&mut self, bytes: Range<usize>, text: &str) {
        self.goal = None;
        self.text.splice(bytes, &cleaned(text), Edit::Single);
    }

    pub(crate) fn on_key(&mut self, key: KeyEvent) {
        use KeyCode::{Backspace, Char, Delete, End, Enter, Home, Left, Right, Tab};

        if let Some(rows) = vertical(key) {
            self.step(rows);
            return;
        }
        let text = &mut self.text;
        match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (CTRL | ALT, Left) | (ALT, Char('b')) => text.move_to(text.word_start()),
            (CTRL | ALT, Right) | (ALT, Char('f')) => text.move_to(text.word_end()),
            (_, Left) | (CTRL, Char('b')) => text.move_to(text.left()),
            (_, Right) | (CTRL, Char('f')) => text.move_to(text.right()),
            (_, Home) | (CTRL, Char('a')) => text.move_to(text.line_start()),
            (_, End) | (CTRL, Char('e')) => text.move_to(text.line_end()),
            (ALT, Char('<')) => text.move_to(0),
            (ALT, Char('>')) => text.move_to(text.as_str().len()),
            (CTRL | ALT, Backspace) => text.kill_to(text.word_start()),
            (CTRL | ALT, Delete) | (ALT, Char('d')) => text.kill_to(text.word_end()),
            (_, Backspace) | (CTRL, Char('h')) => text.erase_to(text.left()),
            (_, Delete) | (CTRL, Char('d')) => text.erase_to(text.right()),
            (CTRL, Char('w')) => text.kill_to(text.long_word_start()),
            // At the edge of a line, these take the line break.
            (CTRL, Char('u')) => text.kill_to(text.line_start().min(text.left())),
            (CTRL, Char('k')) => text.kill_to(text.line_end().max(text.right())),
            (CTRL, Char('y')) => text.yank(),
            // Terminals differ in which of these they report for Ctrl+_.
            (CTRL, Char('_' | '-' | '/' | '7')) => text.undo(),
            (ALT, Char('_' | '-')) => text.redo(),
            (_, Enter) | (CTRL, Char('j' | 'm')) => text.insert("\n", Edit::Typing),
            (KeyModifiers::NONE, Tab) => text.insert("\t", Edit::Typing),
            (KeyModifiers::NONE, Char(typed)) => {
                text.insert(&cleaned(&typed.to_string()), Edit::Typing);
            }
            _ => {}
        }
        self.goal = None;
    }

    /// Moves the caret up or down. Returns whether there was a row to go to.
    pub(crate) fn step(&mut self, rows: isize) -> bool {
        self.wrap();
        let (row, column) = self.rows.locate(self.as_str(), self.caret());
        let goal = *self.goal.get_or_insert(column);
        let row = row.checked_add_signed(rows);
        let place = row.and_then(|row| self.rows.place(self.as_str(), row, goal));
        place.map(|place| self.text.move_to(place)).is_some()
    }

    fn wrap(&mut self) {
        let wanted = (self.revision(), self.limit);
        if self.wrapped != wanted {
            (self.rows, self.wrapped) = (Rows::new(self.as_str(), self.limit), wanted);
        }
    }

    /// Leaves room for the mark, and for the cursor at the end of a full row.
    fn fit(&mut self, width: u16) {
        self.limit = width.saturating_sub(MARK_CELLS + 1).max(1).into();
        self.wrap();
    }

    /// How many rows the text needs at this width, up to `most`.
    pub(crate) fn height(&mut self, width: u16, most: u16) -> u16 {
        self.fit(width);
        u16::try_from(self.rows.all().len()).map_or(most, |rows| rows.min(most))
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        self.draw_accenting(Vec::new(), frame, area, theme);
    }

    /// The bytes in `accented` stand out, as tags do.
    pub(crate) fn draw_accenting(
        &mut self,
        mut accented: Vec<Range<usize>>,
        frame: &mut Frame,
        area: Rect,
        theme: &Theme,
    ) {
        if area.is_empty() {
            return;
        }
        self.fit(area.width);
        let (row, column) = self.rows.locate(self.as_str(), self.caret());
        let (height, count) = (usize::from(area.height), self.rows.all().len());
        self.top = self.top.clamp((row + 1).saturating_sub(height), row);
        self.top = self.top.min(count.saturating_sub(height));

        accented.extend(self.text.tags());
        let style = |place| match accented.iter().any(|bytes| bytes.contains(&place)) {
            true => theme.accent.bold(),
            false => theme.text,
        };
        for (index, line) in (self.top..count).zip(area.rows()) {
            let mark = match index {
                0 => Span::styled("› ", theme.accent),
                _ if index == self.top => Span::styled("↑ ", theme.muted),
                _ if index + 1 == self.top + height && index + 1 < count => {
                    Span::styled("↓ ", theme.muted)
                }
                _ => Span::raw("  "),
            };
            let mut shown = Row::from(mark);
            shown.extend(self.spans(index, style));
            if self.is_empty() {
                shown.push_span(Span::styled(self.placeholder, theme.muted));
            }
            frame.render_widget(shown, line);
        }
        // The terminal's own cursor marks the caret, since input methods follow it.
        let within = |cells: usize, size: u16| u16::try_from(cells).unwrap_or(size).min(size - 1);
        frame.set_cursor_position(Position {
            x: area.x + within(column + usize::from(MARK_CELLS), area.width),
            y: area.y + within(row - self.top, area.height),
        });
    }

    fn spans(
        &self,
        row: usize,
        style: impl Fn(usize) -> Style,
    ) -> impl Iterator<Item = Span<'static>> {
        let Range { start, end } = self.rows.all()[row];
        let graphemes = self.as_str()[start..end].grapheme_indices(true);
        graphemes.map(move |(offset, grapheme)| {
            Span::styled(grapheme.replace('\t', TAB), style(start + offset))
        })
    }
}

/// How many rows down the key goes, if it goes up or down.
pub(crate) fn vertical(key: KeyEvent) -> Option<isize> {
    match (key.modifiers, key.code) {
        (_, KeyCode::Up) | (CTRL, KeyCode::Char('p')) => Some(-1),
        (_, KeyCode::Down) | (CTRL, KeyCode::Char('n')) => Some(1),
        _ => None,
    }
}

/// Text from outside, as a field holds it.
pub(crate) fn cleaned(text: &str) -> String {
    // Terminals send a pasted line break as a carriage return.
    printable(&text.replace("\r\n", "\n").replace('\r', "\n"))
}
