//! Fits text to a width in terminal cells. Its only control characters are line breaks and tabs.

use std::{borrow::Cow, iter, mem, ops::Range};

use agent_protocol::text::spelled_out;
use ratatui::{
    buffer::{Buffer, CellWidth},
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use unicode_segmentation::UnicodeSegmentation;

const TAB_STOP: usize = 4;

/// One line of the screen, which fits its width.
pub(crate) type Row = Line<'static>;

pub(crate) fn width(text: &str) -> usize {
    text.graphemes(true).map(cells).sum()
}

fn cells(grapheme: &str) -> usize {
    grapheme.cell_width().into()
}

/// Breaks prose between words. A line's later rows keep its indent.
pub(crate) fn prose(text: &str, limit: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.split('\n').map(without_tabs) {
        let indent = " ".repeat(hanging_indent(&line).min(limit / 2));
        let mut rest = line.trim_end();
        let mut lead = "";
        loop {
            let end = word_end(rest, limit - lead.len());
            rows.push(format!("{lead}{}", rest[..end].trim_end()));
            rest = rest[end..].trim_start();
            lead = &indent;
            if rest.is_empty() {
                break;
            }
        }
    }
    rows
}

/// Leading spaces, and the bullet or number of a list's item.
fn hanging_indent(line: &str) -> usize {
    let text = line.trim_start_matches(' ');
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = ["- ", "* ", ". "]
        .iter()
        .find_map(|mark| unnumbered.strip_prefix(mark));
    line.len() - item.unwrap_or(text).len()
}

/// Where the first row ends: at a space, unless that would leave most of the row empty.
fn word_end(text: &str, limit: usize) -> usize {
    let end = row_end(text, limit);
    if end == text.len() || text[end..].starts_with(' ') {
        return end;
    }
    let space = text[..end].rfind(' ');
    let space = space.filter(|&space| space > end / 3);
    space.unwrap_or(end)
}

/// Where the first row ends. It has at least one grapheme, so that wrapping always ends.
fn row_end(text: &str, limit: usize) -> usize {
    let mut used = 0;
    let beyond = text.grapheme_indices(true).find(|&(start, grapheme)| {
        used += cells(grapheme);
        used > limit && start > 0
    });
    beyond.map_or(text.len(), |(start, _)| start)
}

/// Breaks one line of code at the edge, and drops nothing.
pub(crate) fn code(line: &str, limit: usize) -> Vec<String> {
    let line = without_tabs(line);
    let mut rows = Vec::new();
    let mut rest = &*line;
    while rows.is_empty() || !rest.is_empty() {
        let (row, after) = rest.split_at(row_end(rest, limit));
        rows.push(row.to_owned());
        rest = after;
    }
    rows
}

/// One line, cut short with an ellipsis.
pub(crate) fn clip(line: &str, limit: usize) -> String {
    let line = without_tabs(line);
    if row_end(&line, limit) == line.len() {
        return line.into_owned();
    }
    format!("{}…", &line[..row_end(&line, limit.saturating_sub(1))])
}

/// A row of spans with no tabs, cut short with an ellipsis.
pub(crate) fn clip_row(row: Row, limit: usize) -> Row {
    let text = row.to_string();
    if row_end(&text, limit) == text.len() {
        return row;
    }
    let mut kept = slice(&row, 0..row_end(&text, limit.saturating_sub(1)));
    let style = kept.spans.last().map(|span| span.style);
    kept.push_span(Span::styled("…", style.unwrap_or_default()));
    kept
}

/// Breaks a row of spans with no tabs between words, into `most` rows at most.
pub(crate) fn styled(row: &Row, limit: usize, most: usize) -> Vec<Row> {
    let whole = row.to_string();
    let text = whole.trim_end();
    // A mark of one character, such as a box to tick, hangs like a bullet.
    let mark = text
        .split_once(' ')
        .filter(|(mark, _)| width(mark) == 1 && !mark.is_ascii());
    let indent = mark.map_or(hanging_indent(text), |_| 2).min(limit / 2);
    let (mut rows, mut start, mut lead) = (Vec::new(), 0, 0);
    while rows.is_empty() || start < text.len() {
        let end = match rows.len() + 1 < most {
            true => start + word_end(&text[start..], limit - lead),
            false => text.len(),
        };
        let mut piece = slice(row, start..end);
        piece.spans.insert(0, " ".repeat(lead).into());
        rows.push(clip_row(piece, limit));
        (start, lead) = (text.len() - text[end..].trim_start().len(), indent);
    }
    rows
}

/// `bytes` counts through the text of all the spans.
fn slice(row: &Row, bytes: Range<usize>) -> Row {
    let mut offset = 0;
    let parts = row.iter().filter_map(|span| {
        let within = |byte: usize| byte.saturating_sub(offset).min(span.content.len());
        let part = &span.content[within(bytes.start)..within(bytes.end)];
        offset += span.content.len();
        (!part.is_empty()).then(|| Span::styled(part.to_owned(), span.style))
    });
    parts.collect()
}

/// A name from outside, such as a tool's or a folder's, as one line that hides nothing.
pub(crate) fn label(name: &str) -> String {
    spelled_out(name).replace('\n', r"\n").replace('\t', r"\t")
}

fn without_tabs(line: &str) -> Cow<'_, str> {
    if !line.contains('\t') {
        return line.into();
    }
    let mut columns = line.split('\t');
    let last = columns.next_back().unwrap_or_default();
    let padded =
        columns.map(|text| text.to_owned() + &" ".repeat(TAB_STOP - width(text) % TAB_STOP));
    (padded.collect::<String>() + last).into()
}

/// Puts `mark` before the first text, and as much space before the others.
pub(crate) fn hang(mut mark: Span<'static>, texts: Vec<String>, style: Style) -> Vec<Row> {
    let space = Span::raw(" ".repeat(width(&mark.content)));
    let marks = iter::repeat_with(|| mem::replace(&mut mark, space.clone()));
    iter::zip(marks, texts)
        .map(|(mark, text)| Row::from(vec![mark, Span::styled(text, style)]))
        .collect()
}

/// Draws as many rows as `area` holds.
pub(crate) fn paint<'a>(rows: impl IntoIterator<Item = &'a Row>, area: Rect, buffer: &mut Buffer) {
    for (place, row) in iter::zip(area.rows(), rows) {
        buffer.set_line(place.x, place.y, row, place.width);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_breaks_between_words_and_counts_cells() {
        let cases: [(&str, &[&str]); 7] = [
            ("one two three four", &["one two", "three four"]),
            ("a\n\nb", &["a", "", "b"]),
            ("- one two three", &["- one two", "  three"]),
            ("abcdefghijklm", &["abcdefghij", "klm"]),
            ("a日本語のテキスト", &["a日本語の", "テキスト"]),
            ("123456789👩‍💻x", &["123456789", "👩‍💻x"]),
            ("a\tb", &["a   b"]),
        ];
        for (text, rows) in cases {
            assert_eq!(prose(text, 10), rows, "{text:?}");
        }
    }

    #[test]
    fn code_loses_nothing_at_any_width() {
        let line = "  rm  -r 日本語 e\u{301} ";
        for limit in 0..20 {
            assert_eq!(code(line, limit).concat(), line);
        }
    }

    #[test]
    fn spans_keep_their_styles_across_breaks() {
        let bold = |text| Span::styled(text, Style::new().bold());
        let row = Row::from(vec!["○ one ".into(), bold("two 日本語 four five six")]);
        let rows = styled(&row, 10, 3);
        let texts: Vec<_> = rows.iter().map(Row::to_string).collect();
        assert_eq!(texts, ["○ one two", "  日本語", "  four fi…"]);
        assert_eq!(rows[0].spans[1..], ["○ one ".into(), bold("two")]);
        assert_eq!(rows[1].spans[1..], [bold("日本語")]);
    }

    #[test]
    fn a_clipped_line_says_so() {
        assert_eq!(clip("日本語", 6), "日本語");
        assert_eq!(clip("日本語です", 6), "日本…");
    }
}
