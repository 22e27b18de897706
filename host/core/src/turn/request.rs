//! One request to the model, with the compaction that it may need.

use std::sync::Arc;

use agent_protocol::{Block, Event, Message, Mode, Part, Reply, ToolCall, Usage};

use super::{Halt, Repeats, Turn, until};
use crate::{
    CompactionReason, Completion, Delta, Finish, FoundTool, ModelRequest, Provider, ProviderError,
    Setup, compaction,
    conversation::{message_tokens, text_tokens},
    history::Messages,
    images,
    offer::{self, Offer},
    repair::repair,
};

/// Each halves the conversation, so a window that is far smaller than configured is still found.
const MAX_OVERFLOWS: u32 = 3;
const PLAN_MODE: &str = "Plan mode is on: you can read, but not change files or run commands.";
const PROPOSE: &str = "Look into the task, and end with a plan in numbered steps for the user to \
    approve.";

/// What comes before the conversation in each request.
pub(super) struct Preamble {
    /// The one that it was made for.
    setup: Arc<Setup>,
    system: String,
    offer: Offer,
}

impl Turn {
    /// Asks the model and records its reply. Returns the calls to run.
    pub(super) async fn request(
        &mut self,
        setup: &Arc<Setup>,
        offer_tools: bool,
    ) -> Result<(Vec<ToolCall>, Finish), Halt> {
        let provider = setup.provider.clone().map_err(Halt::Failed)?;
        let preamble = self.preamble(setup).await?;
        let found = offer::found(setup, &self.session.history());
        let tokens = text_tokens(&preamble.system) + preamble.offer.tokens(&found);
        self.session.set_preamble_tokens(tokens);
        self.compact_if_full(setup).await?;

        let mut overflows = 0;
        let mut completion = loop {
            match self.send(&*provider, &preamble, offer_tools).await? {
                Ok(completion) => break completion,
                Err(ProviderError::Overflow(_))
                    if self.may_compact(setup)
                        && overflows < MAX_OVERFLOWS
                        && self.compact(setup, CompactionReason::Overflow).await? =>
                {
                    overflows += 1;
                }
                Err(error) => return Err(self.give_up(&error)),
            }
        };
        repair(&mut completion, setup, offer_tools);
        let Completion {
            content,
            usage,
            finish,
        } = completion;
        let calls = self.record(Reply::new(content, provider.origin().clone(), usage));
        Ok((calls, finish))
    }

    /// A prompt that the provider will not take would otherwise fail every later turn too.
    fn give_up(&mut self, error: &ProviderError) -> Halt {
        self.key_rejected = matches!(error, ProviderError::KeyRejected(_));
        let is_past_prompt = self.requests > 1 || self.session.subagent().is_some();
        if is_past_prompt || self.key_rejected || matches!(error, ProviderError::Failed(_)) {
            return Halt::Failed(error.to_string());
        }
        self.session.history().withdraw_prompt();
        Halt::Failed(format!(
            "{error}\nYour last message was set aside, so the session can go on without it."
        ))
    }

    /// Made once a turn, and again after a reload.
    async fn preamble(&mut self, setup: &Arc<Setup>) -> Result<Arc<Preamble>, Halt> {
        if let Some(known) = &self.preamble
            && Arc::ptr_eq(&known.setup, setup)
        {
            return Ok(known.clone());
        }
        let system = setup.instructions.system_prompt(&self.session);
        let system = self.hooks(setup).system_prompt(system);
        let preamble = Arc::new(Preamble {
            setup: setup.clone(),
            system: self.unless_cancelled(system).await?,
            offer: Offer::new(setup),
        });
        self.preamble = Some(preamble.clone());
        Ok(preamble)
    }

    /// A prompt that is too long by itself is no reason to cut down all that came before it.
    fn may_compact(&self, setup: &Setup) -> bool {
        let history = self.session.history();
        let too_long = |last: &Message| {
            matches!(last, Message::User { .. }) && message_tokens(last) > setup.window()
        };
        setup.compaction.auto && matches!(history.messages(), [_, .., last] if !too_long(last))
    }

    async fn compact_if_full(&mut self, setup: &Setup) -> Result<(), Halt> {
        let limit = setup.compaction.limit(setup).max(self.compact_above);
        if self.may_compact(setup) && self.session.tokens_used() > limit {
            self.compact(setup, CompactionReason::Threshold).await?;
            let used = self.session.tokens_used();
            self.compact_above = used.saturating_add(setup.window() / 10);
        }
        Ok(())
    }

    async fn compact(&mut self, setup: &Setup, reason: CompactionReason) -> Result<bool, Halt> {
        // The model may need again what it is about to lose.
        self.repeats = Repeats::default();
        self.knows_of_planning = None;
        self.unless_cancelled(compaction::compact(
            &self.session,
            setup,
            reason,
            String::new(),
        ))
        .await
    }

    async fn send(
        &mut self,
        provider: &dyn Provider,
        preamble: &Preamble,
        offer_tools: bool,
    ) -> Result<Result<Completion, ProviderError>, Halt> {
        let Preamble {
            setup,
            system,
            offer,
        } = preamble;
        self.mention_mode();
        let messages = self.messages()?;
        let mut messages = self
            .unless_cancelled(self.hooks(setup).messages(messages))
            .await?;
        images::hide_unseen(&mut messages, provider);
        let (tools, found) = match offer_tools {
            true => (
                &offer.tools[..],
                offer::found(setup, &self.session.history()),
            ),
            false => (&[][..], Vec::new()),
        };
        let found = Vec::from_iter(found.iter().map(|(id, spec)| FoundTool::new(id, spec)));
        let request = ModelRequest {
            session_id: self.session.id(),
            system,
            messages: &messages,
            tools,
            found: &found,
            effort: setup.effort,
        };
        let mut streamed = String::new();
        let mut on_delta = |delta| self.session.emit(follow(delta, &mut streamed));
        let completion = until(&self.cancel, provider.complete(request, &mut on_delta)).await;
        completion.ok_or_else(|| {
            // Only the text is kept: half a call cannot run, and half a thought has no signature.
            let content = vec![Block::Text { text: streamed }];
            self.record(Reply::new(
                content,
                provider.origin().clone(),
                Usage::default(),
            ));
            Halt::Cancelled
        })
    }

    /// The conversation, with whatever was kept for this request, once all of it is saved.
    fn messages(&self) -> Result<Messages, Halt> {
        self.session.record_pending_context();
        self.session.emit_window();
        let mut history = self.session.history();
        history.save()?;
        Ok(history.shared_messages())
    }

    /// Tells the model when plan mode starts or ends. A change to the system prompt would cost the
    /// provider's cache.
    fn mention_mode(&mut self) {
        let planning = self.session.mode() == Mode::Plan;
        let known = self.knows_of_planning.replace(planning);
        if planning != known.unwrap_or_else(|| tells_of_planning(self.session.history().messages()))
        {
            let news = match self.session.subagent() {
                _ if !planning => "Plan mode has ended.".to_owned(),
                Some(_) => PLAN_MODE.to_owned(),
                None => format!("{PLAN_MODE} {PROPOSE}"),
            };
            self.add_context("mode", &news);
        }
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
}

/// Whether the last word on the mode is that plan mode is on.
fn tells_of_planning(messages: &[Arc<Message>]) -> bool {
    let mut parts = messages.iter().rev().flat_map(|message| message.parts());
    let told = parts.find_map(|part| match part {
        Part::Context { source, text } if source == "mode" => Some(text.starts_with(PLAN_MODE)),
        _ => None,
    });
    told.unwrap_or(false)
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
