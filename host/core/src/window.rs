//! What fills the model's window, and how full it is.

use std::collections::HashMap;

use agent_protocol::{Event, Message};

use crate::{
    Session,
    conversation::{message_tokens, text_tokens},
    offer::{self, Offer},
};

impl Session {
    pub(crate) fn emit_window(&self) {
        if self.attended() {
            self.emit(Event::Window {
                used: self.tokens_used(),
                size: self.setup().window(),
            });
        }
    }

    /// The tokens of each kind of content in the next request, by our own count.
    pub fn window_contents(&self) -> Vec<(String, u64)> {
        let setup = self.setup();
        let system = text_tokens(&setup.instructions.system_prompt(self));
        let history = self.history();
        let schemas = Offer::new(&setup).tokens(&offer::found(&setup, &history));
        let mut contents = vec![
            ("System prompt and instructions".to_owned(), system),
            ("Tool definitions".to_owned(), schemas),
        ];
        let mut tools = HashMap::new();
        for message in history.messages() {
            let kind = match &**message {
                Message::User { .. } => "Your messages and attachments".to_owned(),
                Message::Assistant(reply) => {
                    tools.extend(reply.calls().map(|call| (&call.id, call.name.as_str())));
                    "Replies and calls".to_owned()
                }
                Message::Tool(result) => {
                    let tool = tools.get(&result.call_id).unwrap_or(&"a tool");
                    format!("Results of {tool}")
                }
            };
            match contents.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, tokens)) => *tokens += message_tokens(message),
                None => contents.push((kind, message_tokens(message))),
            }
        }
        contents
    }
}
