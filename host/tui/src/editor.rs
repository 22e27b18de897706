//! A field of text that wraps and grows: the prompt, and any dialog's input.

use agent_protocol::text::printable;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Position, Rect},
    style::Style,
    text::Span,
    widgets::Widget,
};
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

use crate::theme::Theme;

const MARK: &str = "› ";
const MARK_CELLS: u16 = 2;

pub(crate) struct Editor {
    text: TextArea<'static>,
    placeholder: &'static str,
    /// The width that `text` is wrapped to.
    wrapped_to: u16,
}

impl Editor {
    pub(crate) fn new(placeholder: &'static str) -> Self {
        let mut text = TextArea::default();
        text.set_wrap_mode(WrapMode::WordOrGlyph);
        // The terminal's own cursor marks the caret, since input methods follow it.
        text.set_cursor_style(Style::new());
        text.set_cursor_line_style(Style::new());
        Self {
            text,
            placeholder,
            wrapped_to: 0,
        }
    }

    pub(crate) fn text(&self) -> String {
        self.text.lines().join("\n")
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Undo brings the text back.
    pub(crate) fn clear(&mut self) {
        self.text.cancel_selection();
        self.text.clear();
    }

    pub(crate) fn paste(&mut self, text: &str) {
        // Terminals send a pasted line break as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.text.insert_str(printable(&text));
    }

    pub(crate) fn replace(&mut self, text: &str) {
        self.clear();
        self.paste(text);
    }

    /// On a line of its own, after all that is there.
    pub(crate) fn append(&mut self, text: &str) {
        self.text.cancel_selection();
        self.text.move_cursor(CursorMove::Jump(u16::MAX, u16::MAX));
        if self
            .text
            .lines()
            .last()
            .is_some_and(|line| !line.is_empty())
        {
            self.text.insert_newline();
        }
        self.paste(text);
    }

    pub(crate) fn on_key(&mut self, key: KeyEvent) {
        // Where the text area's own bindings differ from a shell's.
        match (key.modifiers, key.code) {
            (KeyModifiers::CONTROL, KeyCode::Char('j')) => self.text.insert_newline(),
            (KeyModifiers::CONTROL, KeyCode::Char('u')) => _ = self.text.delete_line_by_head(),
            // Ctrl+_ and Ctrl+7 are the same byte.
            (KeyModifiers::CONTROL, KeyCode::Char('_' | '7')) => _ = self.text.undo(),
            _ => _ = self.text.input(key),
        }
    }

    /// How many rows the text needs at this width, up to `most`.
    pub(crate) fn height(&mut self, width: u16, most: u16) -> u16 {
        let area = text_area(Rect::new(0, 0, width, most));
        if area.width != self.wrapped_to && !area.is_empty() {
            // Drawing is the only way to tell the text area its width.
            self.text.render(area, &mut Buffer::empty(area));
            self.wrapped_to = area.width;
        }
        (1..most).find(|&row| !self.has_row(row)).unwrap_or(most)
    }

    /// The text area maps a row past the end to the last one.
    fn has_row(&self, row: u16) -> bool {
        let start = |row: u16| self.text.screen_to_data(row.into(), 0);
        row == 0 || start(row) != start(row - 1)
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        frame.render_widget(Span::styled(MARK, theme.accent), area);
        let area = text_area(area);
        if area.is_empty() {
            return;
        }
        self.text.set_style(theme.text);
        self.text.set_selection_style(theme.selected);
        self.reveal_hidden_rows(area.height);
        frame.render_widget(&self.text, area);
        if self.is_empty() {
            frame.render_widget(Span::styled(self.placeholder, theme.muted), area);
        }
        let caret = self.text.screen_cursor();
        let row = caret.row.saturating_sub(self.text.scroll_offset().0.into());
        let within = |cells: usize, most: u16| u16::try_from(cells).unwrap_or(most).min(most);
        frame.set_cursor_position(Position {
            x: area.x + within(caret.col, area.width),
            y: area.y + within(row, area.height - 1),
        });
    }

    /// The text area stays scrolled when its text shrinks, with empty rows below hidden ones.
    fn reveal_hidden_rows(&mut self, height: u16) {
        let (top, _) = self.text.scroll_offset();
        if top > 0 && !self.has_row(top.saturating_add(height - 1)) {
            let DataCursor(line, column) = self.text.cursor();
            let narrow = |index: usize| u16::try_from(index).unwrap_or(u16::MAX);
            self.text.scroll((-i16::MAX, 0));
            self.text
                .move_cursor(CursorMove::Jump(narrow(line), narrow(column)));
        }
    }
}

/// Leaves room for the mark, and for the cursor at the end of a full row.
fn text_area(area: Rect) -> Rect {
    Rect {
        x: area.x + MARK_CELLS,
        width: area.width.saturating_sub(MARK_CELLS + 1),
        ..area
    }
}
