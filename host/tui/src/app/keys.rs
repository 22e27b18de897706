//! What keys, pastes and the wheel do.

use std::time::Instant;

use agent_protocol::{Answer, Mode, Request};
use crossterm::event::{Event, KeyCode, KeyEvent, MouseEventKind};

use super::{App, Effect};
use crate::{
    dialog::Response,
    keymap::{self, Action, Scroll},
};

const WHEEL_ROWS: isize = 3;

impl App {
    pub(crate) fn on_input(&mut self, input: Event, now: Instant) -> Option<Effect> {
        let mut effect = None;
        match input {
            Event::Key(key) if !key.is_release() => effect = self.on_key(key, now),
            Event::Paste(text) => {
                let field = self.dialog.as_mut().and_then(|dialog| dialog.editor(now));
                field.unwrap_or(&mut self.prompt).paste(&text);
            }
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => self.scroll(Scroll::Rows(-WHEEL_ROWS)),
                MouseEventKind::ScrollDown => self.scroll(Scroll::Rows(WHEEL_ROWS)),
                _ => {}
            },
            _ => {}
        }
        self.follow_draft();
        effect
    }

    fn on_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        self.hint = None;
        let at_prompt = self.dialog.is_none();
        let busy = self.activity.is_busy() || !at_prompt;
        match keymap::action(key) {
            Some(Action::Interrupt) => self.escape(now),
            Some(Action::BackOut) if busy => self.send(Request::Cancel),
            Some(Action::BackOut | Action::QuitIfEmpty) if at_prompt && self.prompt.is_empty() => {
                return Some(Effect::Quit);
            }
            Some(Action::BackOut) => self.prompt.clear(),
            Some(Action::Submit) if at_prompt => return self.submit(),
            Some(Action::CycleMode) => self.cycle_mode(),
            Some(Action::Scroll(scroll)) => self.scroll(scroll),
            Some(Action::Suspend) => return Some(Effect::Suspend),
            Some(Action::Repaint) => return Some(Effect::Repaint),
            _ => self.type_key(key, now),
        }
        None
    }

    fn escape(&mut self, now: Instant) {
        let only_closes_menu = self.menu.is_open() && self.activity.is_busy();
        self.menu.dismiss();
        match &self.dialog {
            Some(dialog) if dialog.esc_declines(now) => {
                self.answer(dialog.id, Answer::No { reason: None })
            }
            None if only_closes_menu => {}
            // Even when all looks idle, a plugin may be in a hook or finding completions.
            _ => self.send(Request::Cancel),
        }
    }

    fn answer(&mut self, id: u64, answer: Answer) {
        self.send(Request::Answer { id, answer });
        self.close_dialog(id);
    }

    fn type_key(&mut self, key: KeyEvent, now: Instant) {
        let Some(dialog) = &mut self.dialog else {
            return self.type_at_prompt(key);
        };
        let id = dialog.id;
        match dialog.on_key(key, now) {
            Response::Answered(answer) => self.answer(id, answer),
            // The rest of a sentence that the dialog broke into. An early `y` starts no draft.
            Response::Stray if !self.prompt.is_empty() && keymap::action(key).is_none() => {
                self.prompt.on_key(key);
            }
            Response::Stray | Response::Handled => {}
        }
    }

    fn type_at_prompt(&mut self, key: KeyEvent) {
        if let Some(name) = keymap::bindable(key).and_then(|key| self.commands.bound_to(key)) {
            return self.run_command(name.to_owned(), String::new());
        }
        match (key.code, self.menu.best()) {
            (KeyCode::Tab, Some(draft)) => self.prompt.replace(draft),
            (KeyCode::Tab, None) if self.menu.is_following() => {}
            (KeyCode::Up, Some(_)) => self.menu.step(-1),
            (KeyCode::Down, Some(_)) => self.menu.step(1),
            _ => self.prompt.on_key(key),
        }
    }

    fn cycle_mode(&mut self) {
        let modes = Mode::ALL.into_iter().cycle();
        let next = modes.skip_while(|&mode| mode != self.status.mode).nth(1);
        let mode = next.unwrap_or_default();
        // The next press may come before the engine's answer.
        self.status.mode = mode;
        self.send(Request::SetMode { mode });
    }

    /// A dialog that shows all it has leaves scrolling to the transcript.
    fn scroll(&mut self, scroll: Scroll) {
        if !self
            .dialog
            .as_mut()
            .is_some_and(|dialog| dialog.scroll(scroll))
        {
            self.view.scroll(scroll);
        }
    }
}
