//! Serves a front end's requests.

use std::{pin::pin, sync::Arc, time::Duration};

use agent_protocol::{Event, Request};
use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, OptionFuture},
    stream::FuturesUnordered,
};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    CompactionReason, Session, command, compaction,
    hooks::Hooks,
    session::Job,
    turn::{Turn, until},
    widgets,
};

/// Nobody may be left to interrupt a `session_end` hook, so all of them together get this long.
const FAREWELL: Duration = Duration::from_secs(5);

type Work = BoxFuture<'static, ()>;

/// Why the engine stopped serving a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The front end has gone, or asked to close and all work is done.
    Closed,
    /// A new session is wanted in its place.
    Anew,
}

pub struct Engine {
    requests: mpsc::UnboundedReceiver<Request>,
    connected: bool,
    closing: bool,
    /// The session that was served last, whose waiting jobs the next one inherits.
    previous: Option<Arc<Session>>,
    /// The one piece of work that has the conversation to itself.
    job: Option<Work>,
    commands: FuturesUnordered<Work>,
    /// Only the latest matters.
    completion: Option<Work>,
}

impl Engine {
    pub fn new(requests: mpsc::UnboundedReceiver<Request>) -> Self {
        Self {
            requests,
            connected: true,
            closing: false,
            previous: None,
            job: None,
            commands: FuturesUnordered::new(),
            completion: None,
        }
    }

    pub async fn serve(&mut self, session: &Arc<Session>) -> Ending {
        if let Some(previous) = self.previous.take() {
            previous.jobs.hand_over(&session.jobs);
        }
        self.job = Some(start(session.clone(), session.jobs.token()).boxed());
        let ending = self.work(session).await;
        let setup = session.setup();
        _ = tokio::time::timeout(FAREWELL, Hooks::new(session, &setup).session_end()).await;
        session.sync();
        match ending {
            Ending::Closed => session.emit(Event::Closed),
            Ending::Anew => self.previous = Some(session.clone()),
        }
        ending
    }

    async fn work(&mut self, session: &Arc<Session>) -> Ending {
        let mut widgets = pin!(widgets::keep_fresh(session.clone()));
        let mut leaving = false;
        loop {
            while self.job.is_none()
                && !leaving
                && let Some((job, cancel)) = session.jobs.next()
            {
                match job {
                    Job::StartAnew => leaving = !cancel.is_cancelled(),
                    job => self.job = Some(run(session.clone(), job, cancel).boxed()),
                }
            }
            if self.job.is_none() && self.commands.is_empty() && (leaving || self.closing) {
                self.completion = None;
                return if leaving {
                    Ending::Anew
                } else {
                    Ending::Closed
                };
            }
            tokio::select! {
                Some(()) = OptionFuture::from(self.job.as_mut()) => self.job = None,
                Some(()) = OptionFuture::from(self.completion.as_mut()) => self.completion = None,
                Some(()) = self.commands.next() => {}
                request = self.requests.recv(), if self.connected => self.receive(session, request),
                () = session.jobs.added.notified() => {}
                never = &mut widgets => match never {},
            }
        }
    }

    fn receive(&mut self, session: &Arc<Session>, request: Option<Request>) {
        let Some(request) = request else {
            (self.connected, self.closing) = (false, true);
            return session.jobs.cancel();
        };
        match request {
            Request::Prompt { content } => {
                session.jobs.user_acted();
                session.jobs.add(Job::Prompt {
                    content,
                    from: None,
                });
            }
            Request::Command { name, arguments } => {
                session.jobs.user_acted();
                self.commands.push(
                    command::run(session.clone(), name, arguments, session.jobs.token()).boxed(),
                );
            }
            Request::Complete { name, typed } => {
                self.completion = Some(command::complete(session.clone(), name, typed).boxed());
            }
            Request::Cancel => {
                self.completion = None;
                session.jobs.cancel();
            }
            Request::Answer { id, answer } => session.answer(id, answer),
            Request::SetMode { mode } => session.set_mode(mode),
            Request::Close => self.closing = true,
        }
    }
}

async fn start(session: Arc<Session>, cancel: CancellationToken) {
    until(
        &cancel,
        Hooks::new(&session, &session.setup()).session_start(),
    )
    .await;
}

async fn run(session: Arc<Session>, job: Job, cancel: CancellationToken) {
    match job {
        Job::Prompt { from: Some(_), .. } if cancel.is_cancelled() => {}
        Job::Prompt { content, from } => {
            let outcome = Turn::new(session.clone(), cancel).run(content, from).await;
            session.emit(Event::TurnEnded(outcome));
        }
        Job::Compact { focus } => {
            let setup = session.setup();
            until(
                &cancel,
                compaction::compact(&session, &setup, CompactionReason::Manual, focus),
            )
            .await;
            session.sync();
        }
        Job::StartAnew => {}
    }
    session.turn_ended();
}
