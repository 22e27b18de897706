//! A question from the engine, in a frame that says who asks.

mod body;
mod form;

use std::time::{Duration, Instant};

use agent_protocol::{Answer, Asker, Inquiry, Question};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Span,
    widgets::{Block, BorderType, Padding},
};

use self::{body::Body, form::Form};
use crate::{
    editor::Editor,
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

/// How long the dialog must be on show, with no typing, before a key can answer it.
const GUARD: Duration = Duration::from_millis(400);
/// The border and the padding, on both sides.
const FRAME_COLUMNS: u16 = 4;
/// The border, and the gap above the form.
const FRAME_ROWS: u16 = 3;

/// What became of a key.
pub(crate) enum Response {
    Answered(Answer),
    Handled,
    /// The user seems to be typing a draft still.
    Stray,
}

pub(crate) struct Dialog {
    pub(crate) id: u64,
    question: Question,
    /// Whether the user had a draft when it opened.
    over_draft: bool,
    /// Unset until the first frame that shows the dialog.
    guarded_until: Option<Instant>,
    body: Body,
    form: Form,
}

impl Dialog {
    pub(crate) fn new(id: u64, question: Question, over_draft: bool) -> Self {
        Self {
            id,
            over_draft,
            guarded_until: None,
            body: Body::default(),
            form: Form::new(&question),
            question,
        }
    }

    fn is_guarded(&self, now: Instant) -> bool {
        self.guarded_until.is_none_or(|until| now < until)
    }

    /// Otherwise Esc interrupts, so no run of questions can keep a plugin going.
    pub(crate) fn esc_declines(&self, now: Instant) -> bool {
        matches!(self.question, Question::Inquiry(_)) && !self.is_guarded(now)
    }

    /// When the dialog will next look different by itself.
    pub(crate) fn next_change(&self, now: Instant) -> Option<Instant> {
        self.guarded_until.filter(|&until| now < until)
    }

    /// Its field, unless what is typed now may be the rest of a draft.
    pub(crate) fn editor(&mut self, now: Instant) -> Option<&mut Editor> {
        let for_draft = self.over_draft && self.is_guarded(now);
        self.form.editor().filter(|_| !for_draft)
    }

    pub(crate) fn restyle(&mut self) {
        self.body.restyle();
    }

    /// Returns whether it has anything to scroll.
    pub(crate) fn scroll(&mut self, scroll: Scroll) -> bool {
        match &mut self.form {
            _ if self.body.overflows() => self.body.scroll(scroll),
            Form::Options(list) if list.overflows() => list.scroll(scroll),
            _ => return false,
        }
        true
    }

    pub(crate) fn on_key(&mut self, key: KeyEvent, now: Instant) -> Response {
        let guarded = self.is_guarded(now);
        let plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        let writing = self.editor(now).is_some();
        let response = match (key.code, &mut self.form) {
            (KeyCode::Enter, _) if guarded => Response::Stray,
            _ if writing => self.form.on_key(key),
            (KeyCode::Up, _) => self.step(-1),
            (KeyCode::Down, _) => self.step(1),
            _ if guarded || !plain => Response::Stray,
            (KeyCode::Home, Form::Buttons { .. }) => self.step(isize::MIN),
            (KeyCode::End, Form::Buttons { .. }) => self.step(isize::MAX),
            _ => self.form.on_key(key),
        };
        // Each stray key renews the guard, so that no letter of a sentence answers.
        if let Response::Stray = response {
            self.guarded_until = self.guarded_until.map(|_| now + GUARD);
        }
        response
    }

    fn step(&mut self, rows: isize) -> Response {
        match &mut self.form {
            Form::Options(list) => list.step(rows),
            _ => self.body.scroll(Scroll::Rows(rows)),
        }
        Response::Handled
    }

    /// How many rows it takes of `room`.
    pub(crate) fn height(&mut self, room: Rect, theme: &Theme) -> u16 {
        let (body, form) = self.heights(room, theme);
        body.saturating_add(form + FRAME_ROWS).min(room.height)
    }

    /// What the body wants, and what the form gets: up to half, or all that the body leaves.
    fn heights(&mut self, room: Rect, theme: &Theme) -> (u16, u16) {
        let width = room.width.saturating_sub(FRAME_COLUMNS);
        let rows = room.height.saturating_sub(FRAME_ROWS);
        let body = self.body.lay_out(&self.question, width, theme);
        (body, self.form.height(width, rows - body.min(rows / 2)))
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, now: Instant, theme: &Theme) {
        self.guarded_until.get_or_insert(now + GUARD);
        let border = self.border(now, theme);
        let (_, form) = self.heights(area, theme);
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(form),
        ];
        let [body, gap, form] = Layout::vertical(heights).areas(border.inner(area));
        frame.render_widget(border, area);
        self.body.draw(body, frame.buffer_mut());
        frame.render_widget(self.body.what_is_hidden(theme), gap);
        self.form.draw(frame, form, !self.is_guarded(now), theme);
    }

    /// A plugin's text stays inside the border, so it can change neither that nor the title.
    fn border(&self, now: Instant, theme: &Theme) -> Block<'static> {
        let own = |title| (title, BorderType::Rounded, theme.warning);
        let (title, lines, style) = match &self.question {
            Question::Approval(approval) => {
                own(format!(" Allow {}? ", wrap::label(&approval.tool)))
            }
            Question::Inquiry(Inquiry {
                asker: Asker::Agent,
                ..
            }) => own(" ◆ agent asks ".to_owned()),
            Question::Inquiry(Inquiry {
                asker: Asker::Model,
                ..
            }) => (
                " The model asks ".to_owned(),
                BorderType::Double,
                theme.accent,
            ),
            Question::Inquiry(Inquiry {
                asker: Asker::Plugin(plugin),
                ..
            }) => {
                let title = format!(" The plugin {} asks ", wrap::label(plugin));
                (title, BorderType::Double, theme.accent)
            }
        };
        let keys = match self.esc_declines(now) {
            true => " Esc declines ",
            false => " Esc interrupts ",
        };
        Block::bordered()
            .border_type(lines)
            .border_style(style)
            .padding(Padding::horizontal(1))
            .title(Span::styled(title, theme.strong))
            .title_bottom(Row::styled(keys, theme.muted).right_aligned())
    }
}
