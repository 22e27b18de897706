//! Finds the bodies of private keys.
//!
//! It goes line by line, since a tool may put a number, a path or a diff's sign before each, and
//! may show only one end of the key.

use std::ops::Range;

use bstr::ByteSlice;

const LABEL: &str = "PRIVATE KEY";
/// Base64 this long is a part of the key wherever it stands in a line.
const LONG_RUN: usize = 40;
/// This is enough where it has the line to itself.
const SHORT_RUN: usize = 16;
/// How many lines of headers or checksums may part a body from its marker.
const MAX_GAP: usize = 4;
/// More than any key has.
const MAX_KEY_BYTES: usize = 32_000;

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !text.contains_str(LABEL) {
        return found;
    }
    let lines = lines(text);
    for (index, line) in lines.iter().enumerate() {
        let (begins, ends) = (line.has_marker("-BEGIN "), line.has_marker("-END "));
        if begins || ends {
            found.extend(line.runs().filter(|run| run.len() >= LONG_RUN));
        }
        if begins && !ends {
            found.extend(body(lines[index + 1..].iter()).1);
        }
        if ends && !begins {
            let (gap, body) = body(lines[..index].iter().rev());
            // The last line of a body can be of any length.
            let last = lines[index - gap..index].iter().filter_map(Line::lone_run);
            found.extend(last.filter(|_| !body.is_empty()));
            found.extend(body);
        }
    }
    found
}

/// How much of a text that is still coming can be masked by itself: whole lines, and whole keys.
pub(crate) fn settled_length(text: &[u8]) -> usize {
    let line_start = |at: usize| text[..at].rfind_byte(b'\n').map_or(0, |feed| feed + 1);
    let whole = line_start(text.len());
    let recent = whole.saturating_sub(MAX_KEY_BYTES);
    match text[recent..whole].rfind("-BEGIN ").map(|at| recent + at) {
        Some(at) if !text[at..whole].contains_str("-END ") => line_start(at),
        _ => whole,
    }
}

/// The number of lines before the body, and its parts.
fn body<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> (usize, Vec<Range<usize>>) {
    let (mut gap, mut parts) = (0, Vec::new());
    for line in lines.take_while(|line| !line.text.contains_str(LABEL)) {
        let before = parts.len();
        parts.extend(line.runs().filter(|run| run.len() >= LONG_RUN));
        parts.extend(line.lone_run().filter(|run| run.len() >= SHORT_RUN));
        if parts.len() == before {
            if before > 0 || gap == MAX_GAP {
                break;
            }
            gap += 1;
        }
    }
    (gap, parts)
}

struct Line<'a> {
    start: usize,
    text: &'a [u8],
}

/// In a string of JSON or code, the two characters `\n` end a line too.
fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for whole in text.split_str("\n") {
        for text in whole.split_str("\\n") {
            if text.iter().any(u8::is_ascii_alphanumeric) {
                lines.push(Line { start, text });
            }
            start += text.len() + 2;
        }
        start -= 1;
    }
    lines
}

impl Line<'_> {
    fn has_marker(&self, word: &str) -> bool {
        self.text.contains_str(word) && self.text.contains_str(LABEL)
    }

    /// Of base64. None starts with `+`, which may be a diff's.
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        let mut next = self.start;
        let runs = self.text.split(move |byte| !is_base64(byte));
        runs.filter_map(move |run| {
            let end = next + run.len();
            next = end + 1;
            let signs = run.iter().take_while(|&&byte| byte == b'+').count();
            (signs < run.len()).then(|| end - run.len() + signs..end)
        })
    }

    /// The run that is all of the line, but for quotes and for what a tool puts before it.
    fn lone_run(&self) -> Option<Range<usize>> {
        let text = self.text.trim_end();
        let line = Line {
            start: self.start,
            text: text.strip_suffix(b"\\r").unwrap_or(text),
        };
        let run = line.runs().last()?;
        let before = &line.text[..run.start - self.start];
        let after = &line.text[run.end - self.start..];
        let before = before.trim_end_with(|it| " \t\"'+-".contains(it));
        let is_prefix = before
            .last()
            .is_none_or(|it| it.is_ascii_digit() || *it == b':');
        (is_prefix && after.iter().all(|byte| b"\"',+ \\".contains(byte))).then_some(run)
    }
}
