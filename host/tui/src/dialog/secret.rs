//! A field that shows how much was typed, but not what.

use agent_protocol::Answer;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{Frame, layout::Rect};

use super::Response;
use crate::{theme::Theme, wrap::Row};

#[derive(Default)]
pub(super) struct Secret(String);

impl Secret {
    pub(super) fn paste(&mut self, text: &str) {
        self.0 += text.trim();
    }

    pub(super) fn on_key(&mut self, key: KeyEvent) -> Response {
        match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (_, KeyCode::Enter) => {
                let text = self.0.clone();
                return Response::Answered(Answer::Text { text });
            }
            (_, KeyCode::Backspace) => _ = self.0.pop(),
            (KeyModifiers::CONTROL, KeyCode::Char('u' | 'w')) => self.0.clear(),
            (KeyModifiers::NONE, KeyCode::Char(letter)) => self.0.push(letter),
            _ => {}
        }
        Response::Handled
    }

    pub(super) fn draw(&self, frame: &mut Frame, area: Rect, theme: &Theme) {
        let typed = u16::try_from(self.0.chars().count()).unwrap_or(u16::MAX);
        let dots = typed.min(area.width.saturating_sub(1));
        let row = match dots {
            0 => Row::styled("Paste it, then Enter. It stays hidden.", theme.muted),
            _ => Row::styled("•".repeat(dots.into()), theme.text),
        };
        frame.render_widget(row, area);
        frame.set_cursor_position((area.x + dots, area.y));
    }
}
