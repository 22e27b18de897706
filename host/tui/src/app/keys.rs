//! Where keys, pastes and the mouse go, and what the actions do.

use std::time::Instant;

use agent_protocol::{Answer, Mode, Request};
use crossterm::event::{Event, KeyCode, KeyEvent, MouseEvent, MouseEventKind};

use super::{App, Effect, panel::Panel};
use crate::{
    dialog::{DECLINED, Response},
    keymap::{Action, ReadingAction, Scroll, Target},
};

const WHEEL_ROWS: isize = 3;

impl App {
    pub(crate) fn on_input(&mut self, input: Event, now: Instant) -> Option<Effect> {
        match input {
            Event::Key(key) if !key.is_release() => return self.on_key(key, now),
            Event::Mouse(mouse) => return self.on_mouse(mouse, now),
            Event::Paste(text) => self.on_paste(&text, now),
            Event::FocusGained => self.focused = true,
            Event::FocusLost => self.focused = false,
            Event::Key(_) | Event::Resize(..) => {}
        }
        None
    }

    fn on_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        (self.hint, self.confirmation) = (None, None);
        match (&self.dialog, &self.panel) {
            (Some(_), _) => self.dialog_key(key, now),
            (None, Some(_)) => self.panel_key(key),
            (None, None) => self.prompt_key(key),
        }
    }

    fn on_paste(&mut self, text: &str, now: Instant) {
        let taken = match (&mut self.dialog, &mut self.panel) {
            (Some(dialog), _) => dialog.paste(text, now),
            (None, Some(Panel::Palette(palette))) => return palette.paste(text),
            (None, _) => {
                self.panel = None;
                false
            }
        };
        if !taken && !self.reading_paste(text) {
            self.drafting_paste(text);
        }
        self.follow_preview();
    }

    fn on_mouse(&mut self, mouse: MouseEvent, now: Instant) -> Option<Effect> {
        let rows = match mouse.kind {
            MouseEventKind::ScrollUp => -WHEEL_ROWS,
            MouseEventKind::ScrollDown => WHEEL_ROWS,
            _ => return self.reading_mouse(mouse, now),
        };
        self.act(Action::Reading(ReadingAction::Scroll(Scroll::Rows(rows))))
    }

    pub(super) fn prompt_key(&mut self, key: KeyEvent) -> Option<Effect> {
        if self.reading_key(key) || self.drafting_intercepts(key) {
            return None;
        }
        match self.keymap.target(key).cloned() {
            Some(Target::Action(Action::QuitIfEmpty)) if !self.draft_is_empty() => {
                self.drafting_key(key);
            }
            Some(target) => return self.run(target),
            None => self.drafting_key(key),
        }
        None
    }

    pub(super) fn run(&mut self, target: Target) -> Option<Effect> {
        match target {
            Target::Action(action) => self.act(action),
            Target::Command(name) => self.run_command(name, String::new()),
        }
    }

    pub(super) fn act(&mut self, action: Action) -> Option<Effect> {
        match action {
            // Even when all looks idle, a plugin may be in a hook or finding completions.
            Action::Interrupt => self.send(Request::Cancel),
            Action::BackOut if self.activity.is_busy() => self.send(Request::Cancel),
            Action::BackOut | Action::QuitIfEmpty if self.draft_is_empty() => {
                return Some(Effect::Quit);
            }
            Action::BackOut => self.clear_draft(),
            Action::QuitIfEmpty => self.hint = Some("Send or clear the draft first.".to_owned()),
            Action::Drafting(action) => return self.drafting_action(action),
            Action::Reading(ReadingAction::Scroll(scroll)) if self.scroll_in_front(scroll) => {}
            Action::Reading(action) => return self.reading_action(action),
            Action::CycleMode => self.cycle_mode(),
            Action::Palette => self.open_palette(),
            Action::Sidebar => self.toggle_sidebar(),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Repaint => return Some(Effect::Repaint),
        }
        None
    }

    fn dialog_key(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        let dialog = self.dialog.as_mut()?;
        let action = match key.code {
            // What a dialog says of its keys holds however the keys are bound.
            KeyCode::Esc => Some(Action::Interrupt),
            KeyCode::Enter => None,
            KeyCode::PageUp => Some(Action::Reading(ReadingAction::Scroll(Scroll::Pages(-1)))),
            KeyCode::PageDown => Some(Action::Reading(ReadingAction::Scroll(Scroll::Pages(1)))),
            _ => self.keymap.action(key),
        };
        match action {
            Some(Action::Interrupt) if dialog.esc_declines(now) => self.answer(DECLINED),
            Some(Action::BackOut) if dialog.was_sought() => self.answer(DECLINED),
            Some(Action::Interrupt | Action::BackOut) => self.send(Request::Cancel),
            Some(
                action @ (Action::Reading(ReadingAction::Scroll(_) | ReadingAction::Expand)
                | Action::CycleMode
                | Action::Suspend
                | Action::Repaint),
            ) => return self.act(action),
            _ => match dialog.on_key(key, now) {
                Response::Answered(answer) => self.answer(answer),
                Response::Stray if self.keymap.target(key).is_none() => self.type_behind(key),
                Response::Stray | Response::Handled => self.follow_preview(),
            },
        }
        None
    }

    /// Takes the rest of what a dialog broke into. An early `y` starts no draft.
    fn type_behind(&mut self, key: KeyEvent) {
        if !self.reading_key(key) && !self.draft_is_empty() {
            self.drafting_key(key);
        }
    }

    fn answer(&mut self, answer: Answer) {
        let Some(dialog) = self.dialog.take() else {
            return;
        };
        // A theme that was chosen stays on show until the engine has it too.
        if answer == DECLINED {
            self.preview(None);
        }
        let id = dialog.id;
        self.send(Request::Answer { id, answer });
    }

    fn cycle_mode(&mut self) {
        let modes = Mode::ALL.into_iter().cycle();
        let next = modes.skip_while(|&mode| mode != self.status.mode).nth(1);
        let mode = next.unwrap_or_default();
        // The next press may come before the engine's answer.
        self.status.mode = mode;
        self.send(Request::SetMode { mode });
        self.confirm(format!("In this mode, {}.", mode.description()));
    }

    fn toggle_sidebar(&mut self) {
        if !self.widgets.has_sidebar() {
            self.sidebar_hidden = false;
            return self.confirm("No plugin has anything in the sidebar yet.");
        }
        self.sidebar_hidden = !self.sidebar_hidden;
        if self.sidebar_hidden {
            self.confirm("The sidebar is hidden.");
        }
    }

    /// A dialog that shows all it has leaves scrolling to the transcript.
    fn scroll_in_front(&mut self, scroll: Scroll) -> bool {
        let taken = match (&mut self.dialog, &mut self.panel) {
            (Some(dialog), _) => dialog.scroll(scroll),
            (None, Some(panel)) => panel.scroll(scroll),
            (None, None) => false,
        };
        self.follow_preview();
        taken
    }
}
