//! Cuts Markdown into pieces that each parse alone, so that no frame lays out a whole long reply.

use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::{is_inline, parse};

const PIECE_BYTES: usize = 4096;
/// Leaves each piece room for text of its own.
const LONGEST_REOPENING: usize = PIECE_BYTES / 4;
/// Highlighting starts afresh after this much of one block.
const LONGEST_LEAD_IN: usize = 32 * 1024;

#[derive(Default)]
pub(in crate::transcript) struct Piece {
    pub(in crate::transcript) text: String,
    /// How much of `text` only opens again the list, quote, fence or table that the cut fell in.
    pub(super) reopening: usize,
    /// Whether a blank row parts it from the piece before.
    pub(super) is_spaced: bool,
    /// What earlier pieces hold of the code that it starts with.
    pub(super) lead_in: Arc<str>,
}

/// A block that is open at some place in the text.
#[derive(Clone)]
struct Open<'a> {
    tag: Tag<'a>,
    start: usize,
}

/// Adds `more` to the last piece, and cuts it as often as that takes. The cuts fall in the same
/// places however the text arrives.
pub(in crate::transcript) fn extend(pieces: &mut Vec<Piece>, mut more: &str) {
    let mut last = pieces.pop().unwrap_or_default();
    while !more.is_empty() {
        let room = (PIECE_BYTES + 1).saturating_sub(last.text.len());
        let (taken, rest) = more.split_at(more.ceil_char_boundary(room));
        last.text.push_str(taken);
        more = rest;
        while last.text.len() > PIECE_BYTES {
            let next = last.cut();
            pieces.push(last);
            last = next;
        }
    }
    pieces.push(last);
}

impl Piece {
    /// Returns what follows the cut.
    fn cut(&mut self) -> Self {
        let window = &self.text[..self.text.floor_char_boundary(PIECE_BYTES)];
        let (at, open) = block_start(window, self.reopening).unwrap_or_else(|| {
            let at = soft_spot(window);
            (at, open_at(window, at))
        });
        let (before, after) = self.text.split_at(at);
        let mut text = reopening(window, &open, before.ends_with('\n'));
        if text.len() > LONGEST_REOPENING.min(at - 1) {
            text.clear();
        }
        let leaf = open.last().map(|open| (&open.tag, open.start));
        let lead_in = match leaf {
            Some((Tag::CodeBlock(_), start)) => self.code_so_far(start, at),
            _ => Arc::default(),
        };
        let follows_blank = before[before.trim_end().len()..].matches('\n').count() > 1;
        let next = Self {
            reopening: text.len(),
            text: text + after,
            is_spaced: match leaf {
                None | Some((Tag::Table(_), _)) => true,
                Some((Tag::CodeBlock(_), _)) => false,
                Some(_) => follows_blank,
            },
            lead_in,
        };
        self.text.truncate(at);
        next
    }

    fn code_so_far(&self, fence: usize, end: usize) -> Arc<str> {
        let (_, code) = self.text[fence..end].split_once('\n').unwrap_or_default();
        let earlier = if fence < self.reopening {
            &*self.lead_in
        } else {
            ""
        };
        match code.ends_with('\n') && earlier.len() < LONGEST_LEAD_IN {
            true => format!("{earlier}{code}").into(),
            false => Arc::default(),
        }
    }
}

/// The last start of a block among the least nested, and the blocks around it.
fn block_start(window: &str, reopened: usize) -> Option<(usize, Vec<Open<'_>>)> {
    // The rest of the last line could yet make it another kind of block.
    let settled = window.rfind('\n')?;
    let (mut open, mut best) = (Vec::<Open>::new(), None::<(usize, Vec<Open>)>);
    for (event, bytes) in parse(window) {
        match event {
            Event::Start(tag) => {
                let start = bytes.start;
                let is_first = open.last().is_some_and(|parent| {
                    !window[parent.start..start.max(parent.start)].contains('\n')
                });
                let is_block = !is_inline(&tag)
                    && !open.iter().any(|open| matches!(open.tag, Tag::Table(_)))
                    && tag != Tag::CodeBlock(CodeBlockKind::Indented);
                let is_shallow = best
                    .as_ref()
                    .is_none_or(|(_, best)| open.len() <= best.len());
                if is_block && !is_first && is_shallow && (reopened + 1..settled).contains(&start) {
                    best = Some((start, open.clone()));
                }
                open.push(Open { tag, start });
            }
            Event::End(_) => _ = open.pop(),
            _ => {}
        }
    }
    best
}

/// The end of a line, or else of a sentence, or else of a word.
fn soft_spot(window: &str) -> usize {
    let late =
        |mark: &str| Some(window.rfind(mark)? + mark.len()).filter(|&at| at > PIECE_BYTES / 2);
    let spot = ["\n", ". ", "。", " "].into_iter().find_map(late);
    spot.unwrap_or(window.len())
}

/// The blocks that the text just before `at` is in, from the outermost.
fn open_at(window: &str, at: usize) -> Vec<Open<'_>> {
    let last = window[..at].trim_end().len();
    let open = parse(window).filter_map(|(event, bytes)| match event {
        Event::Start(Tag::TableHead | Tag::TableRow | Tag::TableCell) => None,
        Event::Start(tag) if bytes.start < at && last <= bytes.end && !is_inline(&tag) => {
            let is_over = matches!(tag, Tag::CodeBlock(_)) && is_closed(&window[bytes.clone()]);
            let start = bytes.start;
            (!is_over || at < bytes.end).then_some(Open { tag, start })
        }
        _ => None,
    });
    open.collect()
}

fn is_closed(block: &str) -> bool {
    let fence = block.trim_start().get(..3).unwrap_or_default();
    let last_line = block.trim_end().rsplit_once('\n');
    last_line.is_some_and(|(_, line)| line.ends_with(fence))
}

/// Markdown after which the rest of the text is in the same blocks as it was.
fn reopening(window: &str, open: &[Open], at_line_start: bool) -> String {
    let mut text = String::new();
    for Open { tag, start } in open {
        let source = &window[*start..];
        let lines = |count| String::from_iter(source.split_inclusive('\n').take(count));
        match tag {
            Tag::BlockQuote(_) => text.push_str("> "),
            Tag::Item => {
                let marker = source.split_whitespace().next().unwrap_or("-");
                text.extend([marker, " "]);
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => {
                let indent = text.replace(|mark| mark != '>', " ");
                return text + &lines(1) + if at_line_start { "" } else { &indent };
            }
            Tag::Table(_) => return text + &lines(2),
            _ => {}
        }
    }
    if at_line_start && !text.is_empty() {
        text.push('\n');
    }
    text
}
