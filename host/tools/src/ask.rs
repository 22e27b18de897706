//! The `ask_user` tool, which puts the model's question to a person.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, ToolError,
    permissions::{Access, Reach},
};
use agent_protocol::{Answer, Asker, Choices, Expected, Inquiry, Question};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Toolkit, builtin::Builtin};

#[derive(Deserialize)]
pub(crate) struct AskUser {
    question: String,
    options: Vec<String>,
}

impl Builtin for AskUser {
    const NAME: &str = "ask_user";
    const DESCRIPTION: &str = "Ask the user to choose, when the task cannot tell you.";
    const REQUIRED: &[&str] = &["question", "options"];
    const ONLY_READS: bool = true;
    const SELDOM_NEEDED: bool = true;

    type Arguments = Self;

    fn properties() -> Value {
        let option = json!({ "type": "string" });
        json!({
            "question": { "type": "string" },
            "options": { "type": "array", "items": option, "minItems": 2, "maxItems": 20 },
        })
    }

    fn plan(arguments: Self, _: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(arguments)
    }
}

#[async_trait]
impl Action for AskUser {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Use {
            subject: self.question.clone(),
            reach: Reach::Reads,
        }]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let inquiry = Inquiry::new(
            Asker::Model,
            self.question,
            Expected::Choice(Choices::from_iter(self.options.iter().cloned()).with_text()),
        );
        let answer = match call.session.ask(Question::Inquiry(inquiry)).await {
            Some(Answer::Choice { index }) if let Some(option) = self.options.get(index) => {
                format!("The user chose: {option}")
            }
            Some(Answer::Text { text }) => format!("The user wrote: {text}"),
            _ => "The user did not answer. Use your own judgement, and say what you chose.".into(),
        };
        Ok(Output::text(answer))
    }
}
