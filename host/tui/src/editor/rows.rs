//! Where a field's text breaks into rows. Unlike prose, it keeps every space for the caret.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

pub(super) const TAB: &str = "    ";

/// The bytes of each row, without line breaks. There is at least one.
pub(super) struct Rows(Vec<Range<usize>>);

impl Rows {
    /// A space may hang one cell past `limit`.
    pub(super) fn new(text: &str, limit: usize) -> Self {
        let mut rows = Vec::new();
        let (mut start, mut word, mut used) = (0, 0, 0);
        for (place, grapheme) in text.grapheme_indices(true) {
            let (end, cells) = (place + grapheme.len(), width(grapheme));
            if grapheme == "\n" || grapheme == " " && used >= limit {
                rows.push(start..if grapheme == " " { end } else { place });
                (start, word, used) = (end, end, 0);
                continue;
            }
            // Scripts of wide characters have no spaces to break at.
            if cells > 1 {
                word = place;
            }
            if used + cells > limit && place > start {
                let cut = if word > start { word } else { place };
                rows.push(start..cut);
                (start, word, used) = (cut, cut, width(&text[cut..place]));
            }
            used += cells;
            if grapheme == " " || cells > 1 {
                word = end;
            }
        }
        rows.push(start..text.len());
        Self(rows)
    }

    pub(super) fn all(&self) -> &[Range<usize>] {
        &self.0
    }

    /// The row and the column. Where a line wraps, the place is on the later row.
    pub(super) fn locate(&self, text: &str, place: usize) -> (usize, usize) {
        let row = self.0.partition_point(|row| row.start <= place) - 1;
        (row, width(&text[self.0[row].start..place]))
    }

    /// The last place on `row` that is not right of `column`.
    pub(super) fn place(&self, text: &str, row: usize, column: usize) -> Option<usize> {
        let bytes = self.0.get(row)?;
        let next = self.0.get(row + 1).map(|next| next.start);
        let (mut place, mut used) = (bytes.start, 0);
        for grapheme in text[bytes.clone()].graphemes(true) {
            used += width(grapheme);
            if used > column || Some(place + grapheme.len()) == next {
                break;
            }
            place += grapheme.len();
        }
        Some(place)
    }
}

fn width(text: &str) -> usize {
    let cells = text.graphemes(true).map(|grapheme| match grapheme {
        "\n" => 0,
        "\t" => TAB.len(),
        other => other.cell_width().into(),
    });
    cells.sum()
}
