//! Finds text in the transcript, also where it is wrapped or folded away.

use std::ops::Range;

use ratatui::style::Style;

use super::{
    Transcript, View, line,
    page::{Page, Part, Place, Point},
};
use crate::theme::Theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Older,
    Newer,
}

#[derive(Default)]
pub(super) struct Search {
    query: String,
    /// The block that was last in view when the search began.
    origin: usize,
    /// The part of the current match, and its number among the matches there. A place would not
    /// outlast a change of width.
    current: Option<(Part, usize)>,
    /// The block that was unfolded to show the current match.
    unfolded: Option<usize>,
}

impl View {
    pub(crate) fn start_search(&mut self) {
        self.search = Some(Search {
            origin: self.shown.last().map_or(0, |place| place.part.entry),
            ..Search::default()
        });
    }

    /// The view stays on the match.
    pub(crate) fn end_search(&mut self) {
        self.search = None;
    }

    /// The query and whether it has a match, while a search is open.
    pub(crate) fn query(&self) -> Option<(&str, bool)> {
        let search = self.search.as_ref()?;
        Some((&search.query, search.current.is_some()))
    }

    pub(crate) fn set_query(&mut self, query: String, transcript: &mut Transcript, theme: &Theme) {
        if let Some(search) = &mut self.search {
            (search.query, search.current) = (query, None);
        }
        self.find(Direction::Older, transcript, theme);
    }

    /// Goes to the next match, and from the last to the first again.
    pub(crate) fn find(
        &mut self,
        direction: Direction,
        transcript: &mut Transcript,
        theme: &Theme,
    ) {
        let mut page = Page { transcript, theme };
        let Some(search) = &mut self.search else {
            return;
        };
        let found = search.advance(direction, &mut page);
        let height = usize::from(self.area.height);
        // Folding may have moved every row, so what shows is worked out afresh.
        let top = match self.top {
            Some(top) => page.within_block(top),
            None => page.above(page.end(), height),
        };
        let is_hidden = |place: &Place| !page.places(top, height).contains(place);
        if let Some(place) = found.map(|found| found.place).filter(is_hidden) {
            self.top = Some(page.above(place, height / 2));
        }
        self.is_refolded = true;
    }
}

impl Search {
    fn advance(&mut self, direction: Direction, page: &mut Page) -> Option<Point> {
        let count = page.transcript.entries.len();
        let start = self.current.map_or(self.origin, |(part, _)| part.entry);
        let mut from = self.current_match(page).map(|range| range.start);
        self.current = None;
        for step in 0..=count {
            let entry = match direction {
                Direction::Older => (start + count - step) % count,
                Direction::Newer => (start + step) % count,
            };
            self.reveal(entry, page);
            let (from, mut parts) = (from.take(), self.parts(entry, page));
            if direction == Direction::Older {
                parts.reverse();
            }
            for part in parts {
                let starts = self
                    .in_part(part, page)
                    .into_iter()
                    .map(|range| range.start);
                let mut starts = starts.enumerate();
                let next = match direction {
                    Direction::Older => starts.rfind(|&(_, at)| from.is_none_or(|from| at < from)),
                    Direction::Newer => starts.find(|&(_, at)| from.is_none_or(|from| at > from)),
                };
                if let Some((number, at)) = next {
                    self.current = Some((part, number));
                    return Some(at);
                }
            }
        }
        self.fold_again(page);
        None
    }

    fn current_match(&self, page: &mut Page) -> Option<Range<Point>> {
        let (part, number) = self.current?;
        self.in_part(part, page).into_iter().nth(number)
    }

    fn fold_again(&mut self, page: &mut Page) {
        if let Some(entry) = self.unfolded.take() {
            page.transcript.entries[entry].set_open(false);
        }
    }

    /// Unfolds a block if that shows more matches.
    fn reveal(&mut self, entry: usize, page: &mut Page) {
        self.fold_again(page);
        let block = &page.transcript.entries[entry];
        if block.is_open || !block.block.can_fold() || self.parts(entry, page).is_empty() {
            return;
        }
        let in_view = self.count(entry, page);
        page.transcript.entries[entry].set_open(true);
        self.unfolded = Some(entry);
        if self.count(entry, page) <= in_view {
            self.fold_again(page);
        }
    }

    fn count(&self, entry: usize, page: &mut Page) -> usize {
        let parts = self.parts(entry, page).into_iter();
        parts.map(|part| self.in_part(part, page).len()).sum()
    }

    /// Those that could hold a match. Laying out every part would take too long, and markup can
    /// stand between words, so each word is looked for alone.
    fn parts(&self, entry: usize, page: &Page) -> Vec<Part> {
        let could_match = |source: &str| {
            let source = self.folded(source);
            let mut words = self.query.split(|c: char| !c.is_alphanumeric());
            !self.query.trim().is_empty() && words.all(|word| source.contains(word))
        };
        let block = &page.transcript.entries[entry];
        let sources = block.block.sources();
        let indices = match block.parts() {
            1 => Vec::from_iter(could_match(&sources.join("\n")).then_some(0)),
            _ => Vec::from_iter((0..sources.len()).filter(|&index| could_match(sources[index]))),
        };
        Vec::from_iter(indices.into_iter().map(|index| Part { entry, index }))
    }

    fn in_part(&self, part: Part, page: &mut Page) -> Vec<Range<Point>> {
        let (text, rows) = line::unwrapped(page.lines(part));
        let text = self.folded(&text);
        let found = text.match_indices(&self.query);
        let found = found.map(|(at, found)| Point::spanning(part, &rows, at..at + found.len()));
        found.collect()
    }

    /// In lower case, unless the query has a capital. Every character keeps its offset.
    fn folded(&self, text: &str) -> String {
        let lower = |letter: char| {
            let lower = letter.to_lowercase().next();
            lower
                .filter(|lower| lower.len_utf8() == letter.len_utf8())
                .unwrap_or(letter)
        };
        match self.query.contains(char::is_uppercase) {
            true => text.to_owned(),
            false if self.query.is_ascii() => text.to_ascii_lowercase(),
            false => text.chars().map(lower).collect(),
        }
    }

    /// The matches in the rows that show. The current one differs by more than its colour.
    pub(super) fn marks(&self, shown: &[Place], page: &mut Page) -> Vec<(Range<Point>, Style)> {
        let (Some(current), Some(&first), Some(&last)) =
            (self.current_match(page), shown.first(), shown.last())
        else {
            return Vec::new();
        };
        let mut parts: Vec<_> = shown.iter().map(|place| place.part).collect();
        parts.dedup();
        let theme = page.theme;
        let found = parts.into_iter().flat_map(|part| self.in_part(part, page));
        let found = found.filter(|range| first <= range.end.place && range.start.place <= last);
        let marks = found.map(|range| match range == current {
            true => (range, theme.found.bold().underlined().not_dim()),
            false => (range, theme.warning.underlined().not_dim()),
        });
        marks.collect()
    }
}
