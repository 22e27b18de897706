//! Where each part goes on the screen.

use std::time::Instant;

use agent_protocol::Slot;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    text::Span,
    widgets::{Block, Borders, Padding},
};

use super::App;
use crate::{
    activity::SPINNER_STEP,
    keymap::Action,
    status,
    wrap::{self, Row},
};

/// The status line, and the gap above a dialog.
const ROWS_BESIDE_DIALOG: u16 = 2;
/// The status line, and the activity with the gap above it.
const ROWS_BESIDE_PROMPT: u16 = 3;
const SIDEBAR_COLUMNS: u16 = 34;
/// On a narrower screen, the sidebar's widgets go above the prompt.
const COLUMNS_FOR_SIDEBAR: u16 = 100;
/// A tall dialog can leave fewer, which would show nothing worth seeing.
const ROWS_FOR_SIDEBAR: u16 = 3;
const MAX_STRIP_ROWS: u16 = 10;

/// What stands above and below the prompt.
#[derive(Default)]
struct Surroundings {
    above: Vec<Row>,
    menu_height: u16,
    below: Vec<Row>,
}

impl App {
    /// When the screen will next change with no event. `None` lets the program sleep.
    pub(crate) fn next_change(&self, now: Instant) -> Option<Instant> {
        let own = match &self.dialog {
            Some(dialog) => dialog.next_change(now),
            None => self.activity.is_busy().then(|| now + SPINNER_STEP),
        };
        own.into_iter().chain(self.reading_changes(now)).min()
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, now: Instant) {
        let screen = frame.area();
        frame.buffer_mut().set_style(screen, self.theme.screen);
        let input_height = self.input_height(screen);
        let around = self.surroundings(screen, input_height);
        let rows = |rows: &[Row]| u16::try_from(rows.len()).unwrap_or(MAX_STRIP_ROWS);
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(rows(&around.above)),
            Constraint::Length(around.menu_height),
            Constraint::Length(input_height),
            Constraint::Length(rows(&around.below)),
            Constraint::Length(1),
        ];
        let [top, above, menu, input, below, footer] = Layout::vertical(heights).areas(screen);

        let conversation = self.draw_sidebar(frame, top);
        self.draw_conversation(frame, inset(conversation), now);
        wrap::paint(&around.above, inset(above), frame.buffer_mut());
        self.draw_above_prompt(frame, inset(menu));
        match (&mut self.dialog, &mut self.panel) {
            (Some(dialog), _) => dialog.draw(frame, input, now, &self.theme),
            (None, Some(panel)) => panel.draw(frame, input, &self.theme),
            (None, None) => self.draw_prompt(frame, input),
        }
        wrap::paint(&around.below, inset(below), frame.buffer_mut());
        let footer = inset(footer);
        let width = footer.width.into();
        let status = status::row(
            &self.status,
            &self.meters,
            &self.widgets,
            width,
            &self.theme,
        );
        frame.render_widget(status, footer);
        if let (None, None, Some(caret)) = (&self.dialog, &self.panel, self.reading_cursor()) {
            frame.set_cursor_position(caret);
        }
    }

    /// Widgets get half of what the prompt leaves. Nothing of theirs stands next to a dialog.
    fn surroundings(&mut self, screen: Rect, input_height: u16) -> Surroundings {
        if self.dialog.is_some() || self.panel.is_some() {
            return Surroundings::default();
        }
        let spare = screen
            .height
            .saturating_sub(input_height + ROWS_BESIDE_PROMPT);
        let menu_height = self.above_prompt_height(spare - spare / 3);
        let strip = |slots: &[Slot], height: u16| {
            let (width, height) = (inset(screen).width, height.min(MAX_STRIP_ROWS));
            self.widgets
                .strip(slots, width.into(), height.into(), &self.theme)
        };
        let above = match screen.width {
            _ if self.menu_is_open() => &[][..],
            ..COLUMNS_FOR_SIDEBAR if !self.sidebar_hidden => &[Slot::Sidebar, Slot::AbovePrompt],
            _ => &[Slot::AbovePrompt],
        };
        Surroundings {
            above: strip(above, spare / 3),
            menu_height,
            below: strip(&[Slot::BelowPrompt], spare / 6),
        }
    }

    /// Returns what it leaves of `area`.
    fn draw_sidebar(&self, frame: &mut Frame, area: Rect) -> Rect {
        let fits = area.width >= COLUMNS_FOR_SIDEBAR && area.height >= ROWS_FOR_SIDEBAR;
        if !fits || self.sidebar_hidden || !self.widgets.has_sidebar() {
            return area;
        }
        let widths = [Constraint::Fill(1), Constraint::Length(SIDEBAR_COLUMNS)];
        let [rest, sidebar] = Layout::horizontal(widths).areas(area);
        let border = Block::new()
            .borders(Borders::LEFT)
            .border_style(self.theme.border)
            .padding(Padding::horizontal(1));
        let inner = border.inner(sidebar);
        frame.render_widget(border, sidebar);
        let rows = self
            .widgets
            .sidebar(inner.width.into(), inner.height.into(), &self.theme);
        wrap::paint(&rows, inner, frame.buffer_mut());
        rest
    }

    fn draw_conversation(&mut self, frame: &mut Frame, area: Rect, now: Instant) {
        let interrupt = self.keymap.label(Action::Interrupt);
        let doing = self.activity.row(now, &interrupt, &self.theme);
        let doing = doing.filter(|_| self.dialog.is_none());
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(if doing.is_some() { 2 } else { 1 }),
        ];
        let [transcript, activity] = Layout::vertical(heights).areas(area);
        self.draw_transcript(frame, transcript, now);
        let remark = match (&self.hint, &self.confirmation) {
            (Some(hint), _) => Some(Span::styled(wrap::label(hint), self.theme.warning)),
            (None, Some(text)) => Some(Span::styled(wrap::label(text), self.theme.muted)),
            (None, None) => None,
        };
        // A remark takes the gap above the activity, so that it neither hides nor moves anything.
        let rows = doing.into_iter().chain(remark.map(Row::from));
        for (row, place) in rows.zip(activity.rows().rev()) {
            frame.render_widget(wrap::clip_row(row, place.width.into()), place);
        }
    }

    fn input_height(&mut self, screen: Rect) -> u16 {
        let height = screen.height.saturating_sub(ROWS_BESIDE_DIALOG);
        let room = Rect { height, ..screen };
        match (&mut self.dialog, &mut self.panel) {
            (Some(dialog), _) => dialog.height(room, &self.theme),
            (None, Some(panel)) => panel.height(room, &self.theme),
            (None, None) => self.prompt_height(screen),
        }
    }
}

/// Text lines up with that inside the prompt's border.
fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(2, 0))
}
