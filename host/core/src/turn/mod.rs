//! One turn: model requests and tool calls in alternation, until the model has its answer.

mod adding;
mod answer;
mod calls;
mod plan;
mod repeats;
mod request;

use std::{io, sync::Arc};

use agent_protocol::{Event, Level, Message, Outcome, Part, Prompt, Refusal, StopReason, Usage};
use tokio_util::sync::CancellationToken;

use self::{repeats::Repeats, request::Preamble};
use crate::{Session, Setup, attachments, hooks::Hooks, images, lock};

/// How often `turn_end` hooks can make one turn go on.
const MAX_CONTINUATIONS: u32 = 10;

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
    preamble: Option<Arc<Preamble>>,
    /// Whether the model takes plan mode to be on. `None` leaves that to a search of the history.
    knows_of_planning: Option<bool>,
    /// After a compaction that left too much, the size below which another is not worth trying.
    compact_above: u64,
    requests: u32,
    repeats: Repeats,
    /// The text of the latest reply.
    text: String,
    usage: Usage,
    key_rejected: bool,
    refused: Vec<Refusal>,
}

impl Turn {
    pub(crate) fn new(session: Arc<Session>, cancel: CancellationToken) -> Self {
        *lock(&session.halt) = None;
        Self {
            session,
            cancel,
            preamble: None,
            knows_of_planning: None,
            compact_above: 0,
            requests: 0,
            repeats: Repeats::default(),
            text: String::new(),
            usage: Usage::default(),
            key_rejected: false,
            refused: Vec::new(),
        }
    }

    /// `from` is the plugin that sent the prompt.
    pub(crate) async fn run(mut self, prompt: Prompt, from: Option<String>) {
        if let Some(plugin) = &from {
            self.session
                .notify(Level::Info, format!("The plugin `{plugin}` sent a prompt."));
        }
        self.session.emit(Event::TurnStarted {
            content: prompt.content.clone(),
        });
        let ended = self.converse(prompt, from.as_deref()).await;
        self.end(ended).await;
    }

    async fn end(mut self, ended: Result<StopReason, Halt>) {
        let synced = self.session.history().sync().map_err(Halt::from);
        let (stop_reason, text) = match synced.and(ended) {
            Ok(reason) => (reason, self.text),
            Err(Halt::Cancelled) => (StopReason::Cancelled, self.text),
            Err(Halt::Failed(error)) => (StopReason::Error, error),
        };
        self.usage += self.session.take_side_usage();
        self.refused.extend(self.session.take_subagents_refusals());
        let mut outcome = Outcome::plain(text.clone(), stop_reason).in_session(self.session.id());
        outcome.refused = self.refused;
        outcome.usage = self.usage;
        outcome.key_rejected = self.key_rejected;
        self.session.emit(Event::TurnEnded(outcome));
        if stop_reason == StopReason::EndTurn {
            until(&self.cancel, plan::put_to_user(&self.session, &text)).await;
        }
    }

    /// A subagent's one turn. No user wrote the task or reads the answer, so it has events of its
    /// own in the place of those. Dropping the future cancels it.
    pub(crate) async fn run_task(session: Arc<Session>, task: String) -> (StopReason, String) {
        let setup = session.fresh_setup().await;
        let mut content = vec![Part::text(task)];
        content.extend(Hooks::new(&session, &setup).subagent_start().await);
        session.history().push(Message::User { content });
        let mut turn = Self::new(session, CancellationToken::new());
        let answered = turn.answer_to_the_end().await;
        turn.session.pass_up_refusals(turn.refused);
        match answered {
            Ok(reason) => (reason, turn.text),
            Err(Halt::Cancelled) => (StopReason::Cancelled, turn.text),
            Err(Halt::Failed(error)) => (StopReason::Error, error),
        }
    }

    /// Adds a message to the conversation, with what it mentions. The inner error says why a hook
    /// blocked it.
    async fn admit(&self, prompt: Prompt, from: Option<&str>) -> Result<Result<(), String>, Halt> {
        let setup = self.unless_cancelled(self.session.fresh_setup()).await?;
        self.session.checkpoints.prompt_arrived();
        let screened = self.hooks(&setup).user_prompt(prompt.content, from);
        let screened = self.unless_cancelled(screened).await;
        self.session.checkpoints.prompt_screened();
        let mut content = match screened? {
            Ok(content) => content,
            Err(reason) => return Ok(Err(reason)),
        };
        content.extend(attachments::attach(&self.session, &prompt.mentions, &self.cancel).await);
        images::warn_if_unseen(&content, &setup, &self.session);
        self.session.history().push(Message::User { content });
        Ok(Ok(()))
    }

    async fn admit_interjections(&mut self) -> Result<(), Halt> {
        while !self.cancel.is_cancelled()
            && let Some(prompt) = self.session.next_interjection()
        {
            self.repeats = Repeats::default();
            let content = prompt.content.clone();
            self.session.emit(Event::Interjection { content });
            if let Err(reason) = self.admit(prompt, None).await? {
                self.session.notify(Level::Error, reason);
            }
        }
        Ok(())
    }

    async fn converse(&mut self, prompt: Prompt, from: Option<&str>) -> Result<StopReason, Halt> {
        self.admit(prompt, from).await?.map_err(Halt::Failed)?;
        self.answer_to_the_end().await
    }

    /// Answers, and again for as long as hooks want more.
    async fn answer_to_the_end(&mut self) -> Result<StopReason, Halt> {
        let mut continuations = 0;
        loop {
            let answered = self.answer().await;
            let reason = match answered {
                Ok(reason) => reason,
                Err(Halt::Failed(_)) => StopReason::Error,
                Err(Halt::Cancelled) => return answered,
            };
            let setup = self.session.setup();
            let go_on = self
                .hooks(&setup)
                .turn_end(&self.text, reason, continuations > 0);
            let go_on = self.unless_cancelled(go_on).await?;
            if go_on.is_empty() || reason != StopReason::EndTurn {
                return answered;
            }
            if continuations == MAX_CONTINUATIONS {
                let stopped = format!(
                    "Hooks made this turn go on {MAX_CONTINUATIONS} times, which is the limit."
                );
                self.session.notify(Level::Warning, stopped);
                return answered;
            }
            continuations += 1;
            self.repeats = Repeats::default();
            for part in &go_on {
                if let Part::Context { source, text } = part {
                    self.session.notify(
                        Level::Info,
                        format!("Going on, as the {source} asks: {text}"),
                    );
                }
            }
            self.session.keep_for_next_request(go_on);
        }
    }

    fn add_context(&self, source: &str, text: &str) {
        let context = Part::Context {
            source: source.to_owned(),
            text: text.to_owned(),
        };
        self.session.keep_for_next_request(vec![context]);
    }

    fn hooks<'a>(&'a self, setup: &'a Setup) -> Hooks<'a> {
        Hooks::new(&self.session, setup)
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        until(&self.cancel, work).await.ok_or(Halt::Cancelled)
    }
}

/// Runs `work` unless or until it is cancelled. Cancelled work is never polled again.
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
