//! What a letter asks of the engine, and how far a session got with it before a restart.

use std::sync::Arc;

use agent_protocol::{CommandSpec, Message, Part, Prompt, image, split_command};

use super::{api::Api, ledger::Letter};

/// Of the context that marks a prompt as coming from the chat.
const SOURCE: &str = "Telegram";

/// The gateway's own commands.
pub(super) const MENU: [(&str, &str); 3] = [
    ("stop", "Stop the work, and drop the messages that wait"),
    ("reset", "Start a new conversation"),
    ("help", "List the commands"),
];

impl Letter {
    /// Telegram's apps may add the bot's name, and phones a capital letter.
    pub(super) fn command(&self) -> Option<(String, String)> {
        let text = self.text.trim();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let (name, _) = split_command(word.split('@').next()?)?;
        let command = (name.to_lowercase(), rest.trim().to_owned());
        self.images.is_empty().then_some(command)
    }

    pub(super) fn is_stop(&self) -> bool {
        self.command().is_some_and(|(name, _)| name == "stop")
    }

    /// An error is for the user.
    pub(super) async fn prompt(&self, api: &Api) -> Result<Prompt, String> {
        let text = (!self.text.is_empty()).then(|| Part::text(&self.text));
        let mut content = Vec::from_iter(text);
        for file in &self.images {
            let bytes = api.download(file, image::MAX_BYTES).await;
            let bytes = bytes.map_err(|fault| fault.to_string());
            content.push(bytes.and_then(|it| image::part(&it)).map_err(|problem| {
                format!("I could not take that image: {problem}. Send it again as a photo.")
            })?);
        }
        if let Some(quote) = &self.quote {
            content.push(context(format!("The user replies to this:\n{quote}")));
        }
        content.push(self.mark());
        Ok(content.into())
    }

    /// Saved with the prompt in one step, so the session itself says whether it has the letter.
    fn mark(&self) -> Part {
        context(format!(
            "The user sent this by chat, as message {}.",
            self.id
        ))
    }

    /// What came after the letter, if the session has it.
    pub(super) fn sequel<'a>(&self, history: &'a [Arc<Message>]) -> Option<&'a [Arc<Message>]> {
        let mark = self.mark();
        let at = history.iter().rposition(|it| it.parts().contains(&mark))?;
        Some(&history[at + 1..])
    }
}

/// Takes up a turn that a restart cut short.
pub(super) fn resumption() -> Prompt {
    let text = "The agent was restarted before you had answered the last message. Go on from \
        where you were, and do not redo what is done.";
    vec![context(text.to_owned())].into()
}

pub(super) fn is_from_chat(content: &[Part]) -> bool {
    let is_mark = |part: &Part| matches!(part, Part::Context { source, .. } if source == SOURCE);
    content.iter().any(is_mark)
}

fn context(text: String) -> Part {
    let source = SOURCE.to_owned();
    Part::Context { source, text }
}

pub(super) fn help(commands: &[CommandSpec]) -> String {
    let others = commands.iter().map(|it| (&*it.name, &*it.description));
    let all = MENU.into_iter().chain(others);
    let lines = Vec::from_iter(all.map(|(name, text)| format!("/{name}: {text}")));
    format!("Send me a message or a photo.\n\n{}", lines.join("\n"))
}
