//! The row that takes a query, below the transcript.

use agent_protocol::text::printable;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    layout::{Position, Rect},
    text::Span,
};
use unicode_segmentation::UnicodeSegmentation;

use super::Reading;
use crate::{
    app::App,
    keymap::Action,
    transcript::Direction,
    wrap::{self, Row},
};

const LABEL: &str = "Search: ";
const HINTS: &str = "↑ older · ↓ newer · Esc close";
const NO_MATCH: &str = "No match · Esc close";
const LONGEST_QUERY: usize = 200;

impl App {
    /// Returns whether it took the key.
    pub(super) fn search_key(&mut self, key: KeyEvent) -> bool {
        let action = self.keymap.action(key);
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        let Some((query, _)) = view.query() else {
            return false;
        };
        let kept = match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (KeyModifiers::NONE, KeyCode::Char(letter)) => {
                return self.reading_paste(&letter.to_string());
            }
            (_, KeyCode::Backspace) => query.grapheme_indices(true).next_back().map(|(at, _)| at),
            (KeyModifiers::CONTROL, KeyCode::Char('w')) => {
                query.trim_end().rfind(' ').map(|at| at + 1)
            }
            (KeyModifiers::CONTROL, KeyCode::Char('u')) => None,
            (_, code) => {
                match (code, action) {
                    (KeyCode::Enter | KeyCode::Up, _) => {
                        view.find(Direction::Older, transcript, &self.theme)
                    }
                    (KeyCode::Down, _) => view.find(Direction::Newer, transcript, &self.theme),
                    (KeyCode::Esc, _) | (_, Some(Action::BackOut)) => view.end_search(),
                    // No key edits a draft that the cursor is not in.
                    (_, None | Some(Action::Drafting(_) | Action::QuitIfEmpty)) => {}
                    _ => return false,
                }
                return true;
            }
        };
        let query = query[..kept.unwrap_or(0)].to_owned();
        view.set_query(query, transcript, &self.theme);
        true
    }

    /// Returns whether it took the text.
    pub(in crate::app) fn reading_paste(&mut self, text: &str) -> bool {
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        let Some((query, _)) = view.query() else {
            return false;
        };
        let line = text.split(['\r', '\n']).find(|line| !line.is_empty());
        let query = query.to_owned() + &printable(line.unwrap_or_default()).replace('\t', " ");
        view.set_query(
            query.chars().take(LONGEST_QUERY).collect(),
            transcript,
            &self.theme,
        );
        true
    }

    /// Returns where the query ends.
    pub(super) fn draw_search_bar(&self, frame: &mut Frame, area: Rect) -> Option<Position> {
        let (mut query, has_match) = self.reading.view.query().filter(|_| !area.is_empty())?;
        let (theme, width) = (&self.theme, usize::from(area.width));
        let hints = match has_match || query.trim().is_empty() {
            true => Span::styled(HINTS, theme.muted),
            false => Span::styled(NO_MATCH, theme.warning),
        };
        let room = width.saturating_sub(LABEL.len() + 1);
        while wrap::width(query) > room {
            query = &query[wrap::row_end(query, 0)..];
        }
        let used = LABEL.len() + wrap::width(query);
        let mut row = Row::from(vec![
            Span::styled(LABEL, theme.accent),
            Span::styled(query.to_owned(), theme.strong),
        ]);
        if let Some(gap @ 2..) = width.checked_sub(used + hints.width()) {
            row.extend([" ".repeat(gap).into(), hints]);
        }
        frame.render_widget(row, area);
        let column = u16::try_from(used).ok()?.min(area.width - 1);
        Some(Position::new(area.x + column, area.y))
    }
}
