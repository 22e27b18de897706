//! Shows the part of a file that is most like text which is not in it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use bstr::ByteSlice;

const MAX_SHOWN_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 400;
/// It bounds the time spent on a huge file.
const MAX_COMPARED_LINES: usize = 20_000;
const MIN_LIKENESS: f64 = 0.4;

pub(super) fn explain(plain: &[u8], old: &[u8]) -> String {
    let advice = match by_equal_lines(plain, old).or_else(|| by_likeness(plain, old)) {
        Some(first) => show(plain, first, old),
        None => "Nothing in the file is like it. Read the file again.".to_owned(),
    };
    let encoding = if old.contains_str("\u{fffd}") && !plain.is_utf8() {
        "The file is not UTF-8, so leave \u{fffd} out of old_text. "
    } else {
        ""
    };
    format!("old_text does not occur in it. {encoding}{advice}")
}

/// As many lines as `old` has, from the one at index `first`.
pub(super) fn show(plain: &[u8], first: usize, old: &[u8]) -> String {
    let lines = plain.lines().zip(1..).skip(first);
    let lines = lines.take(old.lines().count().min(MAX_SHOWN_LINES));
    let lines = lines.map(|(line, number): (_, usize)| format!("\n{number}\t{}", start_of(line)));
    format!(
        "Copy it exactly, without the line numbers. The closest text is:{}",
        String::from_iter(lines)
    )
}

/// Each line that the two share votes, by its length, for where `old` starts.
fn by_equal_lines(plain: &[u8], old: &[u8]) -> Option<usize> {
    let wanted = old.lines().map(<[u8]>::trim_ascii).zip(0..);
    let wanted: HashMap<_, usize> = wanted.filter(|(line, _)| line.len() > 3).collect();
    let mut votes = BTreeMap::<usize, usize>::new();
    for (index, line) in plain.lines().map(<[u8]>::trim_ascii).enumerate() {
        if let Some(&offset) = wanted.get(line) {
            *votes.entry(index.saturating_sub(offset)).or_default() += line.len();
        }
    }
    let best = votes.into_iter().min_by_key(|&(_, votes)| Reverse(votes));
    best.map(|(first, _)| first)
}

/// Looks for the line most like the longest of `old`.
fn by_likeness(plain: &[u8], old: &[u8]) -> Option<usize> {
    let (offset, longest) = old.lines().enumerate().max_by_key(|(_, line)| line.len())?;
    let longest = start_of(longest);
    let lines = plain.lines().take(MAX_COMPARED_LINES);
    let scores = lines.map(|line| strsim::sorensen_dice(&start_of(line), &longest));
    let (index, score) = scores.enumerate().min_by(|a, b| b.1.total_cmp(&a.1))?;
    (score >= MIN_LIKENESS).then(|| index.saturating_sub(offset))
}

fn start_of(line: &[u8]) -> String {
    match line.get(..MAX_LINE_BYTES) {
        Some(start) => format!("{} […]", start.to_str_lossy()),
        None => line.to_str_lossy().into_owned(),
    }
}
