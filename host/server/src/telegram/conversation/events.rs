//! What the chat is told of each event.

use agent_protocol::{Event, Outcome, StopReason};
use agent_runtime::Error;

use super::{Conversation, Stage, drop_until_stop};
use crate::telegram::{ledger::ChatState, markdown, prompts, questions::OpenQuestion, text::Text};

impl Conversation {
    pub(super) fn show(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Session { session_id, .. } => {
                self.chat.change(|chat| chat.session = Some(session_id))?;
            }
            Event::Status(status) => {
                let mode = status.mode;
                if self
                    .status
                    .replace(status)
                    .is_some_and(|it| it.mode != mode)
                {
                    self.chat.change(|chat| chat.mode = Some(mode))?;
                }
            }
            Event::TurnStarted { content }
                if self.stage == Stage::Sent && prompts::is_from_chat(&content) =>
            {
                self.stage = Stage::Answering;
            }
            Event::Reply(reply) if !reply.text().is_empty() => self.chat.change(|chat| {
                if self.stage == Stage::Answering {
                    chat.replies = chat.replies.map(|count| count + 1);
                }
                chat.say(markdown::render(&reply.text()));
            })?,
            Event::Question { id, question } => {
                let latest = self.chat.read(|chat| chat.inbox.back().map(|it| it.id));
                let question = OpenQuestion::new(id, question, latest.unwrap_or(0));
                self.chat.change(|it| it.outbox.extend(question.pieces()))?;
                self.question = Some(question);
            }
            Event::QuestionClosed { id } => _ = self.question.take_if(|open| open.id == id),
            Event::Notice { text, .. } => self.chat.say(text)?,
            Event::CommandEnded { text, .. } if !text.is_empty() => self.chat.say(report(&text))?,
            Event::CompactionEnded {
                tokens_after: Some(_),
                ..
            } => self.chat.say("I shortened the conversation.")?,
            Event::TurnEnded(outcome) => {
                if let Some(remark) = remark(&outcome) {
                    self.chat.say(remark)?;
                }
            }
            Event::Idle { id, .. } if id == self.waits => {
                match std::mem::replace(&mut self.stage, Stage::Idle) {
                    Stage::Stopping => self.chat.change(drop_until_stop)?,
                    _ => self.chat.change(ChatState::finish)?,
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Commands lay out their longer results in columns.
fn report(result: &str) -> Text {
    if !result.contains('\n') {
        return result.into();
    }
    let mut text = Text::default();
    text.push_block(result, "");
    text
}

/// What the replies themselves have not told.
fn remark(outcome: &Outcome) -> Option<String> {
    match outcome.stop_reason {
        StopReason::Cancelled => None,
        StopReason::Error => Some(format!("That failed: {}", outcome.text)),
        StopReason::EndTurn => {
            let is_silent = outcome.text.trim().is_empty();
            is_silent.then(|| "The model ended with no answer.".to_owned())
        }
        other => other.explanation().map(str::to_owned),
    }
}
