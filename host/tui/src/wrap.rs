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

/// A tab at its widest. One that is left in a line always takes this much.
pub(crate) const TAB: &str = "    ";

/// One line of the screen, which fits its width.
pub(crate) type Row = Line<'static>;

pub(crate) fn width(text: &str) -> usize {
    match is_plain(text.as_bytes()) {
        true => text.len(),
        false => text.graphemes(true).map(cells).sum(),
    }
}

/// Whether each byte takes one cell. Most text is so, and finding graphemes is slow.
fn is_plain(bytes: &[u8]) -> bool {
    bytes.is_ascii() && !bytes.contains(&b'\t')
}

fn cells(grapheme: &str) -> usize {
    match grapheme {
        "\t" => TAB.len(),
        _ => grapheme.cell_width().into(),
    }
}

/// Breaks prose between words. A line's later rows keep its indent.
pub(crate) fn prose(text: &str, limit: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.split('\n').map(without_tabs) {
        let row = |(indent, bytes)| " ".repeat(indent) + &line[bytes];
        rows.extend(word_breaks(&line, limit).into_iter().map(row));
    }
    rows
}

/// The indent and the bytes of each row of one line of prose.
pub(crate) fn word_breaks(line: &str, limit: usize) -> Vec<(usize, Range<usize>)> {
    let hanging = hanging_indent(line).min(limit / 2);
    let line = line.trim_end();
    let (mut rows, mut start, mut indent) = (Vec::new(), 0, 0);
    while rows.is_empty() || start < line.len() {
        let rest = &line[start..];
        let (row, after) = rest.split_at(word_end(rest, limit - indent));
        rows.push((indent, start..start + row.trim_end().len()));
        (start, indent) = (line.len() - after.trim_start().len(), hanging);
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
pub(crate) fn row_end(text: &str, limit: usize) -> usize {
    if is_plain(&text.as_bytes()[..text.len().min(limit.saturating_add(2))]) {
        return text.len().min(limit.max(1));
    }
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
    let rows = edge_breaks(&line, limit).into_iter();
    rows.map(|bytes| line[bytes].to_owned()).collect()
}

/// The bytes of each row of one line of code.
pub(crate) fn edge_breaks(line: &str, limit: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    while rows.is_empty() || start < line.len() {
        let end = start + row_end(&line[start..], limit);
        rows.push(start..end);
        start = end;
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
pub(crate) fn slice(row: &Row, bytes: Range<usize>) -> Row {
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

pub(crate) fn without_tabs(line: &str) -> Cow<'_, str> {
    if !line.contains('\t') {
        return line.into();
    }
    let mut columns = line.split('\t');
    let last = columns.next_back().unwrap_or_default();
    let padded = columns.map(|text| text.to_owned() + &TAB[width(text) % TAB.len()..]);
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
