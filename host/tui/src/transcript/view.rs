//! The window onto a transcript: which rows show, and how they are painted.

use std::{iter, mem, ops::Range, time::Instant};

use ratatui::{buffer::Buffer, layout::Rect, style::Style};

use super::{
    Transcript,
    page::{Page, Place, Point},
    search::Search,
    selection::Pointer,
};
use crate::{keymap::Scroll, theme::Theme};

#[derive(Default)]
pub(crate) struct View {
    /// The top row, unless the view follows the end.
    pub(super) top: Option<Place>,
    /// Scrolling waits for the next frame, which knows the size.
    scrolls: Vec<Scroll>,
    /// Whether blocks were folded or unfolded since the last frame.
    pub(super) is_refolded: bool,
    /// Of the last frame.
    pub(super) area: Rect,
    pub(super) shown: Vec<Place>,
    pub(super) pointer: Pointer,
    pub(super) search: Option<Search>,
}

impl View {
    pub(crate) fn scroll(&mut self, scroll: Scroll) {
        self.scrolls.push(scroll);
    }

    pub(crate) fn is_following(&self) -> bool {
        self.top.is_none() || self.pointer.holds_still(self.top)
    }

    /// Unfolds every block, or folds them all again.
    pub(crate) fn toggle_all(&mut self, transcript: &mut Transcript) {
        transcript.is_unfolded ^= true;
        for entry in &mut transcript.entries {
            entry.set_open(transcript.is_unfolded);
        }
        self.is_refolded = true;
    }

    /// The block's first row stays where it is.
    pub(super) fn toggle(&mut self, entry: usize, transcript: &mut Transcript) {
        let top = self.shown.first().copied();
        let entry_shown = &mut transcript.entries[entry];
        entry_shown.set_open(!entry_shown.is_open);
        self.top = match entry_shown.is_open {
            true => top,
            false => top.min(Some(Place::start_of(entry))),
        };
        self.is_refolded = true;
    }

    pub(crate) fn draw(
        &mut self,
        transcript: &mut Transcript,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        now: Instant,
    ) {
        let mut page = Page { transcript, theme };
        page.refresh(area.width.into(), now);
        let old = mem::replace(&mut self.area, area);
        let is_relaid = mem::take(&mut self.is_refolded) || old.width != area.width;
        if is_relaid {
            self.pointer.clear();
            self.top = self.top.map(|top| page.within_block(top));
        }
        self.scrolls.extend(self.pointer.pull(now));
        let top = self.settle(&mut page, is_relaid || old.height < area.height);
        self.shown = page.places(top, area.height.into());
        self.extend_selection(&mut page);

        for (row, &place) in iter::zip(area.rows(), &self.shown) {
            if let Some(line) = page.line(place) {
                line.paint(row, buffer);
            }
        }
        for (range, style) in self.marks(&mut page) {
            self.mark(&range, style, &mut page, buffer);
        }
    }

    /// Returns the top row. Output that shrinks does not make the view follow the end again.
    fn settle(&mut self, page: &mut Page, is_reshaped: bool) -> Place {
        let height = usize::from(self.area.height);
        let lowest = page.above(page.end(), height);
        let mut top = self.top.map_or(lowest, |top| page.below(top, 0));
        let is_moved = is_reshaped || !self.scrolls.is_empty() || top == page.end();
        for scroll in self.scrolls.drain(..) {
            top = match (scroll, scroll.rows(height)) {
                (Scroll::Top, _) => Place::default(),
                (Scroll::Bottom, _) => lowest,
                (_, count @ ..0) => page.above(top.min(lowest), count.unsigned_abs()),
                (_, count) => page.below(top, count.unsigned_abs()).min(lowest),
            };
        }
        if is_moved {
            top = top.min(lowest);
            self.top = (top < lowest).then_some(top);
        }
        top
    }

    fn marks(&self, page: &mut Page) -> Vec<(Range<Point>, Style)> {
        let mut marks = match &self.search {
            Some(search) => search.marks(&self.shown, page),
            None => Vec::new(),
        };
        let selected = Style::new().reversed().not_dim();
        marks.extend(self.pointer.selected().map(|range| (range, selected)));
        marks
    }

    fn mark(&self, range: &Range<Point>, style: Style, page: &mut Page, buffer: &mut Buffer) {
        for (row, &place) in iter::zip(self.area.rows(), &self.shown) {
            if let (Some(bytes), Some(line)) = (bytes_within(range, place), page.line(place)) {
                line.mark(bytes, style, row, buffer);
            }
        }
    }
}

/// The bytes of a row that lie in `range`. They may run past the end of its text.
pub(super) fn bytes_within(range: &Range<Point>, place: Place) -> Option<Range<usize>> {
    let byte = |point: Point, otherwise| {
        if point.place == place {
            point.byte
        } else {
            otherwise
        }
    };
    let is_within = (range.start.place..=range.end.place).contains(&place);
    is_within.then(|| byte(range.start, 0)..byte(range.end, usize::MAX))
}

#[cfg(test)]
mod tests {
    use agent_protocol::Message;

    use super::*;
    use crate::transcript::Voice;

    #[test]
    fn a_frame_lays_out_little_more_than_it_shows() {
        let fills: [fn(&mut Transcript); 5] = [
            |all| (0..10_000).for_each(|_| all.replay(&Message::user("Hello."))),
            |all| (0..10_000).for_each(|_| all.stream(Voice::Answer, &"line\n".repeat(20))),
            |all| {
                all.stream(
                    Voice::Answer,
                    &format!("```\n{}", "let a = 1;\n".repeat(90_000)),
                )
            },
            |all| all.stream(Voice::Answer, &"word ".repeat(200_000)),
            |all| all.stream(Voice::Answer, &"語".repeat(400_000)),
        ];
        for (case, fill) in fills.into_iter().enumerate() {
            let mut transcript = Transcript::new();
            fill(&mut transcript);
            let area = Rect::new(0, 0, 80, 24);
            let (mut buffer, theme) = (Buffer::empty(area), Theme::terminal());
            View::default().draw(&mut transcript, area, &mut buffer, &theme, Instant::now());
            let parts = transcript
                .entries
                .iter()
                .flat_map(|entry| entry.laid_out.values());
            let laid_out: usize = parts.map(Vec::len).sum();
            assert!((24..900).contains(&laid_out), "case {case}: {laid_out}");
        }
    }
}
