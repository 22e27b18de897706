//! A question from the engine, in a frame that says who asks.

use std::time::{Duration, Instant};

use agent_protocol::{self as protocol, Asker, Choices, Expected, Inquiry, Question};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    widgets::{Block, BorderType},
};

use super::{
    FRAME_COLUMNS, FRAME_ROWS, Picked, Response, body::Body, border, form::Form, height_of, wording,
};
use crate::{
    editor::vertical,
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

/// How long the dialog must be on show, with no typing, before a key can answer it.
const GUARD: Duration = Duration::from_millis(400);
/// People pause between the words of a sentence.
const GUARD_OVER_DRAFT: Duration = Duration::from_secs(1);
/// As long as a title can be on the smallest screen.
const TITLE_CELLS: usize = 56;

pub(crate) struct Dialog {
    pub(crate) id: u64,
    question: Question,
    /// Whether the user was writing something else when it opened.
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

    /// The text and the options, if this is a list that one of the agent's own commands offers.
    fn own_list(&self) -> Option<(&str, &Choices)> {
        match &self.question {
            Question::Inquiry(Inquiry {
                asker: Asker::Agent,
                text,
                expected: Expected::Choice(choices),
                ..
            }) => Some((text, choices)),
            _ => None,
        }
    }

    /// Whether the user has just asked for it, so that it interrupts nothing.
    pub(crate) fn was_sought(&self) -> bool {
        self.own_list().is_some()
    }

    fn guard(&self) -> Duration {
        match self.over_draft {
            true => GUARD_OVER_DRAFT,
            false => GUARD,
        }
    }

    fn is_guarded(&self, now: Instant) -> bool {
        self.guarded_until.is_none_or(|until| now < until)
    }

    /// Otherwise Esc interrupts, so no run of questions can keep a plugin going.
    pub(crate) fn esc_declines(&self, now: Instant) -> bool {
        let is_inquiry = matches!(self.question, Question::Inquiry(_));
        self.was_sought() || (is_inquiry && !self.is_guarded(now))
    }

    /// When the dialog will next look different by itself.
    pub(crate) fn next_change(&self, now: Instant) -> Option<Instant> {
        self.guarded_until.filter(|&until| now < until)
    }

    /// The theme to show the screen in, while its option is selected.
    pub(crate) fn preview(&self) -> Option<&protocol::Theme> {
        match (self.own_list()?, self.form.picked()?) {
            ((_, choices), Picked::Index(index)) => choices.options.get(index)?.theme.as_ref(),
            _ => None,
        }
    }

    /// Not while what is typed may be the rest of a draft.
    fn takes_text(&self, now: Instant) -> bool {
        self.form.takes_text() && !(self.over_draft && self.is_guarded(now))
    }

    /// Returns whether it took the text.
    pub(crate) fn paste(&mut self, text: &str, now: Instant) -> bool {
        let taken = self.takes_text(now);
        if taken {
            self.form.paste(text);
        }
        taken
    }

    pub(crate) fn restyle(&mut self) {
        self.body.restyle();
    }

    /// Returns whether it has anything to scroll.
    pub(crate) fn scroll(&mut self, scroll: Scroll) -> bool {
        match &mut self.form {
            _ if self.body.overflows() => self.body.scroll(scroll),
            Form::Picker(picker) => return picker.scroll(scroll),
            _ => return false,
        }
        true
    }

    pub(crate) fn on_key(&mut self, key: KeyEvent, now: Instant) -> Response {
        let guarded = self.is_guarded(now);
        let plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        let is_list = matches!(self.form, Form::Options(_) | Form::Picker(_));
        let is_buttons = matches!(self.form, Form::Buttons(_));
        let response = match (key.code, vertical(key)) {
            (KeyCode::Enter, _) if guarded => Response::Stray,
            (_, Some(rows)) if is_list || is_buttons => self.step(rows, guarded),
            _ if self.takes_text(now) => self.form.on_key(key, &self.question),
            _ if guarded || !plain => Response::Stray,
            (KeyCode::Home, _) => self.scroll_body(Scroll::Top),
            (KeyCode::End, _) => self.scroll_body(Scroll::Bottom),
            _ => self.form.on_key(key, &self.question),
        };
        // Each stray key renews the guard, so that no letter of a sentence answers.
        if let Response::Stray = response {
            self.guarded_until = self.guarded_until.map(|_| now + self.guard());
        }
        response
    }

    fn step(&mut self, rows: isize, guarded: bool) -> Response {
        match &mut self.form {
            Form::Buttons(_) if self.body.overflows() => self.body.scroll(Scroll::Rows(rows)),
            // An arrow that was meant for the draft must not change what Enter allows.
            _ if guarded && matches!(self.question, Question::Approval(_)) => {}
            Form::Buttons(buttons) => buttons.step(rows),
            Form::Options(options) => options.step(rows),
            Form::Picker(picker) => picker.step(rows),
            Form::Reason(_) | Form::Text(_) | Form::Secret(_) => {}
        }
        Response::Handled
    }

    fn scroll_body(&mut self, scroll: Scroll) -> Response {
        self.body.scroll(scroll);
        Response::Handled
    }

    /// The text of one of the agent's own lists, where it is short enough to stand in the border.
    fn heading(&self) -> Option<String> {
        let (text, _) = self.own_list()?;
        (!text.contains('\n') && wrap::width(text) <= TITLE_CELLS).then(|| wrap::label(text))
    }

    fn pinned(&self, width: u16, theme: &Theme) -> Vec<Row> {
        match (&self.question, &self.form) {
            (Question::Approval(approval), Form::Buttons(_)) => {
                wording::pinned_rules(approval, width.into(), theme)
            }
            _ => Vec::new(),
        }
    }

    /// How many rows it takes of `room`.
    pub(crate) fn height(&mut self, room: Rect, theme: &Theme) -> u16 {
        let rows: u16 = self.heights(room, theme).iter().sum();
        (rows + FRAME_ROWS).min(room.height)
    }

    /// Of the body, the gap, the pinned rows and the form. A long body leaves the form half.
    fn heights(&mut self, room: Rect, theme: &Theme) -> [u16; 4] {
        let width = room.width.saturating_sub(FRAME_COLUMNS);
        let has_heading = self.heading().is_some();
        let body = self.body.lay_out(width, |width| match &self.question {
            _ if has_heading => Vec::new(),
            Question::Approval(approval) => wording::approval(approval, width, theme),
            Question::Inquiry(inquiry) => wording::inquiry(inquiry, width, theme),
        });
        let (gap, pinned) = (body.min(1), height_of(&self.pinned(width, theme)));
        let rows = room.height.saturating_sub(FRAME_ROWS + gap + pinned);
        let form = self.form.height(width, theme);
        let form = form.min(rows - body.min(rows / 2)).max(1);
        [body.min(rows.saturating_sub(form)), gap, pinned, form]
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, now: Instant, theme: &Theme) {
        let wants_key = matches!(self.form, Form::Secret(_));
        let is_expected = (self.was_sought() || wants_key) && !self.over_draft;
        let wait = if is_expected {
            Duration::ZERO
        } else {
            self.guard()
        };
        self.guarded_until.get_or_insert(now + wait);
        let mut border = self.border(now, theme);
        let heights = self.heights(area, theme).map(Constraint::Length);
        let [body, gap, pinned, form] = Layout::vertical(heights).areas(border.inner(area));
        self.body.draw(body, frame.buffer_mut());
        frame.render_widget(self.body.what_is_hidden(theme), gap);
        wrap::paint(
            &self.pinned(pinned.width, theme),
            pinned,
            frame.buffer_mut(),
        );
        self.form.draw(frame, form, !self.is_guarded(now), theme);
        if let Form::Options(options) = &self.form
            && let Some(place) = options.place()
        {
            border = border.title_bottom(place);
        }
        frame.render_widget(border, area);
    }

    /// A plugin's text stays inside the border, so it can change neither that nor the title.
    fn border(&self, now: Instant, theme: &Theme) -> Block<'static> {
        let keys = self.keys(now);
        let asker = match &self.question {
            Question::Approval(approval) => {
                let title = format!("Allow {}?", wrap::label(&approval.tool));
                return border(&title, &keys, theme.warning, theme);
            }
            Question::Inquiry(inquiry) => &inquiry.asker,
        };
        let from_outside =
            |title: &str| border(title, &keys, theme.accent, theme).border_type(BorderType::Double);
        match asker {
            Asker::Model => from_outside("The model asks"),
            Asker::Plugin(name) => from_outside(&format!("The plugin {} asks", wrap::label(name))),
            Asker::Server(name) => {
                from_outside(&format!("The MCP server {} asks", wrap::label(name)))
            }
            Asker::Plan => border("◆ The plan is ready", &keys, theme.accent, theme),
            Asker::Agent if self.was_sought() => {
                let title = self.heading().unwrap_or_else(|| "◆ agent".to_owned());
                border(&title, &keys, theme.border, theme)
            }
            _ => border("◆ agent asks", &keys, theme.warning, theme),
        }
    }

    fn keys(&self, now: Instant) -> String {
        let ticked = self.form.ticked().map(|ticked| match ticked.len() {
            0 => "Tab ticks · Enter takes this one · ".to_owned(),
            count => format!("Tab ticks · Enter takes {count} · "),
        });
        let answering = match self.form {
            Form::Options(_) | Form::Picker(_) => "↑↓ choose · Enter accepts · ",
            Form::Reason(_) => "Enter sends · Backspace goes back · ",
            Form::Buttons(_) | Form::Text(_) | Form::Secret(_) => "",
        };
        let leaving = match self.esc_declines(now) {
            _ if self.was_sought() => "closes",
            true => "declines",
            false => "interrupts",
        };
        let answering = ticked.as_deref().unwrap_or(answering);
        format!("{answering}Esc {leaving}")
    }
}
