//! Finds an entry of the history by any words in it.

use ratatui::{buffer::Buffer, layout::Rect};

use super::{
    history::{Entry, History},
    one_line,
};
use crate::{
    editor::Editor,
    list::List,
    menu::{self, Matching},
    theme::Theme,
    wrap::Row,
};

/// How much stays in view before a match that lies far into an entry.
const LEAD_CHARS: usize = 12;

/// The draft waits untouched while this has the prompt.
pub(crate) struct Search {
    pub(crate) query: Editor,
    found: List<Entry>,
}

impl Search {
    pub(crate) fn new(history: &History) -> Self {
        let mut search = Self {
            query: Editor::new("Search what you have sent"),
            found: List::default(),
        };
        search.refresh(history);
        search
    }

    /// The newest first.
    pub(crate) fn refresh(&mut self, history: &History) {
        let query = self.query.as_str().to_lowercase();
        let found = history.entries().filter(|entry| {
            let text = entry.text.to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        });
        self.found = List::on_first(found.cloned().collect());
    }

    pub(crate) fn step(&mut self, rows: isize) {
        self.found.step(rows);
    }

    pub(crate) fn selected(&self) -> Option<&Entry> {
        self.found.selected()
    }

    pub(crate) fn height(&self, most: u16) -> u16 {
        menu::height(self.found.items().len().max(1), most)
    }

    pub(crate) fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let keys = "↑↓ choose · Enter accepts · Esc closes";
        let inner = menu::draw_rule("History", keys, area, buffer, theme);
        if self.found.items().is_empty() && !inner.is_empty() {
            let nothing = Row::styled("  Nothing found", theme.muted);
            buffer.set_line(inner.x, inner.y, &nothing, inner.width);
        }
        let query = self.query.as_str();
        self.found
            .draw(inner, buffer, theme, |entry, is_selected, width| {
                let text = excerpt(&entry.text, query, width);
                menu::matched_row(&text, query, Matching::Substring, is_selected, width, theme)
            });
    }
}

/// From the start, unless the query's first word would be out of view.
fn excerpt(text: &str, query: &str, width: usize) -> String {
    let word = query.split_whitespace().next().unwrap_or_default();
    let lower = text.to_lowercase();
    let before = lower
        .find(&word.to_lowercase())
        .map_or("", |start| &lower[..start]);
    match before.chars().count() {
        count if count + LEAD_CHARS < width.max(2 * LEAD_CHARS) => one_line(text),
        count => {
            let rest: String = text.chars().skip(count - LEAD_CHARS).collect();
            format!("…{}", one_line(&rest))
        }
    }
}
