//! Requests and calls until the model has answered, and what is done when it will not.

use std::sync::Arc;

use agent_protocol::{Level, StopReason};

use super::{Halt, Turn, repeats::Progress};
use crate::{Finish, Setup};

/// How often in a row an empty reply is asked for again.
const MAX_EMPTY_REPLIES: u32 = 2;

const SUM_UP: &str = "The limit on requests for this turn is reached, and no tool will run. \
    Sum up what you did and what is left to do.";
const REPEATED: &str = "You repeated a call and got the same result. Do not make it again. Use \
    that result, try something else, or give your answer.";
const STUCK: &str = "You keep repeating a call, so no more tools will run. Answer now with what \
    you know, and say what is left undone.";
const EMPTY: &str = "Your reply was empty. Think less, and reply now.";

impl Turn {
    pub(super) async fn answer(&mut self) -> Result<StopReason, Halt> {
        let mut empty_replies = 0;
        loop {
            let setup = self.next_setup().await?;
            if setup.max_requests.is_some_and(|max| self.requests >= max) {
                self.add_context("max-turns", SUM_UP);
                self.request(&setup, false).await?;
                return Ok(StopReason::MaxTurns);
            }
            self.requests += 1;
            let (calls, finish) = self.request(&setup, !self.repeats.is_stuck()).await?;
            if !calls.is_empty() {
                empty_replies = 0;
                let progress = self.run_calls(&setup, &calls).await;
                if let Some(reason) = crate::lock(&self.session.halt).take() {
                    return Err(Halt::Failed(reason));
                }
                self.steer(progress)?;
                continue;
            }
            let is_empty = self.text.is_empty();
            return match finish {
                Finish::Refusal => Ok(StopReason::Refusal),
                _ if is_empty && empty_replies < MAX_EMPTY_REPLIES => {
                    empty_replies += 1;
                    self.ask_again(empty_replies);
                    continue;
                }
                Finish::Length => Ok(StopReason::MaxTokens),
                Finish::Complete if is_empty => Err(Halt::Failed(format!(
                    "The model's reply was empty {} times in a row. Put the request in other \
                     words, or try another model.",
                    MAX_EMPTY_REPLIES + 1
                ))),
                Finish::Complete => Ok(StopReason::EndTurn),
            };
        }
    }

    async fn next_setup(&mut self) -> Result<Arc<Setup>, Halt> {
        self.admit_interjections().await?;
        match self.requests {
            0 => Ok(self.session.setup()),
            _ => self.unless_cancelled(self.session.fresh_setup()).await,
        }
    }

    fn steer(&self, progress: Progress) -> Result<(), Halt> {
        match progress {
            // What is kept for the next request would reach the next turn.
            _ if self.cancel.is_cancelled() => return Err(Halt::Cancelled),
            Progress::Made => {}
            Progress::Repeated => self.add_context("repeat", REPEATED),
            Progress::Stuck => {
                let warning = "The model kept repeating a call, so it must answer without tools. \
                    The task may be unfinished.";
                self.session.notify(Level::Warning, warning);
                self.add_context("repeat", STUCK);
            }
        }
        Ok(())
    }

    /// The same request would get the same reply from a model that does not sample.
    fn ask_again(&self, attempt: u32) {
        let notice = format!(
            "The model gave no answer, so it is asked again ({attempt} of {MAX_EMPTY_REPLIES})."
        );
        self.session.notify(Level::Info, notice);
        self.add_context("empty reply", EMPTY);
    }
}
