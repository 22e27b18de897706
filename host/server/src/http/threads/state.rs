//! What the server knows of one thread, and what requests and time do to that.

use std::time::{Duration, Instant};

use agent_protocol::{Answer, Mode, Outcome, Prompt, Request, Status};
use agent_runtime::Tally;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::{
    engine::Engine,
    log::{Extent, Log, Subscription},
    question::Open,
};
use crate::http::error::{Failure, Kind};

/// How long a streamed run's question waits for a client to come back.
const PATIENCE: Duration = Duration::from_secs(600);
const UNATTENDED: &str = "no client was attached to answer";

#[derive(Default)]
pub(super) struct State {
    pub(super) log: Log,
    pub(super) engine: Option<Engine>,
    pub(super) run: Option<Run>,
    /// The id before the first event of the latest run.
    before_run: Option<u64>,
    /// As of when the engine was last idle.
    pub(super) replay: Replay,
    pub(super) status: Option<Status>,
    /// One that differs from the settings'. It outlasts the engine.
    pub(super) chosen_mode: Option<Mode>,
    pub(super) window: Option<Window>,
    pub(super) title: Option<String>,
    pub(super) question: Option<Open>,
    /// Told why the message that is being added without a run was not.
    pub(super) adding: Option<oneshot::Sender<Option<String>>>,
    pub(super) last_used: Option<Instant>,
}

pub(super) struct Run {
    pub(super) tally: Tally,
    /// The client that waits for the outcome alone, and so sees no question.
    pub(super) caller: Option<oneshot::Sender<Outcome>>,
    /// Whether its message has yet to be stored or refused.
    pub(super) is_adding: bool,
    pub(super) is_cancelled: bool,
    pub(super) had_turn: bool,
    /// Whether a question was declined because no client was there.
    pub(super) lacked_client: bool,
    /// A run that a plugin starts is not counted.
    _slot: Option<OwnedSemaphorePermit>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Replay {
    pub(super) messages: usize,
    pub(super) after: u64,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Window {
    pub(super) used: u64,
    pub(super) size: u64,
}

#[derive(Serialize)]
pub(in crate::http) struct Snapshot {
    running: bool,
    status: Option<Status>,
    window: Option<Window>,
    question: Option<Open>,
    replay: Replay,
}

/// What requests do.
impl State {
    pub(super) fn is_running(&self) -> bool {
        self.run.is_some()
    }

    /// Whether all that the engine was asked for is done, and its session is free.
    pub(super) fn is_at_rest(&self) -> bool {
        self.engine.as_ref().is_none_or(|engine| engine.is_idle)
    }

    pub(super) fn has_question(&self) -> bool {
        self.question.is_some()
    }

    /// Whether a run's message is on its way to the disk, and needs no answer to get there.
    pub(super) fn is_storing(&self) -> bool {
        !self.has_question() && self.run.as_ref().is_some_and(|run| run.is_adding)
    }

    pub(super) fn send(&self, request: Request) {
        if let Some(engine) = &self.engine {
            engine.requests.send(request);
        }
    }

    /// Without a `request`, it is a run that the engine has started by itself.
    pub(super) fn begin_run(
        &mut self,
        request: Option<&Request>,
        caller: Option<oneshot::Sender<Outcome>>,
        slot: Option<OwnedSemaphorePermit>,
    ) {
        self.log.make_room(self.replay.after);
        self.before_run = Some(self.log.last_id());
        self.run = Some(Run {
            tally: Tally::new(matches!(request, Some(Request::Command { .. }))),
            caller,
            is_adding: matches!(request, Some(Request::Add { .. })),
            is_cancelled: false,
            had_turn: false,
            lacked_client: false,
            _slot: slot,
        });
    }

    pub(super) fn interject(&mut self, prompt: Prompt) -> Result<u64, Failure> {
        let is_listening = |engine: &&mut Engine| self.run.is_some() && !engine.is_closing;
        let Some(engine) = self.engine.as_mut().filter(is_listening) else {
            let message = "The thread is not running. Start a run with this content instead.";
            return Err(Failure::new(Kind::Idle, message));
        };
        let id = engine.ticket;
        engine.requests.send(Request::Interject { id, prompt });
        engine.await_idle();
        Ok(id)
    }

    /// Returns what tells the run, if there is one, from later runs.
    pub(super) fn cancel(&mut self) -> Option<u64> {
        self.send(Request::Cancel);
        self.run.as_mut()?.is_cancelled = true;
        self.current_run()
    }

    pub(super) fn current_run(&self) -> Option<u64> {
        self.before_run.filter(|_| self.is_running())
    }

    pub(super) fn answer(&mut self, id: &str, answer: Answer) -> Result<(), Failure> {
        let is_it = |open: &&mut Open| !open.is_answered && open.id.to_string() == id;
        let Some(open) = self.question.as_mut().filter(is_it) else {
            let message = "That question is not open. GET the thread for the one that is.";
            return Err(Failure::new(Kind::NotFound, message));
        };
        if !open.takes(&answer) {
            let message =
                "That answer does not fit the question. Give one that it offers, or `no`.";
            return Err(Failure::invalid(message));
        }
        open.is_answered = true;
        let id = open.engines_id;
        self.send(Request::Answer { id, answer });
        Ok(())
    }

    pub(super) fn subscribe(
        &mut self,
        after: Option<u64>,
        extent: Extent,
    ) -> Result<Subscription, Failure> {
        let start = match extent {
            Extent::Run => self.before_run,
            Extent::Thread if self.is_at_rest() => Some(self.log.last_id()),
            Extent::Thread => Some(self.replay.after),
        };
        let no_run = || Failure::new(Kind::Idle, "The thread has had no run lately. Start one.");
        let subscription = self
            .log
            .subscribe(after.or(start).ok_or_else(no_run)?, extent)?;
        Ok(match extent {
            Extent::Run if !self.is_running() => subscription.only_backlog(),
            _ => subscription,
        })
    }

    pub(super) fn snapshot(&self, replay: Replay) -> Snapshot {
        Snapshot {
            running: self.is_running(),
            status: self.status.clone(),
            window: self.window,
            question: self.question.clone().filter(|open| !open.is_answered),
            replay,
        }
    }
}

/// What the passing of time does.
impl State {
    pub(super) fn decline_if_unattended(&mut self) {
        let Some(open) = self.question.as_mut().filter(|open| !open.is_answered) else {
            return;
        };
        let is_streamed = self.run.as_ref().is_some_and(|run| run.caller.is_none());
        if self.log.is_watched() {
            open.seen = Instant::now();
        } else if !is_streamed || open.seen.elapsed() > PATIENCE {
            open.is_answered = true;
            self.run.iter_mut().for_each(|run| run.lacked_client = true);
            let (id, reason) = (open.engines_id, Some(UNATTENDED.to_owned()));
            let answer = Answer::No { reason };
            self.send(Request::Answer { id, answer });
        }
    }

    /// `None` unless it has an engine that could close at no loss.
    pub(super) fn dispensable_since(&self) -> Option<Instant> {
        let engine = self.engine.as_ref()?;
        let is_needed = !engine.is_idle || engine.has_jobs || engine.is_naming;
        self.last_used.filter(|_| !is_needed && !engine.is_closing)
    }

    pub(super) fn close_if_dispensable(&mut self) {
        if self.dispensable_since().is_some() {
            self.close();
        }
    }

    pub(super) fn close(&mut self) {
        self.engine.iter_mut().for_each(Engine::close);
    }

    /// Drops the events of a thread that is out of use. Returns whether nothing else is left.
    pub(super) fn forget_after(&mut self, age: Duration) -> bool {
        let is_recent = self.last_used.get_or_insert_with(Instant::now).elapsed() < age;
        if is_recent || self.engine.is_some() || self.log.is_watched() {
            return false;
        }
        self.log.clear();
        self.before_run = None;
        self.chosen_mode.is_none()
    }
}
