//! A row of the transcript, which knows what of it is text and how it joins the row above.

use std::{iter, ops::Range};

use ratatui::{buffer::Buffer, layout::Rect, style::Style, text::Span};

use crate::wrap::{self, Row};

/// What stood between a row and the one above before the text was wrapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Joint {
    #[default]
    Break,
    Space,
    Nothing,
}

impl Joint {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Break => "\n",
            Self::Space => " ",
            Self::Nothing => "",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// Marks and indents, which are neither copied nor searched.
    pub(super) margin: Vec<Span<'static>>,
    /// Code keeps its tabs here, so that a copy has them.
    pub(super) body: Row,
    pub(super) joint: Joint,
    /// Whether a click on it folds or unfolds its block.
    pub(super) is_handle: bool,
}

impl Line {
    pub(super) fn new(body: impl Into<Row>) -> Self {
        Self {
            body: body.into(),
            ..Self::default()
        }
    }

    pub(super) fn after(mut self, mark: Span<'static>) -> Self {
        self.margin.insert(0, mark);
        self
    }

    pub(super) fn handle(mut self, is_handle: bool) -> Self {
        self.is_handle = is_handle;
        self
    }

    pub(super) fn text(&self) -> String {
        self.body.iter().map(|span| &*span.content).collect()
    }

    /// All that shows, from the left.
    pub(super) fn spans(&self) -> impl Iterator<Item = &Span<'static>> {
        self.margin.iter().chain(&self.body.spans)
    }

    fn indent(&self) -> usize {
        let widths = self.margin.iter().map(|span| wrap::width(&span.content));
        widths.sum()
    }

    /// The bytes of the text that show in a column. Empty to the left and the right of the text.
    pub(super) fn bytes_at(&self, column: usize) -> Range<usize> {
        let text = self.text();
        let Some(cells) = column.checked_sub(self.indent()) else {
            return 0..0;
        };
        let start = wrap::row_end(&text, cells);
        let start = if wrap::width(&text[..start]) > cells {
            0
        } else {
            start
        };
        start..start + wrap::row_end(&text[start..], 0)
    }

    pub(super) fn paint(&self, area: Rect, buffer: &mut Buffer) {
        let mut x = area.x;
        for span in self.spans() {
            let mut put = |text: &str| {
                let room = area.right().saturating_sub(x).into();
                x = buffer.set_stringn(x, area.y, text, room, span.style).0;
            };
            match span.content.contains('\t') {
                true => put(&span.content.replace('\t', wrap::TAB)),
                false => put(&span.content),
            }
        }
    }

    /// Restyles some bytes of the text, once it is painted.
    pub(super) fn mark(&self, bytes: Range<usize>, style: Style, area: Rect, buffer: &mut Buffer) {
        let text = self.text();
        let column = |byte| self.indent() + wrap::width(&text[..text.floor_char_boundary(byte)]);
        let (start, end) = (column(bytes.start), column(bytes.end));
        for cell in area.columns().take(end).skip(start) {
            buffer.set_style(cell, style);
        }
    }
}

/// One line of prose, broken between words.
pub(super) fn words(row: &Row, width: usize) -> Vec<Line> {
    let mut last_end = None;
    let breaks = wrap::word_breaks(&row.to_string(), width).into_iter();
    let lines = breaks.map(|(indent, bytes)| Line {
        joint: match last_end.replace(bytes.end) {
            None => Joint::Break,
            Some(end) if end < bytes.start => Joint::Space,
            Some(_) => Joint::Nothing,
        },
        margin: Vec::from_iter((indent > 0).then(|| " ".repeat(indent).into())),
        ..Line::new(wrap::slice(row, bytes))
    });
    lines.collect()
}

/// One line of code, broken at the edge.
pub(super) fn code(row: &Row, width: usize) -> Vec<Line> {
    let breaks = wrap::edge_breaks(&row.to_string(), width).into_iter();
    let lines = breaks.map(|bytes| Line {
        joint: if bytes.start == 0 {
            Joint::Break
        } else {
            Joint::Nothing
        },
        ..Line::new(wrap::slice(row, bytes))
    });
    lines.collect()
}

/// Lines of text in one style, broken between words. It must be fit to show already.
pub(super) fn plain(text: &str, style: Style, width: usize) -> Vec<Line> {
    let row = |line| Row::from(Span::styled(wrap::without_tabs(line).into_owned(), style));
    let lines = text.split('\n').flat_map(|line| words(&row(line), width));
    lines.collect()
}

/// Puts `first` before the first line, and `rest` before each of the others.
pub(super) fn hang(first: Span<'static>, rest: Span<'static>, lines: Vec<Line>) -> Vec<Line> {
    let marks = iter::once(first).chain(iter::repeat(rest));
    let lines = iter::zip(marks, lines).map(|(mark, line)| line.after(mark));
    lines.collect()
}

/// The text of some rows as it was before wrapping, and where each row lies in it.
pub(super) fn unwrapped(lines: &[Line]) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let rows = lines.iter().map(|line| {
        text.push_str(line.joint.as_str());
        let start = text.len();
        text.extend(line.body.iter().map(|span| &*span.content));
        start..text.len()
    });
    let rows = rows.collect();
    (text, rows)
}

#[cfg(test)]
pub(super) fn shown(lines: &[Line]) -> Vec<String> {
    let text = |line: &Line| String::from_iter(line.spans().map(|span| &*span.content));
    let texts = lines.iter().map(|line| text(line).trim_end().to_owned());
    texts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unwrapping_gives_the_text_back_at_any_width() {
        let text = "- one two 日本語のテキスト https://example.com/a/long/path\n\nend";
        for width in 4..40 {
            let (whole, _) = unwrapped(&plain(text, Style::new(), width));
            assert_eq!(&whole[1..], text, "{width}");
        }
    }

    #[test]
    fn either_cell_of_a_wide_character_names_it() {
        let line = Line::new("語a\tb").after("> ".into());
        let bytes = [0, 2, 3, 4, 5, 8, 9, 30].map(|column| line.bytes_at(column));
        assert_eq!(bytes, [0..0, 0..3, 0..3, 3..4, 4..5, 4..5, 5..6, 6..6]);
    }
}
