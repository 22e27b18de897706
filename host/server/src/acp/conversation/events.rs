//! The events that change more than the transcript.

use std::time::SystemTime;

use agent_client_protocol::v1::schema as acp;
use agent_protocol::{Event, Level, StopReason};
use agent_runtime::sessions::Sessions;

use super::{Asked, Conversation};
use crate::acp::{failed, questions, refuse, respond};

impl Conversation {
    pub(super) fn follow(&mut self, event: Event) {
        match event {
            Event::Idle { id, .. } if id == self.serial => {
                self.show_title();
                self.end_work();
            }
            Event::Status(status) => {
                let updates = self.selectors.change_to(status);
                self.view.send_all(updates);
            }
            Event::Session { session_id, .. } if *session_id != *self.view.editor.session.0 => {
                let notice = format!("This conversation goes on as the session {session_id}.");
                self.view.editor.notify(Level::Info, &notice);
            }
            Event::Question { id, question } => {
                let (response, card) = questions::ask(question, &mut self.view);
                self.response = Some(response);
                self.asked = Some(Asked {
                    id,
                    card,
                    takes_next_message: false,
                });
            }
            Event::QuestionClosed { .. } => _ = self.close_question(false),
            Event::CommandEnded {
                name,
                text,
                is_error,
            } => self.end_command(&name, &text, is_error),
            Event::TurnEnded(outcome) => {
                self.view.end_turn();
                match (outcome.stop_reason, self.work.prompts.is_empty()) {
                    (StopReason::Error, true) => {
                        self.view.editor.notify(Level::Error, &outcome.text)
                    }
                    // A cancelled turn may end after the next prompt has come.
                    (_, true) | (StopReason::Cancelled, _) => {}
                    (_, false) => self.work.outcome = Some(outcome),
                }
            }
            event => self.view.show(event),
        }
    }

    fn show_title(&mut self) {
        let id = self.session.id().to_owned();
        let summary = Sessions(&self.place).summary(id, SystemTime::now());
        if let Some(summary) = summary.ok().flatten().filter(|it| it.title != self.title) {
            self.title.clone_from(&summary.title);
            let update = acp::SessionInfoUpdate::new().title(summary.title);
            self.view
                .editor
                .send(acp::SessionUpdate::SessionInfoUpdate(update));
        }
    }

    fn end_command(&mut self, name: &str, text: &str, is_error: bool) {
        let selection = self.selections.iter().position(|it| it.0 == name);
        match selection.map(|index| self.selections.remove(index).1) {
            Some(responder) if is_error => refuse(responder, failed(text)),
            Some(responder) => respond(responder, Ok(self.menus(self.selectors.status.mode))),
            None => self.view.editor.say(text),
        }
    }
}
