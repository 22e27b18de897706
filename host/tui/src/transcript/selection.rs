//! What the mouse's button does: it selects text, and folds blocks.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use ratatui::layout::Position;

use super::{
    Transcript, View,
    line::{self, Joint},
    page::{Page, Place, Point},
    view::bytes_within,
};
use crate::{keymap::Scroll, theme::Theme};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// How often a drag that is held at an edge scrolls.
const PULL_STEP: Duration = Duration::from_millis(40);
/// Left out at the ends of a word, so that a path or an address comes alone.
const PUNCTUATION: [char; 12] = ['(', ')', '[', ']', '<', '>', '"', '\'', '`', ',', ';', ':'];

#[derive(Default)]
pub(super) struct Pointer {
    /// From the press of the button to its release.
    held: Option<Held>,
    selected: Option<Range<Point>>,
    /// The time and place of the last press, and how many came there in a row.
    clicks: Option<(Instant, Position, u8)>,
}

struct Held {
    /// The character, word or line that was pressed.
    anchor: Range<Point>,
    dragged_to: Option<Position>,
    /// Rows to scroll by, and when next.
    pull: Option<(isize, Instant)>,
    /// Output would move the text from under the pointer, so following waits for the release.
    was_following: bool,
    top: Option<Place>,
}

impl Pointer {
    /// Whether it alone keeps the view from following the end.
    pub(super) fn holds_still(&self, top: Option<Place>) -> bool {
        self.held
            .as_ref()
            .is_some_and(|held| held.was_following && held.top == top)
    }

    pub(super) fn clear(&mut self) {
        self.selected = None;
    }

    pub(super) fn selected(&self) -> Option<Range<Point>> {
        self.selected.clone()
    }

    pub(super) fn pull(&mut self, now: Instant) -> Option<Scroll> {
        let (rows, due) = self.held.as_mut()?.pull.as_mut()?;
        (*due <= now).then(|| {
            *due = now + PULL_STEP;
            Scroll::Rows(*rows)
        })
    }
}

impl View {
    pub(crate) fn deselect(&mut self) {
        self.pointer.clear();
        self.let_go();
    }

    /// A drag that scrolled leaves the view where it is.
    fn let_go(&mut self) -> Option<Held> {
        if self.is_following() {
            self.top = None;
        }
        self.pointer.held.take()
    }

    /// When a drag will next scroll.
    pub(crate) fn next_pull(&self) -> Option<Instant> {
        let (rows, due) = self.pointer.held.as_ref()?.pull?;
        let is_at_top = self.shown.first() == Some(&Place::default());
        let is_at_edge = if rows < 0 {
            is_at_top
        } else {
            self.top.is_none()
        };
        (!is_at_edge).then_some(due)
    }

    pub(crate) fn press(
        &mut self,
        at: Position,
        transcript: &mut Transcript,
        theme: &Theme,
        now: Instant,
    ) {
        let mut page = Page { transcript, theme };
        self.deselect();
        let Some(mut anchor) = self.under(at, &mut page).filter(|_| self.area.contains(at)) else {
            return;
        };
        let clicks = match self.pointer.clicks {
            _ if page
                .line(anchor.start.place)
                .is_some_and(|line| line.is_handle) =>
            {
                1
            }
            Some((then, there, clicks)) if there == at && now < then + DOUBLE_CLICK => {
                clicks % 3 + 1
            }
            _ => 1,
        };
        self.pointer.clicks = Some((now, at, clicks));
        if clicks > 1 {
            anchor = around(anchor.start, clicks == 2, &mut page).unwrap_or(anchor);
            self.pointer.selected = Some(anchor.clone());
        }
        self.pointer.held = Some(Held {
            anchor,
            dragged_to: None,
            pull: None,
            was_following: self.is_following(),
            top: self.shown.first().copied(),
        });
        self.top = self.shown.first().copied();
    }

    pub(crate) fn drag(&mut self, to: Position, now: Instant) {
        let Some(held) = &mut self.pointer.held else {
            return;
        };
        let is_from_top = self.shown.first() == Some(&held.anchor.start.place);
        let rows = match to.y.checked_sub(self.area.bottom()) {
            Some(beyond) => Some(isize::from(beyond.min(8).cast_signed()) + 1),
            None => (to.y <= self.area.y && !is_from_top).then_some(-1),
        };
        let due = held.pull.map_or(now + PULL_STEP * 4, |(_, due)| due);
        (held.dragged_to, held.pull) = (Some(to), rows.map(|rows| (rows, due)));
    }

    /// Returns the text that is selected.
    pub(crate) fn release(&mut self, transcript: &mut Transcript, theme: &Theme) -> Option<String> {
        let mut page = Page { transcript, theme };
        self.extend_selection(&mut page);
        let held = self.let_go()?;
        let place = held.anchor.start.place;
        if self.pointer.selected.is_none() && page.line(place).is_some_and(|line| line.is_handle) {
            self.toggle(place.part.entry, page.transcript);
            return None;
        }
        let text = text(&self.pointer.selected()?, &mut page);
        (!text.is_empty()).then_some(text)
    }

    /// To what is under the pointer now, which changes as the view scrolls.
    pub(super) fn extend_selection(&mut self, page: &mut Page) {
        let Some(Held {
            anchor,
            dragged_to: Some(to),
            ..
        }) = &self.pointer.held
        else {
            return;
        };
        if let Some(head) = self.under(*to, page) {
            self.pointer.selected = Some(anchor.start.min(head.start)..anchor.end.max(head.end));
        }
    }

    /// The character nearest to a cell.
    fn under(&self, at: Position, page: &mut Page) -> Option<Range<Point>> {
        let row = usize::from(at.y.saturating_sub(self.area.y));
        let (place, column) = match self.shown.get(row) {
            Some(&place) => (place, at.x.saturating_sub(self.area.x)),
            None => (*self.shown.last()?, u16::MAX),
        };
        let bytes = page.line(place)?.bytes_at(column.into());
        let point = |byte| Point { place, byte };
        Some(point(bytes.start)..point(bytes.end))
    }
}

/// The word or the line that a point is in, over however many rows it is wrapped.
fn around(point: Point, is_word: bool, page: &mut Page) -> Option<Range<Point>> {
    let part = point.place.part;
    let (text, rows) = line::unwrapped(page.lines(part));
    let at = rows.get(point.place.row)?.start + point.byte;
    let is_edge = |character: char| character == '\n' || is_word && character.is_whitespace();
    let (before, after) = text.split_at_checked(at)?;
    let mut start = at - before.rsplit(is_edge).next()?.len();
    let mut found = &text[start..at + after.split(is_edge).next()?.len()];
    if is_word {
        let bare = found.trim_start_matches(PUNCTUATION);
        start += found.len() - bare.len();
        found = bare.trim_end_matches(|end| end == '.' || PUNCTUATION.contains(&end));
    }
    Some(Point::spanning(part, &rows, start..start + found.len()))
}

/// The text as it was written: without marks, and with wrapped lines whole again.
fn text(range: &Range<Point>, page: &mut Page) -> String {
    let (mut text, mut place) = (String::new(), page.below(range.start.place, 0));
    while let (Some(bytes), Some(line)) = (bytes_within(range, place), page.line(place)) {
        if line.joint == Joint::Break {
            text.truncate(text.trim_end_matches(' ').len());
        }
        let row = line.text();
        text.push_str(line.joint.as_str());
        text.push_str(
            &row[row.floor_char_boundary(bytes.start)..row.floor_char_boundary(bytes.end)],
        );
        if place == range.start.place {
            text.drain(..line.joint.as_str().len());
        }
        place = page.below(place, 1);
    }
    text.trim_end().trim_start_matches('\n').to_owned()
}
