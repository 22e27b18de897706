//! Lays out a unified diff with line numbers and colours.

use ratatui::text::Span;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

/// The rows of `diff`, made as they are asked for. It must be fit to show already.
pub(crate) fn rows(diff: &str, width: usize, theme: &Theme) -> impl Iterator<Item = Row> {
    let highest = numbered(diff).filter_map(|(number, _)| number).max();
    let digits = highest.unwrap_or_default().to_string().len();
    let room = width.saturating_sub(digits + 3);
    numbered(diff).flat_map(move |(number, line)| {
        let (sign, style) = match line.as_bytes().first() {
            Some(b'+') => ("+ ", theme.added),
            Some(b'-') => ("- ", theme.removed),
            Some(b' ') => ("  ", theme.text),
            _ => ("  ", theme.muted),
        };
        let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
        let mut number = number.map(|number| number.to_string());
        wrap::code(text, room).into_iter().map(move |text| {
            let number = number.take().unwrap_or_default();
            Row::from(vec![
                Span::styled(format!("{number:>digits$} "), theme.muted),
                Span::styled(sign, style),
                Span::styled(text, style),
            ])
        })
    })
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
}
