//! A transcript as rows at one width. Only the parts that are asked for are laid out.

use std::{collections::BTreeMap, ops::Range, time::Instant};

use super::{
    Transcript,
    block::{Block, Look},
    line::Line,
};
use crate::theme::Theme;

/// The unit of layout: a block, or a piece of a long reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Part {
    pub(super) entry: usize,
    pub(super) index: usize,
}

/// A row, named by its part, so that it stays put when other parts change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) part: Part,
    pub(super) row: usize,
}

impl Place {
    pub(super) fn start_of(entry: usize) -> Self {
        let part = Part { entry, index: 0 };
        Self { part, row: 0 }
    }
}

/// A place between two characters of a row's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub(super) place: Place,
    pub(super) byte: usize,
}

impl Point {
    /// Where some bytes of a part's unwrapped text show. `rows` says where each row lies in it.
    pub(super) fn spanning(part: Part, rows: &[Range<usize>], bytes: Range<usize>) -> Range<Self> {
        let point = |byte: usize| {
            let row = rows
                .partition_point(|row| row.start <= byte)
                .saturating_sub(1);
            Self {
                place: Place { part, row },
                byte: byte.saturating_sub(rows.get(row).map_or(0, |row| row.start)),
            }
        };
        point(bytes.start)..point(bytes.end)
    }
}

/// A block, and the rows of those of its parts that have been seen.
pub(super) struct Entry {
    pub(super) block: Block,
    pub(super) is_open: bool,
    pub(super) laid_out: BTreeMap<usize, Vec<Line>>,
}

impl Entry {
    pub(super) fn parts(&self) -> usize {
        self.block.parts(self.is_open)
    }

    pub(super) fn block_mut(&mut self) -> &mut Block {
        self.laid_out.clear();
        &mut self.block
    }

    pub(super) fn set_open(&mut self, is_open: bool) {
        self.is_open = is_open;
        self.laid_out.clear();
    }
}

pub(super) struct Page<'a> {
    pub(super) transcript: &'a mut Transcript,
    pub(super) theme: &'a Theme,
}

impl Page<'_> {
    /// Drops the rows that the width, the time or new highlighting have outdated.
    pub(super) fn refresh(&mut self, width: usize, now: Instant) {
        let transcript = &mut *self.transcript;
        if transcript.width != width {
            transcript.width = width;
            transcript.restyle();
        }
        while let Some(part) = transcript.highlighter.finished() {
            transcript.entries[part.entry].laid_out.remove(&part.index);
        }
        for &index in transcript.open_calls.values() {
            let entry = &mut transcript.entries[index];
            if let Block::Call(call) = &mut entry.block
                && call.next_tick().is_some_and(|tick| tick <= now)
            {
                call.tick(now);
                entry.laid_out.clear();
            }
        }
    }

    /// None, for a part that is folded away or past the end.
    pub(super) fn lines(&mut self, part: Part) -> &[Line] {
        let transcript = &mut *self.transcript;
        let entry = transcript.entries.get_mut(part.entry);
        let Some(entry) = entry.filter(|entry| part.index < entry.parts()) else {
            return &[];
        };
        entry.laid_out.entry(part.index).or_insert_with(|| {
            entry.block.lines(&mut Look {
                part,
                width: transcript.width,
                theme: self.theme,
                is_open: entry.is_open,
                expand_key: &transcript.expand_key,
                highlighter: &mut transcript.highlighter,
            })
        })
    }

    pub(super) fn line(&mut self, place: Place) -> Option<&Line> {
        self.lines(place.part).get(place.row)
    }

    /// Just below the last row.
    pub(super) fn end(&self) -> Place {
        Place::start_of(self.transcript.entries.len())
    }

    pub(super) fn above(&mut self, Place { mut part, mut row }: Place, count: usize) -> Place {
        while row < count && part != Part::default() {
            if part.index == 0 {
                part.entry -= 1;
                part.index = self.transcript.entries[part.entry].parts();
            }
            part.index -= 1;
            row += self.lines(part).len();
        }
        row = row.saturating_sub(count);
        self.below(Place { part, row }, 0)
    }

    /// A row that exists, or else the end.
    pub(super) fn below(&mut self, Place { mut part, mut row }: Place, count: usize) -> Place {
        row += count;
        while part < self.end().part {
            let Some(rest) = row.checked_sub(self.lines(part).len()) else {
                return Place { part, row };
            };
            row = rest;
            part.index += 1;
            if part.index >= self.transcript.entries[part.entry].parts() {
                part = Place::start_of(part.entry + 1).part;
            }
        }
        self.end()
    }

    /// Up to `count` rows from `top` on.
    pub(super) fn places(&mut self, top: Place, count: usize) -> Vec<Place> {
        let (mut places, mut place) = (Vec::new(), self.below(top, 0));
        while places.len() < count && place < self.end() {
            places.push(place);
            place = self.below(place, 1);
        }
        places
    }

    /// The nearest row of the same block, for a place that a change of layout may have removed.
    pub(super) fn within_block(&mut self, mut place: Place) -> Place {
        let rows = self.lines(place.part).len();
        match rows.checked_sub(1) {
            Some(last) => place.row = place.row.min(last),
            None => place = Place::start_of(place.part.entry),
        }
        place
    }
}
