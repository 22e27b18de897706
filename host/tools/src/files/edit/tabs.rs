//! Finds text that was quoted with spaces where the file has tabs, or the other way round.
//!
//! One width must explain every line, so text at another depth of indentation does not match.

use std::{collections::HashMap, ops::Range};

use bstr::ByteSlice;

const WIDTHS: [usize; 4] = [4, 2, 8, 3];

pub(super) struct Found {
    pub(super) range: Range<usize>,
    /// The spaces that a tab stands for.
    spaces: Vec<u8>,
}

/// The matches at any width, in order.
pub(super) fn find(plain: &[u8], old: &[u8]) -> Vec<Found> {
    if !plain.contains(&b'\t') && !old.contains(&b'\t') {
        return Vec::new();
    }
    let at_each_width = WIDTHS.iter().flat_map(|&width| find_at(width, plain, old));
    let mut found: Vec<_> = at_each_width.collect();
    found.sort_by_key(|found| found.range.start);
    found.dedup_by_key(|found| found.range.start);
    found
}

fn find_at(width: usize, plain: &[u8], old: &[u8]) -> Vec<Found> {
    let spaces = vec![b' '; width];
    let (wide, old) = (plain.replace("\t", &spaces), old.replace("\t", &spaces));
    let tabs = plain.find_iter("\t").enumerate();
    let tabs: Vec<_> = tabs
        .map(|(earlier, at)| at + earlier * (width - 1))
        .collect();
    // There is no such place in the middle of a tab.
    let place = |at: usize| {
        let earlier = &tabs[..tabs.partition_point(|&tab| tab < at)];
        let between = earlier.last().is_none_or(|tab| tab + width <= at);
        between.then(|| at - earlier.len() * (width - 1))
    };
    let whole_indent = |&start: &usize| !old.starts_with(b" ") || starts_line(&wide, start);
    let found = wide
        .find_iter(&old)
        .filter(whole_indent)
        .filter_map(|start| {
            Some(Found {
                range: place(start)?..place(start + old.len())?,
                spaces: spaces.clone(),
            })
        });
    found.collect()
}

impl Found {
    /// `new`, spaced as the text that it replaces is.
    pub(super) fn restyle(&self, plain: &[u8], new: &[u8]) -> Vec<u8> {
        let matched = &plain[self.range.clone()];
        let widen = |text: &[u8]| text.replace("\t", &self.spaces);
        // From the end, so that the first of two like lines wins.
        let old_lines: HashMap<_, _> = matched
            .rsplit_str("\n")
            .map(|line| (widen(line), line))
            .collect();
        let tabs_indent = matched
            .lines()
            .any(|line| split_indent(line).0.contains(&b'\t'));
        let tabs_inside = matched
            .lines()
            .any(|line| split_indent(line).1.contains(&b'\t'));
        let lines = new.split_str("\n").map(|line| {
            let wide = widen(line);
            if let Some(unchanged) = old_lines.get(&wide) {
                return unchanged.to_vec();
            }
            let (indent, rest) = split_indent(line);
            let mut line = widen(indent);
            if tabs_indent {
                line = line.replace(&self.spaces, "\t");
            }
            if tabs_inside {
                line.extend(rest.replace(&self.spaces, "\t"));
            } else {
                line.extend(rest);
            }
            line
        });
        bstr::join("\n", lines)
    }
}

fn starts_line(text: &[u8], at: usize) -> bool {
    at == 0 || text[at - 1] == b'\n'
}

fn split_indent(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(line.find_not_byteset(" \t").unwrap_or(line.len()))
}
