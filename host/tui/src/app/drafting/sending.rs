//! What becomes of a finished draft.

use agent_protocol::{Part, Prompt, Request, split_command};

use super::{App, Drafting, Effect, Kind};
use crate::prompt::{history::Entry, mention};

impl App {
    /// Takes the message from the command line. It may end in piped text, which is not the
    /// user's: so it is never a shell line, and only its first line has mentions.
    pub(crate) fn open_with(&mut self, content: Vec<Part>) -> Option<Effect> {
        let text = Part::join(&content);
        if content.len() == 1 && Kind::of(&text) == Kind::Command {
            return self.submit_draft(&text).unwrap_or_else(|Unsent| {
                self.drafting.editor.append(&text);
                self.follow_draft();
                None
            });
        }
        let mentions = mention::paths(text.lines().next().unwrap_or_default());
        self.drafting.history.remember(Entry {
            text,
            pastes: Vec::new(),
        });
        self.start_turn(Prompt::from(content).mentioning(mentions));
        None
    }

    pub(super) fn submit(&mut self) -> Option<Effect> {
        let Drafting { editor, menu, .. } = &self.drafting;
        let draft = menu
            .selected_command()
            .map_or(editor.as_str(), str::trim_end)
            .to_owned();
        let effect = self.submit_draft(&draft).ok()?;
        self.drafting.editor.clear();
        self.follow_draft();
        effect
    }

    fn submit_draft(&mut self, draft: &str) -> Result<Option<Effect>, Unsent> {
        let entry = self.drafting.tags.unfold(draft);
        let mut effect = None;
        match Kind::of(draft) {
            Kind::Command => effect = self.submit_command(&entry.text)?,
            Kind::Shell => self.submit_shell(entry.text[1..].trim())?,
            Kind::Message => self.submit_message(draft)?,
        }
        let Drafting { history, tags, .. } = &mut self.drafting;
        if effect != Some(Effect::Quit) {
            history.save(tags.unfold(&tags.without_images(draft)));
        }
        history.remember(entry);
        Ok(effect)
    }

    fn submit_command(&mut self, line: &str) -> Result<Option<Effect>, Unsent> {
        let (typed, arguments) = split_command(line).ok_or(Unsent)?;
        let Some(name) = self.commands.named(typed).map(str::to_owned) else {
            self.hint = Some(format!(
                "No command /{typed}. Start with a space to send it."
            ));
            return Err(Unsent);
        };
        Ok(self.run_command(name, arguments.to_owned()))
    }

    fn submit_shell(&mut self, command: &str) -> Result<(), Unsent> {
        if command.is_empty() {
            self.hint = Some("Type a shell command after the !".to_owned());
            return Err(Unsent);
        }
        self.show_latest();
        let command = command.to_owned();
        self.send(Request::Shell { command });
        Ok(())
    }

    fn submit_message(&mut self, draft: &str) -> Result<(), Unsent> {
        self.show_latest();
        let prompt = self.drafting.tags.prompt(draft);
        if Part::join(&prompt.content).trim().is_empty() {
            return Err(Unsent);
        }
        if self.would_queue() {
            let id = self.drafting.queue.add(draft.to_owned());
            self.send(Request::Interject { id, prompt });
        } else {
            self.start_turn(prompt);
        }
        Ok(())
    }

    /// Also between two turns, so that no message passes one that waits.
    pub(super) fn would_queue(&self) -> bool {
        self.activity.holds_conversation() || !self.drafting.queue.is_empty()
    }

    fn start_turn(&mut self, prompt: Prompt) {
        // Not left to `TurnStarted`, or a quick second message would start a turn of its own.
        self.activity.start_turn();
        self.send(Request::Prompt(prompt));
    }
}

/// The draft stays in the prompt.
struct Unsent;
