//! Items to choose from, seen through a window that follows the choice.

use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};

use crate::{
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

pub(crate) struct List<T> {
    items: Vec<T>,
    position: Option<usize>,
    top: usize,
    /// Of the window, when it was last drawn.
    height: usize,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl<T> List<T> {
    /// With nothing selected.
    pub(crate) fn new(items: Vec<T>) -> Self {
        Self {
            items,
            position: None,
            top: 0,
            height: 0,
        }
    }

    pub(crate) fn on_first(items: Vec<T>) -> Self {
        Self::on(items, 0)
    }

    /// Selects the last item if there are too few.
    pub(crate) fn on(items: Vec<T>, index: usize) -> Self {
        let mut list = Self::new(items);
        list.scroll(Scroll::Rows(index.cast_signed()));
        list
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn selected(&self) -> Option<&T> {
        self.items.get(self.position?)
    }

    pub(crate) fn overflows(&self) -> bool {
        self.items.len() > self.height
    }

    /// Goes round at the ends.
    pub(crate) fn step(&mut self, rows: isize) {
        let outside = if rows < 0 { 0 } else { -1 };
        let next = self.position.map_or(outside, usize::cast_signed) + rows;
        let next = next.checked_rem_euclid(self.items.len().cast_signed());
        self.position = next.map(isize::cast_unsigned);
    }

    /// Stops at the ends.
    pub(crate) fn scroll(&mut self, scroll: Scroll) {
        let next = self
            .position
            .unwrap_or_default()
            .saturating_add_signed(scroll.rows(self.height));
        self.position = self.items.len().checked_sub(1).map(|last| next.min(last));
    }

    /// `row` gets an item, whether it is selected, and the width that it must fit.
    pub(crate) fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        row: impl Fn(&T, bool, usize) -> Row,
    ) {
        let Some(last_row) = area.rows().next_back() else {
            return;
        };
        self.height = area.height.into();
        let (position, count) = (self.position.unwrap_or_default(), self.items.len());
        self.top = self
            .top
            .clamp((position + 1).saturating_sub(self.height), position);
        self.top = self.top.min(count.saturating_sub(self.height));

        let mut width = usize::from(area.width);
        if self.overflows() {
            width = width.saturating_sub(format!(" {count}/{count}").len());
            let place = match self.position {
                Some(index) => format!("{}/{count}", index + 1),
                None => format!("+{}", count - self.height),
            };
            Row::styled(place, theme.muted)
                .right_aligned()
                .render(last_row, buffer);
        }
        let shown = self
            .items
            .iter()
            .enumerate()
            .skip(self.top)
            .take(self.height);
        let rows = shown.map(|(index, item)| row(item, Some(index) == self.position, width));
        wrap::paint(&rows.collect::<Vec<_>>(), area, buffer);
    }
}
