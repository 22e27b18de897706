//! The part of a dialog that is only to be read, and scrolls.

use ratatui::{buffer::Buffer, layout::Rect};

use crate::{
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

#[derive(Default)]
pub(super) struct Body {
    rows: Vec<Row>,
    /// What `rows` were laid out for.
    width: Option<u16>,
    height: usize,
    top: usize,
}

impl Body {
    /// Returns how many rows would show all of it.
    pub(super) fn lay_out(&mut self, width: u16, rows: impl FnOnce(usize) -> Vec<Row>) -> u16 {
        if self.width.replace(width) != Some(width) {
            self.rows = rows(width.into());
        }
        super::height_of(&self.rows)
    }

    pub(super) fn restyle(&mut self) {
        self.width = None;
    }

    pub(super) fn overflows(&self) -> bool {
        self.rows.len() > self.height
    }

    pub(super) fn scroll(&mut self, scroll: Scroll) {
        let top = self.top.saturating_add_signed(scroll.rows(self.height));
        self.top = top.min(self.rows.len().saturating_sub(self.height));
    }

    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.height = area.height.into();
        self.scroll(Scroll::Rows(0));
        wrap::paint(&self.rows[self.top..], area, buffer);
    }

    pub(super) fn what_is_hidden(&self, theme: &Theme) -> Row {
        let below = self.rows.len().saturating_sub(self.top + self.height);
        let text = match (self.top, below) {
            (0, 0) => String::new(),
            (0, below) => format!("↓ {below} more below · PgDn"),
            (above, 0) => format!("↑ {above} above"),
            (above, below) => format!("↑ {above} above · ↓ {below} more below"),
        };
        Row::styled(text, theme.warning).right_aligned()
    }
}
