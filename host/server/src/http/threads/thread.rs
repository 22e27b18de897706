//! What a request can do with one thread.

use std::{
    pin::pin,
    sync::{Arc, Mutex, MutexGuard},
};

use agent_protocol::{Answer, Event, Message, Mode, Outcome, Prompt, Request};
use agent_runtime::{Summary, sessions::Export};
use tokio::sync::{Notify, oneshot};

use super::{
    Extent, Snapshot, Subscription, Threads,
    state::{Replay, State},
};
use crate::{
    http::error::{Failure, Kind},
    lock,
};

#[derive(Default)]
pub(super) struct Shared {
    state: Mutex<State>,
    changed: Notify,
    /// Held by the one request that may open the engine or give it work.
    turnstile: tokio::sync::Mutex<()>,
}

impl Shared {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_waiters();
        result
    }

    async fn until(&self, holds: impl Fn(&State) -> bool) {
        loop {
            let changed = pin!(self.changed.notified());
            if holds(&self.state()) {
                return;
            }
            changed.await;
        }
    }

    /// Waits for what was asked outside a run. A run has the session for itself.
    async fn until_quiet(&self, is_done: impl Fn(&State) -> bool) {
        let is_quiet = |state: &State| state.is_at_rest() || (state.is_running() && is_done(state));
        self.until(is_quiet).await;
    }

    pub(super) async fn close(&self) {
        self.change(State::close);
        self.until(|state| state.engine.is_none()).await;
    }
}

#[derive(Clone)]
pub(in crate::http) struct Thread {
    pub(super) id: String,
    pub(super) threads: Arc<Threads>,
    pub(super) shared: Arc<Shared>,
}

impl Thread {
    pub(in crate::http) fn is_running(&self) -> bool {
        self.shared.state().is_running()
    }

    pub(in crate::http) fn messages(&self) -> Result<Vec<Arc<Message>>, Failure> {
        Ok(self.threads.sessions().messages(&self.id)?)
    }

    pub(in crate::http) fn export(&self) -> Result<Export, Failure> {
        Ok(self.threads.sessions().export(&self.id)?)
    }

    pub(in crate::http) fn summary(&self) -> Result<Summary, Failure> {
        let sessions = self.threads.sessions();
        let stored = sessions.by_date()?.into_iter().find(|it| it.0 == self.id);
        let summary = stored.map_or(Ok(None), |(id, changed)| sessions.summary(id, changed))?;
        summary.ok_or_else(|| Failure::no_thread(&self.id))
    }

    pub(in crate::http) async fn snapshot(&self) -> Result<Snapshot, Failure> {
        if self.is_unknown()? {
            let _turn = self.shared.turnstile.lock().await;
            // One that cannot open, as when another process has it, can still be read.
            _ = self.with_engine(|_| Ok(())).await;
            let is_asking = |state: &State| state.is_running() || state.has_question();
            let is_known = |state: &State| state.is_at_rest() || is_asking(state);
            self.shared.until(is_known).await;
        }
        // The lock keeps requests out while the store is read.
        let state = self.shared.state();
        let replay = match state.is_at_rest() {
            true => Replay {
                messages: self.messages()?.len(),
                after: state.log.last_id(),
            },
            false => state.replay,
        };
        Ok(state.snapshot(replay))
    }

    /// Whether no engine has yet seen the session as it is now.
    fn is_unknown(&self) -> Result<bool, Failure> {
        let state = self.shared.state();
        Ok(state.is_at_rest()
            && (state.window.is_none() || self.messages()?.len() != state.replay.messages))
    }

    /// Returns how many messages the thread has then.
    pub(in crate::http) async fn add(&self, prompt: Prompt) -> Result<usize, Failure> {
        let _turn = self.shared.turnstile.lock().await;
        let (sender, added) = oneshot::channel();
        let answer = false;
        self.with_engine(|state| {
            check_idle(state)?;
            state.adding = Some(sender);
            state.send(Request::Add { prompt, answer });
            Ok(())
        })
        .await?;
        let error = added.await.map_err(|_| Failure::closed())?;
        self.shared.until_quiet(|_| true).await;
        match error {
            Some(error) => Err(Failure::new(Kind::Rejected, error)),
            None => Ok(self.shared.state().replay.messages),
        }
    }

    pub(in crate::http) async fn run(&self, request: Request) -> Result<Outcome, Failure> {
        let (caller, outcome) = oneshot::channel();
        self.start(request, Some(caller), |_| Ok(())).await?;
        outcome.await.map_err(|_| Failure::closed())
    }

    /// Returns once the run's message is stored, since a client takes the reply for a receipt.
    pub(in crate::http) async fn stream(&self, request: Request) -> Result<Subscription, Failure> {
        let subscribe = |state: &mut State| state.subscribe(None, Extent::Run);
        let events = self.start(request, None, subscribe).await?;
        self.shared.until(|state| !state.is_storing()).await;
        Ok(events)
    }

    async fn start<T>(
        &self,
        request: Request,
        caller: Option<oneshot::Sender<Outcome>>,
        then: impl FnOnce(&mut State) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let _turn = self.shared.turnstile.lock().await;
        check_idle(&self.shared.state())?;
        let slot = self.threads.slot()?;
        self.with_engine(|state| {
            check_idle(state)?;
            state.begin_run(Some(&request), caller, Some(slot));
            state.log.publish(&Event::Session {
                session_id: self.id.clone(),
                history: Vec::new(),
            });
            state.send(request);
            then(state)
        })
        .await
    }

    pub(in crate::http) fn subscribe(
        &self,
        after: Option<u64>,
        extent: Extent,
    ) -> Result<Subscription, Failure> {
        self.shared.state().subscribe(after, extent)
    }

    /// Returns the id of its `Event::Dequeued`.
    pub(in crate::http) fn interject(&self, prompt: Prompt) -> Result<u64, Failure> {
        self.threads.check_open()?;
        self.shared.change(|state| state.interject(prompt))
    }

    pub(in crate::http) fn answer(&self, question: &str, answer: Answer) -> Result<(), Failure> {
        self.shared.change(|state| state.answer(question, answer))
    }

    /// Returns whether there was a run.
    pub(in crate::http) async fn cancel(&self) -> bool {
        let run = self.shared.change(State::cancel);
        let is_over = |state: &State| run.is_none() || state.current_run() != run;
        self.shared.until(is_over).await;
        run.is_some()
    }

    pub(in crate::http) async fn set_title(&self, title: String) -> Result<(), Failure> {
        let _turn = self.shared.turnstile.lock().await;
        self.with_engine(|state| {
            let title = title.clone();
            state.title = None;
            state.send(Request::SetTitle { title });
            Ok(())
        })
        .await?;
        let is_set = |state: &State| state.title.as_ref() == Some(&title);
        self.shared.until_quiet(is_set).await;
        Ok(())
    }

    pub(in crate::http) async fn set_mode(&self, mode: Mode) -> Result<(), Failure> {
        let _turn = self.shared.turnstile.lock().await;
        self.with_engine(|state| {
            state.send(Request::SetMode { mode });
            Ok(())
        })
        .await?;
        let is_set = |state: &State| state.status.as_ref().is_some_and(|it| it.mode == mode);
        self.shared.until_quiet(is_set).await;
        Ok(())
    }

    pub(in crate::http) async fn delete(&self) -> Result<(), Failure> {
        let _turn = self.shared.turnstile.lock().await;
        check_idle(&self.shared.state())?;
        self.shared.close().await;
        self.threads.find(&self.id)?;
        self.threads.agent.delete(&self.id)?;
        // Dropping its log ends its streams.
        self.shared.change(|state| *state = State::default());
        Ok(())
    }
}

fn check_idle(state: &State) -> Result<(), Failure> {
    match state.is_running() {
        true => Err(Failure::busy()),
        false => Ok(()),
    }
}
