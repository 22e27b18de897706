//! Lays out a table: in columns where they fit, and otherwise as one record after another.

use std::iter;

use pulldown_cmark::Alignment;
use ratatui::text::Span;

use crate::{
    theme::Theme,
    transcript::line::{self, Line},
    wrap::{self, Row},
};

const GAP: &str = "  ";
/// Text in a narrower column is hard to read.
const NARROWEST: usize = 10;

pub(super) struct Table {
    alignments: Vec<Alignment>,
    /// The first is the head.
    rows: Vec<Vec<Row>>,
}

impl Table {
    pub(super) fn new(alignments: Vec<Alignment>) -> Self {
        let rows = Vec::new();
        Self { alignments, rows }
    }

    pub(super) fn start_row(&mut self) {
        self.rows.push(Vec::new());
    }

    pub(super) fn add_cell(&mut self, cell: Row) {
        if let Some(row) = self.rows.last_mut() {
            row.push(cell);
        }
    }

    pub(super) fn lines(&self, width: usize, theme: &Theme) -> Vec<Line> {
        let Some(widths) = self.widths(width) else {
            return self.records(width, theme);
        };
        let rows: Vec<_> = self.rows.iter().map(|row| self.row(row, &widths)).collect();
        let is_wrapped = rows.iter().any(|row| row.len() > 1);
        let rule = Vec::from_iter(widths.iter().map(|&width| "─".repeat(width))).join(GAP);
        let mut lines = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            match index {
                1 => lines.push(Line::new(Span::styled(rule.clone(), theme.border))),
                2.. if is_wrapped => lines.push(Line::default()),
                _ => {}
            }
            lines.extend(row);
        }
        lines
    }

    /// The widest columns give way first.
    fn widths(&self, width: usize) -> Option<Vec<usize>> {
        let natural = (0..self.alignments.len()).map(|column| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(cell_width).fold(1, usize::max)
        });
        let natural: Vec<_> = natural.collect();
        let room = width.checked_sub(GAP.len() * natural.len().saturating_sub(1))?;
        let capped = |cap: usize| natural.iter().map(move |&width| width.min(cap));
        let cap = (NARROWEST..=room).rfind(|&cap| capped(cap).sum::<usize>() <= room)?;
        Some(capped(cap).collect())
    }

    fn row(&self, cells: &[Row], widths: &[usize]) -> Vec<Line> {
        let wrapped = iter::zip(cells, widths).map(|(cell, &width)| line::words(cell, width));
        let wrapped: Vec<_> = wrapped.collect();
        let height = wrapped.iter().map(Vec::len).max().unwrap_or_default();
        let line = |index: usize| {
            let mut row = Row::default();
            for ((cell, width), alignment) in wrapped.iter().zip(widths).zip(&self.alignments) {
                let text = cell
                    .get(index)
                    .map(|line| line.body.clone())
                    .unwrap_or_default();
                let spare = width.saturating_sub(cell_width(&text));
                let before = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                row.push_span(" ".repeat(before));
                row.extend(text);
                row.push_span(" ".repeat(spare - before) + GAP);
            }
            row.spans.pop();
            Line::new(row)
        };
        (0..height).map(line).collect()
    }

    fn records(&self, width: usize, theme: &Theme) -> Vec<Line> {
        let (head, rows) = match self.rows.split_first() {
            Some((head, [])) => {
                return head
                    .iter()
                    .flat_map(|name| line::words(name, width))
                    .collect();
            }
            Some(table) => table,
            None => return Vec::new(),
        };
        let records = rows.iter().map(|row| {
            let fields = iter::zip(head, row).flat_map(|(name, value)| {
                let mut field = name.clone();
                field.push_span(Span::styled(": ", theme.muted));
                field.extend(value.clone());
                line::words(&field, width)
            });
            Vec::from_iter(fields)
        });
        Vec::from_iter(records).join(&Line::default())
    }
}

fn cell_width(cell: &Row) -> usize {
    wrap::width(&cell.to_string())
}
