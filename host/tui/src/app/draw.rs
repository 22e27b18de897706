//! Where each part goes on the screen.

use std::time::Instant;

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    widgets::{Block, BorderType, Padding},
};

use super::App;
use crate::{status, wrap::Row};

const MAX_PROMPT_ROWS: u16 = 12;
/// The status line, and the gap above a dialog.
const ROWS_BESIDE_DIALOG: u16 = 2;

impl App {
    /// When the screen will next change with no event. `None` lets the program sleep.
    pub(crate) fn next_change(&self, now: Instant) -> Option<Instant> {
        match &self.dialog {
            Some(dialog) => dialog.next_change(now),
            None => self.turn.as_ref().map(|_| now + status::SPINNER_STEP),
        }
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, now: Instant) {
        let screen = frame.area();
        let working = self.turn.is_some() && self.dialog.is_none();
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(if working { 2 } else { 1 }),
            Constraint::Length(self.input_height(screen)),
            Constraint::Length(1),
        ];
        let [transcript, activity, input, footer] = Layout::vertical(heights).areas(screen);
        // Text lines up with that inside the prompt's border.
        let inset = |area: Rect| area.inner(Margin::new(2, 0));

        let (buffer, theme) = (frame.buffer_mut(), &self.theme);
        self.view
            .draw(&mut self.transcript, inset(transcript), buffer, theme);
        if let Some(activity) = inset(activity).rows().next_back() {
            self.draw_activity(frame, activity, now);
        }
        match &mut self.dialog {
            Some(dialog) => dialog.draw(frame, input, now, &self.theme),
            None => self.draw_prompt(frame, input),
        }
        let footer = inset(footer);
        let status = status::row(&self.status, self.usage, footer.width.into(), &self.theme);
        frame.render_widget(status, footer);
    }

    fn input_height(&mut self, screen: Rect) -> u16 {
        match &mut self.dialog {
            Some(dialog) => {
                let most = screen.height.saturating_sub(ROWS_BESIDE_DIALOG);
                dialog.height(screen.width, &self.theme).min(most)
            }
            None => {
                let width = self.prompt_border().inner(screen).width;
                let most = (screen.height / 3).clamp(1, MAX_PROMPT_ROWS);
                self.prompt.height(width, most) + 2
            }
        }
    }

    fn draw_activity(&self, frame: &mut Frame, area: Rect, now: Instant) {
        let theme = &self.theme;
        let row = match (&self.hint, &self.turn) {
            (Some(hint), _) => Row::styled(hint.clone(), theme.warning),
            (None, Some(turn)) if self.dialog.is_none() => turn.row(now, theme),
            (None, _) => Row::default(),
        };
        frame.render_widget(row, area);
    }

    fn prompt_border(&self) -> Block<'static> {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.border)
            .padding(Padding::left(1))
    }

    fn draw_prompt(&mut self, frame: &mut Frame, area: Rect) {
        let mut border = self.prompt_border();
        if !self.view.is_following() {
            let more = Row::styled(" ↓ more below · PgDn ", self.theme.accent.not_dim());
            border = border.title(more.right_aligned());
        }
        let inner = border.inner(area);
        frame.render_widget(border, area);
        self.prompt.draw(frame, inner, &self.theme);
    }
}
