//! Opens a thread's engine when a request needs one, and follows it until it closes.

use std::io::ErrorKind;

use agent_protocol::{Event, Request};
use agent_runtime::{Session, SessionChoice};

use super::{Thread, engine::Engine, state::State};
use crate::http::error::{Failure, Kind};

impl Thread {
    /// Calls `act` with an engine that has the session as it is stored, and the right to write.
    /// The caller holds the turnstile.
    pub(super) async fn with_engine<T>(
        &self,
        act: impl FnOnce(&mut State) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        loop {
            {
                let mut state = self.shared.state();
                if take_back(&state)? {
                    let result = act(&mut state);
                    state.engine.iter_mut().for_each(Engine::await_idle);
                    return result;
                }
            }
            self.shared.close().await;
            self.open().await?;
        }
    }

    async fn open(&self) -> Result<(), Failure> {
        self.threads.check_open()?;
        // Opening would make it anew.
        self.threads.find(&self.id)?;
        let choice = SessionChoice::Id(self.id.clone());
        let mut session = self.threads.agent.open(choice).await?;
        let lease = self.threads.leases.of(&self.id);
        let engine = Engine::new(session.requests(), lease.ok_or_else(Failure::closed)?);
        let Some(Event::Session { history, .. }) = session.next_event().await else {
            return Err(Failure::closed());
        };
        let status = session.next_event().await.ok_or_else(Failure::closed)?;
        self.shared.change(|state| {
            // Under the lock, so that a server that is stopping either sees it or never has it.
            self.threads.check_open()?;
            state.gain_engine(engine, history.len(), status);
            Ok::<_, Failure>(())
        })?;
        tokio::spawn(self.clone().follow(session));
        Ok(())
    }

    async fn follow(self, mut session: Session) {
        let problem = loop {
            match session.next_event().await {
                Some(Event::Closed) => break None,
                None => break Some("The engine stopped. Run it again.".to_owned()),
                Some(event) => self.take_in(event),
            }
        };
        let id = session.id().to_owned();
        self.shared
            .state()
            .engine
            .iter()
            .for_each(|it| it.lease.lend());
        if id != self.id {
            self.hand_over(&id);
        }
        self.shared.change(|state| state.lose_engine(id, problem));
    }

    fn take_in(&self, event: Event) {
        let is_rest = matches!(event, Event::Idle { .. } | Event::Title { .. });
        self.shared.change(|state| {
            // A rewind announces the same session again.
            if let Event::Session { session_id, .. } = &event
                && let Some(engine) = &mut state.engine
                && engine.lease.id() != session_id
                && let Some(lease) = self.threads.leases.of(session_id)
            {
                engine.move_to(lease);
            }
            state.take_in(event);
        });
        if is_rest {
            self.threads.rested.notify_one();
        }
    }

    /// Makes a thread of the session that a command such as `/new` left for, in the same mode.
    fn hand_over(&self, id: &str) {
        // That it is stored already, or in use, is as good.
        _ = self.threads.sessions().create(Some(id));
        let mode = self.shared.change(|state| {
            state.window = None;
            state.chosen_mode
        });
        if let Some((successor, mode)) = self.threads.find(id).ok().zip(mode) {
            successor.shared.change(|state| {
                state.chosen_mode = Some(mode);
                state.send(Request::SetMode { mode });
            });
        }
    }
}

/// Whether the thread has an engine that can go on.
fn take_back(state: &State) -> Result<bool, Failure> {
    let Some(engine) = state.engine.as_ref().filter(|engine| engine.is_usable()) else {
        return Ok(false);
    };
    match engine.lease.take_back() {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Err(Failure::new(
            Kind::Locked,
            "The thread is open in another agent process. Close it there first.",
        )),
        // A run that a plugin started is not cut short.
        Err(_) if state.is_running() => Err(Failure::busy()),
        taken => Ok(taken.is_ok()),
    }
}
