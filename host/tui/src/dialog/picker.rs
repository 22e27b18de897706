//! A list that narrows as the user types.

use std::cmp::Reverse;

use agent_protocol::text::printable;
use crossterm::event::{KeyCode, KeyEvent};
use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Span,
};

use super::{Picked, choice};
use crate::{
    editor::Editor,
    keymap::Scroll,
    list::List,
    theme::Theme,
    wrap::{self, Row},
};

const LIST_ROWS: usize = 10;

pub(super) struct Item {
    label: String,
    detail: String,
    /// Stands at the right edge, and is never cut short.
    tag: String,
}

impl Item {
    pub(super) fn new(label: &str, detail: &str, tag: &str) -> Self {
        Self {
            label: wrap::label(label),
            detail: printable(detail).replace(['\n', '\t'], " "),
            tag: wrap::label(tag),
        }
    }

    /// A label matches by its letters in order. A detail is long enough to hold almost any letters,
    /// so it must have the words themselves, and ranks below.
    fn rank(&self, query: &str, fuzzy: &Pattern, matcher: &mut Matcher) -> Option<u32> {
        if self.label.trim_start_matches('/').to_lowercase() == query.trim_start_matches('/') {
            return Some(u32::MAX);
        }
        let score = fuzzy.score(Utf32Str::new(&self.label, &mut Vec::new()), matcher);
        score.or_else(|| {
            let whole = format!("{} {} {}", self.label, self.detail, self.tag).to_lowercase();
            let mut words = query.split_whitespace();
            words.all(|word| whole.contains(word)).then_some(0)
        })
    }

    fn row(&self, label: Span<'static>, column: usize, width: usize, theme: &Theme) -> Row {
        let padding = " ".repeat(column.saturating_sub(label.width()));
        let mut row = Row::from(label);
        let tag = match self.tag.as_str() {
            "" => String::new(),
            tag => format!("  {tag}"),
        };
        let room = width.saturating_sub(wrap::width(&tag));
        if !self.detail.is_empty() {
            let detail = format!("{padding} {}", self.detail);
            row.push_span(Span::styled(detail, theme.muted));
        }
        let mut row = wrap::clip_row(row, room);
        row.push_span(" ".repeat(room.saturating_sub(row.width())));
        row.push_span(Span::styled(tag, theme.accent));
        row
    }
}

pub(super) struct Picker {
    items: Vec<Item>,
    query: Editor,
    /// Whether what is typed can be the answer.
    or_text: bool,
    matches: List<Picked>,
}

impl Picker {
    pub(super) fn new(items: Vec<Item>, first: usize, or_text: bool) -> Self {
        Self {
            matches: List::on((0..items.len()).map(Picked::Index).collect(), first),
            query: Editor::new("Type to filter"),
            items,
            or_text,
        }
    }

    pub(super) fn picked(&self) -> Option<Picked> {
        self.matches.selected().cloned()
    }

    pub(super) fn step(&mut self, rows: isize) {
        self.matches.step(rows);
    }

    /// Returns whether it has anything to scroll.
    pub(super) fn scroll(&mut self, scroll: Scroll) -> bool {
        let overflows = self.matches.overflows();
        if overflows {
            self.matches.scroll(scroll);
        }
        overflows
    }

    pub(super) fn on_key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Tab => self.step(1),
            KeyCode::Home if self.query.is_empty() => self.matches.scroll(Scroll::Top),
            KeyCode::End if self.query.is_empty() => self.matches.scroll(Scroll::Bottom),
            _ => self.write(|query| query.on_key(key)),
        }
    }

    pub(super) fn write(&mut self, edit: impl FnOnce(&mut Editor)) {
        let before = self.query.text();
        edit(&mut self.query);
        if self.query.text() != before {
            self.matches = List::on_first(self.matching());
        }
    }

    /// The best first, and otherwise in their own order.
    fn matching(&self) -> Vec<Picked> {
        let query = self.query.text().trim().to_lowercase();
        let (case, accents) = (CaseMatching::Ignore, Normalization::Smart);
        let fuzzy = Pattern::new(&query, case, accents, AtomKind::Fuzzy);
        let mut matcher = Matcher::new(Config::DEFAULT);
        let items = self.items.iter().enumerate();
        let mut ranked: Vec<_> = items
            .filter_map(|(index, it)| {
                Some((Reverse(it.rank(&query, &fuzzy, &mut matcher)?), index))
            })
            .collect();
        ranked.sort_unstable();
        let is_listed = matches!(ranked.first(), Some((Reverse(u32::MAX), _)));
        let typed = Picked::typed(&self.query).filter(|_| self.or_text && !is_listed);
        let listed = ranked.into_iter().map(|(_, index)| Picked::Index(index));
        listed.chain(typed).collect()
    }

    /// The same however few match, so that nothing moves under the user's eyes.
    pub(super) fn height(&self) -> u16 {
        let rows = (self.items.len() + usize::from(self.or_text)).clamp(1, LIST_ROWS);
        1 + rows as u16
    }

    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, ready: bool, theme: &Theme) {
        let heights = [Constraint::Length(1), Constraint::Fill(1)];
        let [query, list] = Layout::vertical(heights).areas(area);
        self.query.height(query.width, 1);
        self.query.draw(frame, query, theme);
        if self.matches.items().is_empty() {
            frame.render_widget(Span::styled("  Nothing matches.", theme.muted), list);
        }
        let detailed = self.items.iter().filter(|item| !item.detail.is_empty());
        let column = detailed.map(|item| wrap::width(&item.label)).max();
        let row = |picked: &Picked, is_selected, width: usize| match picked {
            Picked::Index(index) => {
                let item = &self.items[*index];
                let column = column.map_or(width, |column| column.min(width / 2));
                let room = if item.detail.is_empty() {
                    width
                } else {
                    column
                };
                let label = choice(&wrap::clip(&item.label, room), is_selected, ready, theme);
                item.row(label, column + 3, width, theme)
            }
            Picked::Text(text) => {
                let label = format!("Use “{}”", wrap::label(text));
                wrap::clip_row(choice(&label, is_selected, ready, theme).into(), width)
            }
        };
        self.matches.draw(list, frame.buffer_mut(), theme, row);
    }
}
