//! What keys, pastes and the wheel do.

use std::time::Instant;

use agent_protocol::{Answer, Mode, Request};
use crossterm::event::{Event, KeyEvent, MouseEventKind};

use super::{App, Effect};
use crate::{
    dialog::Response,
    keymap::{self, Action, ReadingAction, Scroll},
};

const WHEEL_ROWS: isize = 3;

impl App {
    pub(crate) fn on_input(&mut self, input: Event, now: Instant) -> Option<Effect> {
        match input {
            Event::Key(key) if !key.is_release() => return self.on_key(key, now),
            Event::Paste(text) => match self.dialog.as_mut().map(|dialog| dialog.editor(now)) {
                Some(Some(field)) => field.paste(&text),
                Some(None) => self.drafting_paste(&text),
                None if self.reading_paste(&text) => {}
                None => self.drafting_paste(&text),
            },
            Event::Mouse(mouse) => {
                let taken = match mouse.kind {
                    MouseEventKind::ScrollUp => self.scroll_dialog(Scroll::Rows(-WHEEL_ROWS)),
                    MouseEventKind::ScrollDown => self.scroll_dialog(Scroll::Rows(WHEEL_ROWS)),
                    _ => false,
                };
                if !taken {
                    return self.reading_mouse(mouse, now);
                }
            }
            _ => {}
        }
        None
    }

    fn on_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        self.hint = None;
        let at_prompt = self.dialog.is_none();
        if at_prompt && (self.reading_key(key) || self.drafting_intercepts(key)) {
            return None;
        }
        let busy = self.activity.is_busy() || !at_prompt;
        match keymap::action(key) {
            Some(Action::Interrupt) => self.escape(now),
            Some(Action::BackOut) if busy => self.send(Request::Cancel),
            Some(Action::BackOut | Action::QuitIfEmpty) if at_prompt && self.draft_is_empty() => {
                return Some(Effect::Quit);
            }
            Some(Action::BackOut) => self.clear_draft(),
            Some(Action::Drafting(action)) if at_prompt => return self.drafting_action(action),
            Some(Action::Reading(ReadingAction::Scroll(scroll))) if self.scroll_dialog(scroll) => {}
            Some(Action::Reading(action)) => return self.reading_action(action),
            Some(Action::CycleMode) => self.cycle_mode(),
            Some(Action::Suspend) => return Some(Effect::Suspend),
            Some(Action::Repaint) => return Some(Effect::Repaint),
            _ => return self.type_key(key, now),
        }
        None
    }

    fn escape(&mut self, now: Instant) {
        match &self.dialog {
            Some(dialog) if dialog.esc_declines(now) => {
                self.answer(dialog.id, Answer::No { reason: None })
            }
            // Even when all looks idle, a plugin may be in a hook or finding completions.
            _ => self.send(Request::Cancel),
        }
    }

    fn answer(&mut self, id: u64, answer: Answer) {
        self.send(Request::Answer { id, answer });
        self.close_dialog(id);
    }

    fn type_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        let Some(dialog) = &mut self.dialog else {
            if let Some(name) = keymap::bindable(key).and_then(|key| self.commands.bound_to(key)) {
                return self.run_command(name.to_owned(), String::new());
            }
            self.drafting_key(key);
            return None;
        };
        let id = dialog.id;
        match dialog.on_key(key, now) {
            Response::Answered(answer) => self.answer(id, answer),
            // The rest of a sentence that the dialog broke into. An early `y` starts no draft.
            Response::Stray if !self.draft_is_empty() && keymap::action(key).is_none() => {
                self.drafting_key(key);
            }
            Response::Stray | Response::Handled => {}
        }
        None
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
    fn scroll_dialog(&mut self, scroll: Scroll) -> bool {
        self.dialog
            .as_mut()
            .is_some_and(|dialog| dialog.scroll(scroll))
    }
}
