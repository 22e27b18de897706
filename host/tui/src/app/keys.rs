//! What keys, pastes and the wheel do.

use std::time::Instant;

use agent_protocol::{Mode, Part, Request};
use crossterm::event::{Event, KeyEvent, MouseEventKind};

use super::{App, Effect};
use crate::{
    approval::{Dialog, Response},
    command::{self, Command},
    keymap::{self, Action, Scroll},
};

const WHEEL_ROWS: isize = 3;

impl App {
    pub(crate) fn on_input(&mut self, input: Event, now: Instant) -> Option<Effect> {
        match input {
            Event::Key(key) if !key.is_release() => return self.on_key(key, now),
            Event::Paste(text) => {
                let reason = self.dialog.as_mut().and_then(Dialog::editor);
                reason.unwrap_or(&mut self.prompt).paste(&text);
            }
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => self.scroll(Scroll::Rows(-WHEEL_ROWS)),
                MouseEventKind::ScrollDown => self.scroll(Scroll::Rows(WHEEL_ROWS)),
                _ => {}
            },
            _ => {}
        }
        None
    }

    fn on_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        self.hint = None;
        let at_prompt = self.dialog.is_none();
        match keymap::action(key) {
            Some(Action::Interrupt | Action::BackOut) if self.turn.is_some() => {
                self.send(Request::Cancel);
            }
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

    fn type_key(&mut self, key: KeyEvent, now: Instant) {
        let Some(dialog) = &mut self.dialog else {
            return self.prompt.on_key(key);
        };
        match dialog.on_key(key, now) {
            Response::Answered(answer) => {
                let id = dialog.id;
                self.send(Request::Answer { id, answer });
                self.close_dialog(id);
            }
            // The rest of a sentence that the dialog broke into. An early `y` starts no draft.
            Response::Stray if !self.prompt.is_empty() && keymap::action(key).is_none() => {
                self.prompt.on_key(key);
            }
            Response::Stray | Response::Handled => {}
        }
    }

    fn submit(&mut self) -> Option<Effect> {
        let draft = self.prompt.text();
        match command::parse(&draft) {
            Some(Ok(Command::Exit)) => return Some(Effect::Quit),
            Some(Err(hint)) => self.hint = Some(hint),
            None if draft.trim().is_empty() => self.view.scroll(Scroll::Bottom),
            None if self.turn.is_some() => {
                self.hint = Some("Still working. Wait to send, or Esc to interrupt.".to_owned());
            }
            None => {
                self.prompt.clear();
                self.start_turn(vec![Part::text(draft)]);
            }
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
    fn scroll(&mut self, scroll: Scroll) {
        match &mut self.dialog {
            Some(dialog) if dialog.overflows() => dialog.scroll(scroll),
            _ => self.view.scroll(scroll),
        }
    }
}
