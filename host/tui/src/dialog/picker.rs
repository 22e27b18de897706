//! A list that narrows as the user types.

use std::{cmp::Reverse, collections::BTreeSet};

use agent_protocol::text::flattened;
use crossterm::event::{KeyCode, KeyEvent};
use nucleo_matcher::{
    Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Span,
    widgets::{Block, Borders},
};
use unicode_segmentation::UnicodeSegmentation;

use super::{Picked, choice};
use crate::{
    editor::Editor,
    keymap::Scroll,
    list::List,
    theme::Theme,
    wrap::{self, Row},
};

const LIST_ROWS: usize = 10;
/// The query, and the rule below it.
const QUERY_ROWS: u16 = 2;
/// With fewer rows, the list has more need of the rule's.
const ROWS_FOR_RULE: u16 = 8;
/// What `choice` puts around a label.
const MARK_CELLS: usize = 3;
/// The rank of a label that was typed in full.
const EXACT: u32 = u32::MAX;
const TICKED: &str = "[✓] ";

pub(super) struct Item {
    label: String,
    detail: String,
    /// Stands last, and is never cut short.
    tag: String,
}

impl Item {
    pub(super) fn new(label: &str, detail: &str, tag: &str) -> Self {
        Self {
            label: wrap::label(label),
            detail: flattened(detail),
            tag: wrap::label(tag),
        }
    }

    /// A label matches by its letters in order. A detail is long enough to hold almost any letters,
    /// so it must have the words themselves, and ranks below.
    fn rank(&self, query: &str, fuzzy: &Pattern, matcher: &mut Matcher) -> Option<u32> {
        if self.label.trim_start_matches('/').to_lowercase() == query.trim_start_matches('/') {
            return Some(EXACT);
        }
        let score = fuzzy.score(Utf32Str::new(&self.label, &mut Vec::new()), matcher);
        score.or_else(|| {
            let whole = format!("{} {} {}", self.label, self.detail, self.tag).to_lowercase();
            let mut words = query.split_whitespace();
            words.all(|word| whole.contains(word)).then_some(0)
        })
    }

    /// `label` is this item's, already marked and cut to its column.
    fn row(&self, mut label: Row, columns: Columns, theme: &Theme) -> Row {
        let spare = match self.tag.is_empty() {
            true => columns.tag,
            false => 0,
        };
        let detail = wrap::clip(&self.detail, columns.detail + spare);
        let before = (columns.label + MARK_CELLS + 1).saturating_sub(label.width());
        let after = (columns.detail + 2).saturating_sub(wrap::width(&detail));
        label.extend([
            " ".repeat(before).into(),
            Span::styled(detail, theme.muted),
            " ".repeat(after).into(),
            Span::styled(self.tag.clone(), theme.accent),
        ]);
        label
    }
}

/// In cells.
#[derive(Clone, Copy)]
struct Columns {
    label: usize,
    detail: usize,
    tag: usize,
}

impl Columns {
    fn of(items: &[Item]) -> Self {
        let widest = |part: fn(&Item) -> &str| {
            let widths = items.iter().map(|item| wrap::width(part(item)));
            widths.max().unwrap_or_default()
        };
        Self {
            label: widest(|item| &item.label),
            detail: widest(|item| &item.detail),
            tag: widest(|item| &item.tag),
        }
    }

    /// Details give way, down to a third of the room.
    fn within(self, width: usize) -> Self {
        let tag = if self.tag == 0 { 0 } else { self.tag + 2 };
        let room = width.saturating_sub(MARK_CELLS + 1 + tag);
        let label = self.label.min(room - self.detail.min(room / 3));
        let detail = self.detail.min(room - label);
        Self {
            label,
            detail,
            ..self
        }
    }
}

pub(super) struct Picker {
    items: Vec<Item>,
    columns: Columns,
    query: Editor,
    /// Whether what is typed can be the answer.
    or_text: bool,
    matches: List<Picked>,
    /// `None` where only one item can be picked.
    ticked: Option<BTreeSet<usize>>,
}

impl Picker {
    /// With no `first`, Enter does nothing until the user has typed or moved.
    pub(super) fn new(items: Vec<Item>, first: Option<usize>, or_text: bool) -> Self {
        let all = (0..items.len()).map(Picked::Index).collect();
        Self {
            matches: match first {
                Some(index) => List::on(all, index),
                None => List::new(all),
            },
            columns: Columns::of(&items),
            query: Editor::new("Type to filter"),
            items,
            or_text,
            ticked: None,
        }
    }

    /// One in which Tab ticks items.
    pub(super) fn of_several(items: Vec<Item>) -> Self {
        let mut picker = Self::new(items, Some(0), false);
        picker.columns.label += wrap::width(TICKED);
        picker.ticked = Some(BTreeSet::new());
        picker
    }

    pub(super) fn ticked(&self) -> Option<Vec<usize>> {
        Some(self.ticked.as_ref()?.iter().copied().collect())
    }

    fn tick(&mut self) {
        if let (Some(Picked::Index(index)), Some(ticked)) = (self.picked(), &mut self.ticked)
            && !ticked.remove(&index)
        {
            ticked.insert(index);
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
            KeyCode::Tab => {
                self.tick();
                self.step(1);
            }
            KeyCode::Char(' ') if self.ticked.is_some() && self.query.is_empty() => self.tick(),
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
        let (fuzzy, mut matcher) = (pattern(&query), Matcher::default());
        let items = self.items.iter().enumerate();
        let mut ranked: Vec<_> = items
            .filter_map(|(index, it)| {
                Some((Reverse(it.rank(&query, &fuzzy, &mut matcher)?), index))
            })
            .collect();
        ranked.sort_unstable();
        let is_listed = matches!(ranked.first(), Some((Reverse(EXACT), _)));
        let typed = Picked::typed(&self.query).filter(|_| self.or_text && !is_listed);
        let listed = ranked.into_iter().map(|(_, index)| Picked::Index(index));
        listed.chain(typed).collect()
    }

    /// The same however few match, so that nothing moves under the user's eyes.
    pub(super) fn height(&self) -> u16 {
        let rows = (self.items.len() + usize::from(self.or_text)).clamp(1, LIST_ROWS);
        QUERY_ROWS + rows as u16
    }

    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, ready: bool, theme: &Theme) {
        let rule = u16::from(area.height >= self.height().min(ROWS_FOR_RULE));
        let heights = [
            Constraint::Length(1),
            Constraint::Length(rule),
            Constraint::Fill(1),
        ];
        let [query, rule, list] = Layout::vertical(heights).areas(area);
        self.query.draw(frame, query, theme);
        let line = Block::new().borders(Borders::TOP);
        frame.render_widget(line.border_style(theme.border), rule);
        if self.matches.items().is_empty() {
            frame.render_widget(Span::styled("  Nothing matches.", theme.muted), list);
        }
        let row = |picked: &Picked, is_selected, width: usize| match picked {
            Picked::Index(index) => {
                let (item, columns) = (&self.items[*index], self.columns.within(width));
                let tick = match &self.ticked {
                    Some(ticked) if ticked.contains(index) => TICKED,
                    Some(_) => "[ ] ",
                    None => "",
                };
                let label = wrap::clip(&format!("{tick}{}", item.label), columns.label);
                let label = choice(&label, is_selected, ready, theme);
                item.row(underlining(&self.query.text(), &label), columns, theme)
            }
            Picked::Text(text) => {
                let label = format!("Use “{}”", wrap::label(text));
                wrap::clip_row(choice(&label, is_selected, ready, theme).into(), width)
            }
        };
        self.matches.draw(list, frame.buffer_mut(), theme, row);
    }
}

fn pattern(query: &str) -> Pattern {
    let (case, accents) = (CaseMatching::Ignore, Normalization::Smart);
    Pattern::new(query, case, accents, AtomKind::Fuzzy)
}

/// Shows which letters of the label the query found.
fn underlining(query: &str, label: &Span) -> Row {
    let (mut found, mut letters) = (Vec::new(), Vec::new());
    let text = Utf32Str::new(&label.content, &mut letters);
    let score = pattern(query).indices(text, &mut Matcher::default(), &mut found);
    let graphemes = (0..).zip(label.content.graphemes(true));
    let spans = graphemes.map(|(index, grapheme)| {
        let style = match score.is_some() && found.contains(&index) {
            true => label.style.underlined(),
            false => label.style,
        };
        Span::styled(grapheme.to_owned(), style)
    });
    spans.collect()
}
