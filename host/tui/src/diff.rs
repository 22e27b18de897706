//! Lays out a unified diff with line numbers, colours and the words that changed.

use std::iter;

use ratatui::{style::Style, text::Span};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

/// A larger change is a rewrite, in which single words mean little and are slow to compare.
const MOST_COMPARED_BYTES: usize = 4096;

/// One row of a diff.
pub(crate) struct Piece {
    /// The line's number and sign.
    pub(crate) margin: Vec<Span<'static>>,
    pub(crate) text: Row,
    /// Whether it is the rest of the row above.
    pub(crate) continues: bool,
}

/// The rows of `diff`, made as they are asked for. It must be fit to show already.
pub(crate) fn rows(diff: &str, width: usize, theme: &Theme) -> impl Iterator<Item = Row> {
    pieces(diff, width, theme).map(|piece| piece.margin.into_iter().chain(piece.text).collect())
}

/// As [`rows`], with the text apart from the margin.
pub(crate) fn pieces(diff: &str, width: usize, theme: &Theme) -> impl Iterator<Item = Piece> {
    let highest = numbered(diff).filter_map(|(number, _)| number).max();
    let digits = highest.unwrap_or_default().to_string().len();
    let room = width.saturating_sub(digits + 3);
    iter::zip(numbered(diff), marked(diff, theme)).flat_map(move |((mut number, line), text)| {
        let (sign, style) = sign(line, theme);
        let breaks = wrap::edge_breaks(&text.to_string(), room);
        breaks.into_iter().map(move |bytes| {
            let number = number.take().map(|number| number.to_string());
            let number = format!("{:>digits$} ", number.unwrap_or_default());
            let continues = bytes.start > 0;
            let mut text = wrap::slice(&text, bytes);
            if style.bg.is_some() {
                let rest = room.saturating_sub(wrap::width(&text.to_string()));
                text.push_span(Span::styled(" ".repeat(rest), style));
            }
            Piece {
                margin: vec![Span::styled(number, theme.muted), Span::styled(sign, style)],
                text,
                continues,
            }
        })
    })
}

/// How many lines it adds, and how many it removes.
pub(crate) fn size(diff: &str) -> (usize, usize) {
    let count = |sign| diff.lines().filter(|line| line.starts_with(sign)).count();
    (count('+'), count('-'))
}

fn sign(line: &str, theme: &Theme) -> (&'static str, Style) {
    match line.as_bytes().first() {
        Some(b'+') => ("+ ", theme.added),
        Some(b'-') => ("- ", theme.removed),
        Some(b' ') => ("  ", theme.text),
        _ => ("  ", theme.muted),
    }
}

fn unsigned(line: &str) -> String {
    wrap::without_tabs(line.strip_prefix(['+', '-', ' ']).unwrap_or(line)).into_owned()
}

/// The styled text of each line.
fn marked(diff: &str, theme: &Theme) -> impl Iterator<Item = Row> {
    let mut lines = numbered(diff).map(|(_, line)| line).peekable();
    let runs = iter::from_fn(move || {
        let mut run = |sign| -> Vec<_> {
            iter::from_fn(|| lines.next_if(|line| line.starts_with(sign))).collect()
        };
        match (run('-'), run('+')) {
            (old, new) if old.is_empty() && new.is_empty() => Some((vec![lines.next()?], new)),
            change => Some(change),
        }
    });
    runs.flat_map(move |(old, new)| {
        let compared = compare(&old, &new, theme);
        let whole = old.into_iter().chain(new);
        let whole = whole.map(move |line| Span::styled(unsigned(line), sign(line, theme).1).into());
        let whole = compared.is_none().then_some(whole);
        compared
            .into_iter()
            .flatten()
            .chain(whole.into_iter().flatten())
    })
}

/// The old lines and then the new, with the words that differ marked, if they are alike.
fn compare(old: &[&str], new: &[&str], theme: &Theme) -> Option<Vec<Row>> {
    let bytes: usize = old.iter().chain(new).map(|line| line.len()).sum();
    if old.is_empty() || new.is_empty() || bytes > MOST_COMPARED_BYTES {
        return None;
    }
    let texts = [old, new].map(|lines| String::from_iter(lines.iter().map(|l| unsigned(l) + "\n")));
    let [old, new] = texts.each_ref().map(|text| words(text));
    let (mut old_changed, mut new_changed) = (vec![true; old.len()], vec![true; new.len()]);
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if step.tag() == DiffTag::Equal {
            old_changed[step.old_range()].fill(false);
            new_changed[step.new_range()].fill(false);
        }
    }
    let mut rows = emphasised(&old, &old_changed, theme.removed, theme.removed_words);
    rows.extend(emphasised(
        &new,
        &new_changed,
        theme.added,
        theme.added_words,
    ));
    Some(rows)
}

/// Names, and each mark between them. Unicode's rules would keep `a.b` as one word.
fn words(text: &str) -> Vec<&str> {
    let words = text.split_word_bounds();
    let parts = words.flat_map(|word| word.split_inclusive(['.', ':', ',']));
    let parts = parts.flat_map(|part| {
        let name = part.trim_end_matches(['.', ':', ',']);
        [name, &part[name.len()..]]
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// A line that is mostly different has no words marked, since they would be nearly all of it.
fn emphasised(words: &[&str], changed: &[bool], style: Style, emphasis: Style) -> Vec<Row> {
    let words: Vec<_> = iter::zip(words, changed).collect();
    let lines = words.split_inclusive(|(word, _)| **word == "\n");
    let row = |line: &[(&&str, &bool)]| {
        let line = &line[..line.len() - 1];
        let bytes = |wanted: bool| -> usize {
            let words = line.iter().filter(|(_, changed)| **changed == wanted);
            words.map(|(word, _)| word.trim().len()).sum()
        };
        let is_alike = bytes(false) * 2 >= bytes(true);
        let spans = line.iter().enumerate().map(|(index, &(word, &changed))| {
            let is_changed = |index| line.get(index).is_some_and(|&(_, &changed)| changed);
            let is_between =
                *word == " " && is_changed(index.wrapping_sub(1)) && is_changed(index + 1);
            let is_marked = is_alike && (changed || is_between);
            Span::styled((*word).to_owned(), if is_marked { emphasis } else { style })
        });
        spans.collect()
    };
    lines.map(row).collect()
}

/// Each line with its number: in the old file if it was removed, and otherwise in the new.
fn numbered(diff: &str) -> impl Iterator<Item = (Option<u64>, &str)> {
    let (mut old, mut new) = (1, 1);
    diff.lines().enumerate().filter_map(move |(index, line)| {
        if let Some(starts) = hunk_starts(line) {
            (old, new) = starts;
            return (index > 0).then_some((None, "⋮"));
        }
        let number = match line.as_bytes().first() {
            Some(b'-') => Some(advance(&mut old)),
            Some(b'+') => Some(advance(&mut new)),
            Some(b' ') | None => {
                advance(&mut old);
                Some(advance(&mut new))
            }
            Some(_) => None,
        };
        Some((number, line))
    })
}

fn advance(counter: &mut u64) -> u64 {
    std::mem::replace(counter, counter.saturating_add(1))
}

/// Reads `@@ -3,2 +4,5 @@` as `(3, 4)`.
fn hunk_starts(line: &str) -> Option<(u64, u64)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    Some((start(old)?, start(new)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_through_every_hunk() {
        let diff = "@@ -1,2 +1,3 @@\n a\n--- b\n+0123456789\n+d\n@@ -9 +10 @@\n-e\n+f\n\\ End\n";
        let theme = Theme::terminal();
        let rows: Vec<_> = rows(diff, 12, &theme).map(|row| row.to_string()).collect();
        let expected = [
            " 1   a",
            " 2 - -- b",
            " 2 + 0123456",
            "   + 789",
            " 3 + d",
            "     ⋮",
            " 9 - e",
            "10 + f",
            "     \\ End",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn the_words_that_changed_are_marked_unless_most_did() {
        let theme = Theme::terminal();
        for (diff, expected) in [
            ("-let a = self.old(1);\n+let a = self.new(1);\n", "oldnew"),
            (
                "-it is a big red box here\n+it is a tiny blue box here\n",
                "big redtiny blue",
            ),
            ("-one thing\n+quite another\n", ""),
            ("-call(a)\n+call(a, b)\n+wholly new\n", ", b"),
            ("+only added\n", ""),
        ] {
            let spans = rows(diff, 80, &theme).flatten();
            let marks = [theme.added_words, theme.removed_words];
            let marked = spans.filter(|span| marks.contains(&span.style));
            assert_eq!(String::from_iter(marked.map(|span| span.content)), expected);
        }
    }
}
