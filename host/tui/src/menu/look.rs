//! How a list above the prompt looks.

pub(crate) use nucleo_matcher::pattern::AtomKind as Matching;
use nucleo_matcher::{
    Config, Matcher, Utf32String,
    pattern::{CaseMatching, Normalization, Pattern},
};
use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Style,
    text::Span,
    widgets::{Block, Borders, Widget},
};
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const MAX_ITEMS: usize = 8;

/// Of a list with its rule.
pub(crate) fn height(items: usize, most: u16) -> u16 {
    match (items.min(MAX_ITEMS) as u16).min(most.saturating_sub(1)) {
        0 => 0,
        rows => rows + 1,
    }
}

/// Returns what it leaves of `area`.
pub(crate) fn draw_rule(
    title: &str,
    keys: &str,
    area: Rect,
    buffer: &mut Buffer,
    theme: &Theme,
) -> Rect {
    let mut rule = Block::new()
        .borders(Borders::TOP)
        .border_style(theme.border);
    if title.len() + wrap::width(keys) + 2 < area.width.into() {
        rule = rule.title(Row::styled(format!(" {keys}"), theme.muted).right_aligned());
    }
    if !title.is_empty() {
        rule = rule.title(Row::styled(format!("{title} "), theme.strong.not_dim()));
    }
    let inner = rule.inner(area);
    rule.render(area, buffer);
    inner
}

pub(super) fn mark(is_selected: bool, theme: &Theme) -> (&'static str, Style) {
    match is_selected {
        true => ("› ", theme.selected),
        false => ("  ", theme.text),
    }
}

/// An item in which the letters that `query` matches stand out.
pub(crate) fn matched_row(
    text: &str,
    query: &str,
    matching: Matching,
    is_selected: bool,
    width: usize,
    theme: &Theme,
) -> Row {
    let text = wrap::clip(text, width.saturating_sub(3));
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, matching);
    let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
    let (letters, mut matched) = (Utf32String::from(text.as_str()), Vec::new());
    for word in &pattern.atoms {
        word.indices(letters.slice(..), &mut matcher, &mut matched);
    }
    let (mark, plain) = mark(is_selected, theme);
    let bright = match is_selected {
        true => plain.underlined(),
        false => theme.accent.bold(),
    };
    let mut row = Row::from(Span::styled(mark, plain));
    row.extend((0..).zip(text.graphemes(true)).map(|(index, letter)| {
        let style = if matched.contains(&index) {
            bright
        } else {
            plain
        };
        Span::styled(letter.to_owned(), style)
    }));
    row.push_span(Span::styled(" ", plain));
    row
}

/// A path that is too long loses its start, since the name at its end says most.
pub(super) fn end_of(path: &str, limit: usize) -> String {
    if wrap::width(path) <= limit {
        return path.to_owned();
    }
    let mut starts = path.grapheme_indices(true).map(|(start, _)| start);
    let start = starts.find(|&start| wrap::width(&path[start..]) < limit);
    format!("…{}", &path[start.unwrap_or(path.len())..])
}
