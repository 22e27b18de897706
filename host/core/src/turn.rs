//! One turn: model requests and tool calls in alternation, until the model has its answer.

use std::{io, sync::Arc};

use agent_protocol::{
    Block, Event, Level, Message, Mode, Outcome, Part, Refusal, Reply, StopReason, ToolCall, Usage,
};
use futures::{StreamExt, stream};
use tokio_util::sync::CancellationToken;

use crate::{
    Delta, Finish, ModelRequest, Session, Setup,
    gate::{self, Passage},
};

const MAX_PARALLEL_CALLS: usize = 16;
const PLAN_MODE: &str = "Plan mode is on: you can read, but not change files or run commands. \
    Look into the task and propose a plan.";
const SUM_UP: &str = "The limit on requests for this turn is reached, and no tool will run. \
    Sum up what you did and what is left to do.";

/// Why a turn ends early.
enum Halt {
    Cancelled,
    Failed(String),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Failed(format!(
            "The session could not be saved: {error}. Free some disk space or mend the folder's \
             permissions, then go on."
        ))
    }
}

pub(crate) struct Turn {
    session: Arc<Session>,
    cancel: CancellationToken,
    /// The text of the latest reply.
    text: String,
    usage: Usage,
    refused: Vec<Refusal>,
}

impl Turn {
    pub(crate) fn new(session: Arc<Session>, cancel: CancellationToken) -> Self {
        Self {
            session,
            cancel,
            text: String::new(),
            usage: Usage::default(),
            refused: Vec::new(),
        }
    }

    pub(crate) async fn run(mut self, prompt: Vec<Part>) -> Outcome {
        self.session.emit(Event::TurnStarted {
            content: prompt.clone(),
        });
        let ended = self.converse(prompt).await;
        let synced = self.session.history().sync().map_err(Halt::from);
        let (stop_reason, text) = match synced.and(ended) {
            Ok(reason) => (reason, self.text),
            Err(Halt::Cancelled) => (StopReason::Cancelled, self.text),
            Err(Halt::Failed(error)) => (StopReason::Error, error),
        };
        Outcome {
            text,
            session_id: self.session.id().to_owned(),
            is_error: stop_reason != StopReason::EndTurn,
            stop_reason,
            refused: self.refused,
            usage: self.usage,
        }
    }

    async fn converse(&mut self, prompt: Vec<Part>) -> Result<StopReason, Halt> {
        self.session
            .history()
            .push(Message::User { content: prompt });
        let system = self
            .session
            .setup()
            .instructions
            .system_prompt(&self.session);
        let mut requests = 0;
        loop {
            let setup = self.session.setup();
            if setup.max_requests.is_some_and(|max| requests >= max) {
                self.add_context("max-turns", SUM_UP);
                self.request(&setup, &system, false).await?;
                return Ok(StopReason::MaxTurns);
            }
            requests += 1;
            self.mention_mode();
            let (calls, finish) = self.request(&setup, &system, true).await?;
            if calls.is_empty() {
                return Ok(match finish {
                    Finish::Complete => StopReason::EndTurn,
                    Finish::Length => StopReason::MaxTokens,
                    Finish::Refusal => StopReason::Refusal,
                });
            }
            self.run_calls(&setup, &calls).await;
        }
    }

    /// Tells the model when plan mode starts or ends. A change to the system prompt would cost the
    /// provider's cache.
    fn mention_mode(&self) {
        let planning = self.session.mode() == Mode::Plan;
        let history = self.session.history();
        let mut parts = history
            .messages()
            .iter()
            .rev()
            .flat_map(|message| message.parts());
        let told = parts.find_map(|part| match part {
            Part::Context { source, text } if source == "mode" => Some(text == PLAN_MODE),
            _ => None,
        });
        drop(history);
        if planning != told.unwrap_or(false) {
            self.add_context(
                "mode",
                if planning {
                    PLAN_MODE
                } else {
                    "Plan mode has ended."
                },
            );
        }
    }

    fn add_context(&self, source: &str, text: &str) {
        let context = Part::Context {
            source: source.to_owned(),
            text: text.to_owned(),
        };
        self.session.history().push(Message::User {
            content: vec![context],
        });
    }

    /// Asks the model and records its reply. Returns the calls to run.
    async fn request(
        &mut self,
        setup: &Setup,
        system: &str,
        offer_tools: bool,
    ) -> Result<(Vec<ToolCall>, Finish), Halt> {
        let provider = setup.provider.clone().map_err(Halt::Failed)?;
        self.session.history().save()?;
        let messages = self.session.history().messages().to_vec();
        let offered = setup.tools.iter().filter(|_| offer_tools);
        let tools: Vec<_> = offered.map(|offered| offered.tool().spec()).collect();
        let request = ModelRequest {
            session_id: self.session.id(),
            system,
            messages: &messages,
            tools: &tools,
        };

        let mut streamed = String::new();
        let mut on_delta = |delta| self.session.emit(follow(delta, &mut streamed));
        let completion = until(&self.cancel, provider.complete(request, &mut on_delta)).await;
        let origin = provider.origin().clone();
        let Some(completion) = completion else {
            // Only the text is kept: half a call cannot run, and half a thought has no signature.
            let content = vec![Block::Text { text: streamed }];
            self.record(Reply {
                content,
                origin,
                usage: Usage::default(),
            });
            return Err(Halt::Cancelled);
        };
        let mut completion = completion.map_err(|error| Halt::Failed(error.to_string()))?;

        if !offer_tools || completion.finish == Finish::Refusal {
            completion
                .content
                .retain(|block| !matches!(block, Block::ToolCall(_)));
        } else if completion.finish == Finish::Length
            && let Some(Block::ToolCall(call)) = completion.content.last_mut()
            && call.input.is_object()
        {
            // What was cut short may still parse, as empty arguments do.
            call.input = call.input.to_string().into();
        }
        let calls = self.record(Reply {
            content: completion.content,
            origin,
            usage: completion.usage,
        });
        if calls.is_empty() && self.text.is_empty() && completion.finish == Finish::Complete {
            self.session
                .notify(Level::Warning, "The model's reply was empty.");
        }
        Ok((calls, completion.finish))
    }

    /// Returns the reply's calls, under the ids that the history knows them by.
    fn record(&mut self, mut reply: Reply) -> Vec<ToolCall> {
        reply
            .content
            .retain(|block| !matches!(block, Block::Text { text } if text.trim().is_empty()));
        self.usage += reply.usage;
        self.text = reply.text();
        let mut history = self.session.history();
        history.name_calls(&mut reply);
        let calls: Vec<_> = reply.calls().cloned().collect();
        self.session.emit(Event::Reply(reply.clone()));
        if !self.text.is_empty() || !calls.is_empty() {
            history.push(Message::Assistant(reply));
        }
        calls
    }

    /// Gives every call a result, in the order of the calls.
    async fn run_calls(&mut self, setup: &Setup, calls: &[ToolCall]) {
        let only_reads = |call: &ToolCall| {
            setup
                .tool(&call.name)
                .is_some_and(|offered| offered.tool().only_reads())
        };
        let (session, cancel) = (self.session.clone(), self.cancel.clone());
        for batch in calls.chunk_by(|a, b| only_reads(a) && only_reads(b)) {
            let passages = batch
                .iter()
                .map(|call| gate::pass(&session, setup, call, &cancel));
            let mut passages = stream::iter(Vec::from_iter(passages)).buffered(MAX_PARALLEL_CALLS);
            while let Some(passage) = passages.next().await {
                self.record_result(setup, passage);
            }
        }
    }

    fn record_result(&mut self, setup: &Setup, passage: Passage) {
        let Passage {
            mut result,
            refusal,
            touched,
        } = passage;
        self.refused.extend(refusal);
        // These travel with the result, so that the system prompt and its cache stay as they are.
        for target in &touched {
            for part in setup.instructions.governing(target, &self.session) {
                let history = self.session.history();
                let sent = history
                    .messages()
                    .iter()
                    .any(|message| message.parts().contains(&part));
                if !sent && !result.content.contains(&part) {
                    result.content.push(part);
                }
            }
        }
        self.session.history().push(Message::Tool(result));
    }
}

/// Runs `work` unless or until the turn is cancelled. Cancelled work is never polled again.
pub(crate) async fn until<T>(
    cancel: &CancellationToken,
    work: impl Future<Output = T>,
) -> Option<T> {
    tokio::select! {
        biased;
        () = cancel.cancelled() => None,
        done = work => Some(done),
    }
}

/// The event for a delta, keeping `streamed` equal to the text that the front end shows.
fn follow(delta: Delta, streamed: &mut String) -> Event {
    match delta {
        Delta::Text(text) => {
            streamed.push_str(&text);
            Event::TextDelta { text }
        }
        Delta::Reasoning(text) => Event::ReasoningDelta { text },
        Delta::Retry {
            attempt,
            wait,
            error,
        } => {
            streamed.clear();
            let wait_ms = wait.as_millis().try_into().unwrap_or(u64::MAX);
            Event::Retry {
                attempt,
                wait_ms,
                error,
            }
        }
    }
}
