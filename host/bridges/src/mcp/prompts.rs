//! A server's prompts, as slash commands.

use std::sync::Arc;

use agent_core::{Command, Session};
use agent_protocol::{CommandSpec, Part, text::headline};
use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::{
    Catalogue, Server,
    catalogue::{ListedPrompt, qualified},
    content,
    request::Requester,
};

impl Catalogue {
    pub fn commands_of(&self, server: &Arc<Server>) -> Vec<Arc<dyn Command>> {
        let commands = self.prompts.iter().map(|prompt| {
            let spec = CommandSpec::new(
                qualified(server.name(), &prompt.name),
                headline(prompt.description.as_ref().unwrap_or(&prompt.name)),
            );
            Arc::new(Prompt {
                server: server.clone(),
                listed: prompt.clone(),
                spec,
            }) as _
        });
        commands.collect()
    }
}

struct Prompt {
    server: Arc<Server>,
    listed: ListedPrompt,
    spec: CommandSpec,
}

#[async_trait]
impl Command for Prompt {
    fn spec(&self) -> &CommandSpec {
        &self.spec
    }

    async fn run(&self, typed: &str, session: &Arc<Session>) -> Result<String, String> {
        let params = json!({ "name": self.listed.name, "arguments": self.arguments(typed)? });
        let requester = Requester {
            server: &self.server,
            session,
            on_progress: &|text| session.progress(&self.spec.name, text, None),
        };
        let result = requester.send("prompts/get", params).await?;
        let messages = content::items(&result["messages"]);
        let parts = Vec::from_iter(messages.map(|it| content::of_block(&it["content"])));
        if parts.is_empty() {
            return Err(format!(
                "The MCP server `{}` gave an empty prompt.",
                self.server.name()
            ));
        }
        let redactor = session.setup().redactor.clone();
        let masked = content::tidy(parts).into_iter().map(|part| match part {
            Part::Text { text } => Part::text(redactor.redact(&text)),
            other => other,
        });
        session.send_users_prompt(Vec::from_iter(masked).into());
        Ok(String::new())
    }
}

impl Prompt {
    /// A word or a quotation for each in turn. The last takes all that is left.
    fn arguments(&self, typed: &str) -> Result<Map<String, Value>, String> {
        let (wanted, mut rest) = (&self.listed.arguments, typed.trim());
        let mut given = Map::new();
        for (index, argument) in wanted.iter().enumerate() {
            if rest.is_empty() && argument.required {
                return Err(format!("`{}` is missing. {}", argument.name, self.usage()));
            }
            let (value, after) = match first_word(rest) {
                (_, after) if index + 1 == wanted.len() && !after.is_empty() => (rest, ""),
                split => split,
            };
            if !rest.is_empty() {
                given.insert(argument.name.clone(), value.into());
            }
            rest = after;
        }
        match rest.is_empty() {
            true => Ok(given),
            false => Err(format!("It takes no arguments. {}", self.usage())),
        }
    }

    fn usage(&self) -> String {
        let arguments = self.listed.arguments.iter().map(|it| match it.required {
            true => format!(" {}", it.name.to_uppercase()),
            false => format!(" [{}]", it.name.to_uppercase()),
        });
        format!(
            "Write `/{}{}`.",
            self.spec.name,
            String::from_iter(arguments)
        )
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let quoted = |quote: char| text.strip_prefix(quote)?.split_once(quote);
    let split = (quoted('"').or(quoted('\''))).or(text.split_once(char::is_whitespace));
    split.map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
