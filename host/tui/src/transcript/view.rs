//! The window onto a transcript. It lays out only the blocks that it shows or scrolls past.

use ratatui::{buffer::Buffer, layout::Rect};

use super::{Transcript, block::Entry};
use crate::{keymap::Scroll, theme::Theme, wrap};

/// A row, named by its block, so that it stays put when other blocks change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    entry: usize,
    row: usize,
}

#[derive(Default)]
pub(crate) struct View {
    /// The top row, unless the view follows the end.
    top: Option<Place>,
    /// Scrolling waits for the next frame, which knows the size.
    scrolls: Vec<Scroll>,
}

impl View {
    pub(crate) fn scroll(&mut self, scroll: Scroll) {
        self.scrolls.push(scroll);
    }

    pub(crate) fn is_following(&self) -> bool {
        self.top.is_none()
    }

    pub(crate) fn draw(
        &mut self,
        transcript: &mut Transcript,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
    ) {
        let mut rows = Rows {
            entries: &mut transcript.entries,
            width: area.width.into(),
            theme,
        };
        let height = usize::from(area.height);
        let lowest = rows.above(rows.end(), height);
        let mut top = self.top.map_or(lowest, |top| top.min(lowest));
        for scroll in self.scrolls.drain(..) {
            top = match (scroll, scroll.rows(height)) {
                (Scroll::Top, _) => Place::default(),
                (Scroll::Bottom, _) => lowest,
                (_, count @ ..0) => rows.above(top, count.unsigned_abs()),
                (_, count) => rows.below(top, count.unsigned_abs()).min(lowest),
            };
        }
        self.top = (top < lowest).then_some(top);

        let width = rows.width;
        let shown = transcript.entries[top.entry..].iter_mut().enumerate();
        let shown = shown.flat_map(|(index, entry)| {
            let hidden = if index == 0 { top.row } else { 0 };
            entry.rows(width, theme).iter().skip(hidden)
        });
        wrap::paint(shown, area, buffer);
    }
}

/// A transcript's rows at one width.
struct Rows<'a> {
    entries: &'a mut [Entry],
    width: usize,
    theme: &'a Theme,
}

impl Rows<'_> {
    fn end(&self) -> Place {
        Place {
            entry: self.entries.len(),
            row: 0,
        }
    }

    fn count(&mut self, entry: usize) -> usize {
        self.entries[entry].rows(self.width, self.theme).len()
    }

    fn above(&mut self, Place { mut entry, mut row }: Place, count: usize) -> Place {
        while row < count && entry > 0 {
            entry -= 1;
            row += self.count(entry);
        }
        row = row.saturating_sub(count);
        Place { entry, row }
    }

    fn below(&mut self, Place { mut entry, mut row }: Place, count: usize) -> Place {
        row += count;
        while entry < self.entries.len() && row >= self.count(entry) {
            row -= self.count(entry);
            entry += 1;
        }
        Place { entry, row }
    }
}

#[cfg(test)]
mod tests {
    use agent_protocol::Message;

    use super::*;
    use crate::transcript::Voice;

    #[test]
    fn a_frame_lays_out_little_more_than_it_shows() {
        let fills: [fn(&mut Transcript); 4] = [
            |all| (0..10_000).for_each(|_| all.replay(&Message::user("Hello."))),
            |all| (0..10_000).for_each(|_| all.stream(Voice::Answer, &"line\n".repeat(20))),
            |all| all.stream(Voice::Answer, &"word ".repeat(200_000)),
            |all| all.stream(Voice::Answer, &"語".repeat(400_000)),
        ];
        for (case, fill) in fills.into_iter().enumerate() {
            let mut transcript = Transcript::new();
            fill(&mut transcript);
            let area = Rect::new(0, 0, 80, 24);
            let mut buffer = Buffer::empty(area);
            View::default().draw(&mut transcript, area, &mut buffer, &Theme::terminal());
            let laid_out: usize = transcript.entries.iter().map(Entry::cached_rows).sum();
            assert!((24..900).contains(&laid_out), "case {case}: {laid_out}");
        }
    }
}
