//! A prompt in two steps: its message is stored, and the answer may come later.

use agent_protocol::{Event, Message, Prompt, StopReason};

use super::{Halt, Turn};

const NOTHING_TO_ANSWER: &str = "No message waits for an answer. Add one first.";

impl Turn {
    pub(crate) async fn add(mut self, prompt: Prompt, answer: bool) {
        let content = prompt.content.clone();
        if answer {
            let content = content.clone();
            self.session.emit(Event::TurnStarted { content });
        }
        let stored = self.store(prompt).await;
        let error = stored.as_ref().err().map(|halt| match halt {
            Halt::Cancelled => "Interrupted.".to_owned(),
            Halt::Failed(error) => error.clone(),
        });
        self.session.emit(Event::Added { content, error });
        if answer {
            let ended = match stored {
                Ok(()) => self.answer_to_the_end().await,
                Err(halt) => Err(halt),
            };
            self.end(ended).await;
        }
    }

    pub(crate) async fn go_on(mut self) {
        let content = Vec::new();
        self.session.emit(Event::TurnStarted { content });
        let ended = self.answer_what_waits().await;
        self.end(ended).await;
    }

    async fn store(&self, prompt: Prompt) -> Result<(), Halt> {
        self.admit(prompt, None).await?.map_err(Halt::Failed)?;
        Ok(self.session.history().sync()?)
    }

    async fn answer_what_waits(&mut self) -> Result<StopReason, Halt> {
        let last = self.session.history().messages().last().cloned();
        if matches!(last.as_deref(), None | Some(Message::Assistant(_))) {
            return Err(Halt::Failed(NOTHING_TO_ANSWER.to_owned()));
        }
        self.unless_cancelled(self.session.fresh_setup()).await?;
        self.answer_to_the_end().await
    }
}
