//! A file as the model sees it, with no byte order mark and no CRLF, and the way back to its bytes.

use std::{cell::OnceCell, ops::Range};

use bstr::ByteSlice;

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Text<'a> {
    raw: &'a [u8],
    plain: Vec<u8>,
    bom: &'static [u8],
    /// Where `plain` has a line feed that follows a carriage return in `raw`.
    returns: Vec<usize>,
    /// Where `plain` has any line feed. A search for each of many edits in one line is too slow.
    feeds: OnceCell<Vec<usize>>,
}

/// New text for a range of the plain text.
pub(super) struct Replacement<'a> {
    pub(super) range: Range<usize>,
    pub(super) new: &'a [u8],
}

impl<'a> Text<'a> {
    pub(super) fn new(raw: &'a [u8]) -> Self {
        let bom = if raw.starts_with(BOM) { BOM } else { &[] };
        let body = &raw[bom.len()..];
        let returns = body.find_iter("\r\n").enumerate();
        Self {
            raw,
            plain: body.replace("\r\n", "\n"),
            bom,
            returns: returns.map(|(dropped, at)| at - dropped).collect(),
            feeds: OnceCell::new(),
        }
    }

    pub(super) fn plain(&self) -> &[u8] {
        &self.plain
    }

    /// Text from the model, in the terms of [`Self::plain`].
    pub(super) fn comparable(&self, text: &str) -> Vec<u8> {
        let text = text.as_bytes();
        text.strip_prefix(self.bom)
            .unwrap_or(text)
            .replace("\r\n", "\n")
    }

    /// Whole new content, with this file's mark and its usual line ending.
    pub(super) fn restyle(&self, content: &str) -> Vec<u8> {
        let body = content.as_bytes();
        let body = body.strip_prefix(self.bom).unwrap_or(body);
        if self.adds_returns(content) {
            return [self.bom, &body.replace("\n", "\r\n")].concat();
        }
        [self.bom, body].concat()
    }

    /// Whether [`Self::restyle`] turns the line feeds of `content` into CRLF.
    pub(super) fn adds_returns(&self, content: &str) -> bool {
        self.mostly_crlf() && content.contains('\n') && !content.contains("\r\n")
    }

    /// The file's bytes after these replacements, which are in order and do not overlap.
    pub(super) fn replace(&self, replacements: &[Replacement]) -> Vec<u8> {
        let mut after = Vec::with_capacity(self.raw.len());
        let mut copied = 0;
        for replacement in replacements {
            let Replacement { range, new } = self.narrow(replacement);
            after.extend(&self.raw[copied..self.raw_offset(range.start)]);
            copied = self.raw_offset(range.end);
            self.push_lines(new, range, &mut after);
        }
        after.extend(&self.raw[copied..]);
        after
    }

    /// Leaves out what stays the same at either end, so that those lines keep their endings.
    fn narrow<'n>(&self, Replacement { range, new }: &Replacement<'n>) -> Replacement<'n> {
        let old = &self.plain[range.clone()];
        let same = |(a, b): &(&u8, &u8)| a == b;
        let head = old.iter().zip(*new).take_while(same).count();
        let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = ends.take_while(same).count();
        Replacement {
            range: range.start + head..range.end - tail,
            new: &new[head..new.len() - tail],
        }
    }

    /// Each new line ends as the line that it replaces did, or else as the one before it.
    fn push_lines(&self, new: &[u8], replaced: Range<usize>, after: &mut Vec<u8>) {
        let mut lines = new.split_str("\n");
        after.extend(lines.next().unwrap_or_default());
        let mut feeds = self.plain[replaced.clone()].find_iter("\n");
        let mut last_feed = None;
        for line in lines {
            let feed = feeds.next().map(|at| replaced.start + at);
            last_feed = feed
                .or(last_feed)
                .or_else(|| self.feed_near(replaced.start));
            let crlf = last_feed.is_some_and(|at| self.returns.binary_search(&at).is_ok());
            after.extend(if crlf { &b"\r\n"[..] } else { b"\n" });
            after.extend(line);
        }
    }

    fn feed_near(&self, at: usize) -> Option<usize> {
        if self.returns.is_empty() {
            return None;
        }
        let feeds = self
            .feeds
            .get_or_init(|| self.plain.find_iter("\n").collect());
        let next = feeds.get(feeds.partition_point(|&feed| feed < at));
        next.or(feeds.last()).copied()
    }

    fn raw_offset(&self, at: usize) -> usize {
        self.bom.len() + at + self.returns.partition_point(|&feed| feed < at)
    }

    fn mostly_crlf(&self) -> bool {
        self.returns.len() * 2 > self.plain.find_iter("\n").count()
    }
}
