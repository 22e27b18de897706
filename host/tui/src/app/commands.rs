//! What becomes of a draft: a message, or a command.

use agent_protocol::{Part, Request, Status, split_command};

use super::{App, Effect};
use crate::{command::EXIT, keymap::Scroll};

impl App {
    /// They come with the first status.
    pub(crate) fn knows_commands(&self) -> bool {
        self.status != Status::default()
    }

    /// Takes the message from the command line as if it had been typed.
    pub(crate) fn open_with(&mut self, content: Vec<Part>) -> Option<Effect> {
        match &content[..] {
            [Part::Text { text }] if split_command(text).is_some() => {
                self.prompt.append(text);
                self.submit()
            }
            _ => {
                self.start_turn(content);
                None
            }
        }
    }

    pub(super) fn submit(&mut self) -> Option<Effect> {
        let draft = self
            .menu
            .selected()
            .map_or_else(|| self.prompt.text(), str::to_owned);
        match split_command(&draft) {
            Some((name, arguments)) => return self.submit_command(name, arguments),
            None if draft.trim().is_empty() => self.view.scroll(Scroll::Bottom),
            None if self.activity.holds_conversation() => {
                self.hint = Some("Still working. Wait to send, or Esc to interrupt.".to_owned());
            }
            None => {
                self.prompt.clear();
                self.start_turn(vec![Part::text(draft)]);
            }
        }
        None
    }

    fn submit_command(&mut self, typed: &str, arguments: &str) -> Option<Effect> {
        match self.commands.named(typed) {
            Some(EXIT) => return Some(Effect::Quit),
            Some(name) => {
                self.run_command(name.to_owned(), arguments.to_owned());
                self.prompt.clear();
            }
            None => {
                self.hint = Some(format!(
                    "No command /{typed}. Start with a space to send it."
                ))
            }
        }
        None
    }

    pub(super) fn run_command(&mut self, name: String, arguments: String) {
        self.activity.start_command(&name);
        self.transcript.start_command(&name, &arguments);
        self.view.scroll(Scroll::Bottom);
        self.send(Request::Command { name, arguments });
    }

    pub(super) fn end_command(&mut self, name: &str, result: Result<String, String>) {
        self.activity.end_command(name);
        self.transcript.end_command(name, result);
    }

    pub(super) fn add_to_draft(&mut self, text: &str) {
        self.prompt.append(text);
        self.follow_draft();
    }

    /// Follows whatever may have changed the draft.
    pub(super) fn follow_draft(&mut self) {
        if let Some(request) = self.menu.follow(&self.prompt.text(), &self.commands) {
            self.send(request);
        }
    }
}
