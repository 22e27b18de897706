//! A few answers, each shown whole, and perhaps a field below them for the user's own.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Span,
};

use super::{FIELD_ROWS, Picked, choice, height_of};
use crate::{
    editor::Editor,
    theme::Theme,
    wrap::{self, Row},
};

pub(super) struct Options {
    labels: Vec<String>,
    field: Option<Editor>,
    /// One past the labels is the field.
    selected: usize,
    /// When it was last drawn.
    overflows: bool,
}

impl Options {
    /// It has a field if it has a placeholder for one.
    pub(super) fn new(labels: Vec<String>, placeholder: Option<&'static str>) -> Self {
        Self {
            labels,
            field: placeholder.map(Editor::new),
            selected: 0,
            overflows: false,
        }
    }

    pub(super) fn step(&mut self, rows: isize) {
        let count = self.labels.len() + usize::from(self.field.is_some());
        let next = (self.selected.cast_signed() + rows).checked_rem_euclid(count.cast_signed());
        self.selected = next.unwrap_or_default().cast_unsigned();
    }

    /// Which of how many is selected, unless all of them show.
    pub(super) fn place(&self) -> Option<String> {
        let count = self.labels.len();
        let place = format!(" {}/{count} ", count.min(self.selected + 1));
        self.overflows.then_some(place)
    }

    pub(super) fn has_field(&self) -> bool {
        self.field.is_some()
    }

    /// Selects the field.
    pub(super) fn write(&mut self, edit: impl FnOnce(&mut Editor)) {
        if let Some(field) = &mut self.field {
            edit(field);
            if !field.is_empty() {
                self.selected = self.labels.len();
            }
        }
    }

    pub(super) fn on_key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Tab => self.step(1),
            _ => self.write(|field| field.on_key(key)),
        }
    }

    pub(super) fn picked(&self) -> Option<Picked> {
        if self.selected < self.labels.len() {
            return Some(Picked::Index(self.selected));
        }
        Picked::typed(self.field.as_ref()?)
    }

    /// Of each label. Its later rows are indented, so that they pass for no other.
    fn rows(&self, width: u16, ready: bool, theme: &Theme) -> Vec<Vec<Row>> {
        let room = usize::from(width.saturating_sub(5));
        let labels = self.labels.iter().enumerate().map(|(index, label)| {
            let mut lines = wrap::prose(label, room).into_iter();
            let first = lines.next().unwrap_or_default();
            let first = choice(&first, index == self.selected, ready, theme);
            let style = first.style;
            let others = lines.map(|line| Span::styled(format!("    {line} "), style));
            [first].into_iter().chain(others).map(Row::from).collect()
        });
        labels.collect()
    }

    fn field_height(&mut self, width: u16) -> u16 {
        let field = self.field.as_mut();
        field.map_or(0, |field| field.height(width, FIELD_ROWS))
    }

    pub(super) fn height(&mut self, width: u16, theme: &Theme) -> u16 {
        let labels = height_of(&self.rows(width, true, theme).concat());
        labels.saturating_add(self.field_height(width))
    }

    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, ready: bool, theme: &Theme) {
        let field = Constraint::Length(self.field_height(area.width));
        let [list, below] = Layout::vertical([Constraint::Fill(1), field]).areas(area);
        let rows = self.rows(area.width, ready, theme);
        let before = |index| rows.iter().take(index).map(Vec::len).sum::<usize>();
        let top = before(self.selected + 1).saturating_sub(list.height.into());
        let shown = rows.iter().flatten().skip(top.min(before(self.selected)));
        wrap::paint(shown, list, frame.buffer_mut());
        self.overflows = before(rows.len()) > list.height.into();

        if let Some(field) = &mut self.field {
            field.draw(frame, below, theme);
            if self.selected < self.labels.len() {
                // The field's own mark would pass for the selection.
                frame.render_widget(Span::raw(" "), below);
            }
        }
    }
}
