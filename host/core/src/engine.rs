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
    CompactionReason, Destination, Session, attachments, command, compaction,
    hooks::{self, Hooks, Wait},
    session::Work,
    title,
    turn::{Turn, until},
    widgets,
};

/// Nobody may be left to interrupt a `session_end` hook, so all of them together get this long.
const FAREWELL: Duration = Duration::from_secs(5);

type Running = BoxFuture<'static, ()>;

/// Why the engine stopped serving a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The front end has gone, or asked to close and all work is done.
    Closed,
    Leave(Destination),
}

pub struct Engine {
    requests: mpsc::UnboundedReceiver<Request>,
    connected: bool,
    closing: bool,
    /// The session that was served last, whose waiting work the next one inherits.
    previous: Option<Arc<Session>>,
    /// The one piece of work that has the conversation to itself.
    current: Option<Running>,
    commands: FuturesUnordered<Running>,
    /// Only the latest matters.
    completion: Option<Running>,
    /// Asks the model for a title. Nothing waits for it.
    naming: Option<Running>,
    /// The id of the `Event::Idle` that is owed.
    when_idle: Option<u64>,
}

impl Engine {
    pub fn new(requests: mpsc::UnboundedReceiver<Request>) -> Self {
        Self {
            requests,
            connected: true,
            closing: false,
            previous: None,
            current: None,
            commands: FuturesUnordered::new(),
            completion: None,
            naming: None,
            when_idle: None,
        }
    }

    pub async fn serve(&mut self, session: &Arc<Session>) -> Ending {
        let follows = self.previous.is_some();
        if let Some(previous) = self.previous.take() {
            previous.queue.hand_over(&session.queue);
        }
        self.current = Some(start(session.clone(), follows, session.queue.token()).boxed());
        let ending = self.drive(session).await;
        let setup = session.setup();
        session.stop_background_jobs().await;
        let farewell = Hooks::new(session, &setup).session_end(&ending);
        _ = tokio::time::timeout(FAREWELL, farewell).await;
        session.sync();
        // They were meant for this conversation.
        session.take_back(None);
        match ending {
            Ending::Closed => session.emit(Event::Closed),
            Ending::Leave(_) => self.previous = Some(session.clone()),
        }
        ending
    }

    async fn drive(&mut self, session: &Arc<Session>) -> Ending {
        let mut widgets = pin!(widgets::keep_fresh(session.clone()));
        let mut waits = pin!(hooks::announce_waits(session.clone()));
        let mut leaving = None;
        loop {
            while self.current.is_none()
                && leaving.is_none()
                && let Some((work, cancel)) = session.queue.next()
            {
                match work {
                    Work::Leave(destination) => {
                        leaving = (!cancel.is_cancelled()).then_some(destination);
                    }
                    work => self.current = Some(run(session.clone(), work, cancel).boxed()),
                }
            }
            let is_idle = self.current.is_none() && self.commands.is_empty();
            if let Some(id) = self.when_idle.take_if(|_| is_idle && leaving.is_none()) {
                session.emit(idle(session, id));
            }
            if is_idle && (leaving.is_some() || self.closing) {
                (self.completion, self.naming) = (None, None);
                return leaving.map_or(Ending::Closed, Ending::Leave);
            }
            tokio::select! {
                Some(()) = OptionFuture::from(self.current.as_mut()) => self.current = None,
                Some(()) = OptionFuture::from(self.completion.as_mut()) => self.completion = None,
                Some(()) = OptionFuture::from(self.naming.as_mut()) => self.naming = None,
                Some(()) = self.commands.next() => {}
                request = self.requests.recv(), if self.connected => self.receive(session, request),
                () = session.queue.added.notified() => {}
                never = &mut widgets => match never {},
                never = &mut waits => match never {},
            }
        }
    }

    fn receive(&mut self, session: &Arc<Session>, request: Option<Request>) {
        let Some(request) = request else {
            (self.connected, self.closing) = (false, true);
            return session.queue.cancel();
        };
        session.end_idling();
        match request {
            Request::Prompt(prompt) => {
                session.queue.user_acted();
                session.queue.add(Work::Prompt { prompt, from: None });
            }
            Request::Add { prompt, answer } => {
                session.queue.user_acted();
                session.queue.add(Work::Add { prompt, answer });
            }
            Request::Continue => {
                session.queue.user_acted();
                session.queue.add(Work::Continue);
            }
            Request::Interject { id, prompt } => {
                session.queue.user_acted();
                session.interject(id, prompt);
            }
            Request::TakeBack { id } => session.take_back(Some(id)),
            Request::Shell { command } => {
                let shell = attachments::run_shell(session.clone(), command, session.queue.token());
                self.commands.push(shell.boxed());
            }
            Request::FindFiles { query } => {
                self.completion = Some(find_files(session.clone(), query).boxed());
            }
            Request::Command { name, arguments } => {
                session.queue.user_acted();
                self.commands.push(
                    command::run(session.clone(), name, arguments, session.queue.token()).boxed(),
                );
            }
            Request::Complete { name, typed } => {
                self.completion = Some(command::complete(session.clone(), name, typed).boxed());
            }
            Request::Cancel => {
                self.completion = None;
                session.take_back(None);
                session.queue.cancel();
            }
            Request::Answer { id, answer } => session.answer(id, answer),
            Request::SetMode { mode } => session.set_mode(mode),
            Request::SetTitle { title } => title::set(session, title),
            Request::SuggestTitle => {
                let suggest = || title::suggest(session.clone()).boxed();
                self.naming.get_or_insert_with(suggest);
            }
            Request::WhenIdle { id } => self.when_idle = Some(id),
            Request::Close => self.closing = true,
            _ => unreachable!("the engine has an arm for every request"),
        }
    }
}

fn idle(session: &Session, id: u64) -> Event {
    let jobs = session.background_jobs();
    Event::Idle {
        id,
        messages: session.history().transcript().len(),
        jobs: jobs.iter().filter(|job| job.ending().is_none()).count(),
    }
}

async fn start(session: Arc<Session>, follows: bool, cancel: CancellationToken) {
    until(
        &cancel,
        Hooks::new(&session, &session.setup()).session_start(follows),
    )
    .await;
}

async fn find_files(session: Arc<Session>, query: String) {
    let source = session.setup().source.clone();
    let paths = source.find_files(query.clone(), session.clone()).await;
    session.emit(Event::Files { query, paths });
}

async fn run(session: Arc<Session>, work: Work, cancel: CancellationToken) {
    session.end_idling();
    match work {
        Work::Prompt { from: Some(_), .. } if cancel.is_cancelled() => {}
        Work::Prompt { prompt, from } => Turn::new(session.clone(), cancel).run(prompt, from).await,
        Work::Add { prompt, answer } => {
            Turn::new(session.clone(), cancel).add(prompt, answer).await
        }
        Work::Continue => Turn::new(session.clone(), cancel).go_on().await,
        Work::RestrainedPrompt(prompt, restraint) => {
            session.restrain(restraint);
            Turn::new(session.clone(), cancel).run(prompt, None).await;
        }
        // One that was cancelled must leave later messages to their own turns.
        Work::Interjections if cancel.is_cancelled() => return,
        Work::Interjections => match session.next_interjection() {
            Some(prompt) => Turn::new(session.clone(), cancel).run(prompt, None).await,
            None => return,
        },
        Work::RecordContext => {
            session.record_pending_context();
            session.sync();
        }
        Work::Compact { focus } => {
            let setup = session.setup();
            until(
                &cancel,
                compaction::compact(&session, &setup, CompactionReason::Manual, focus),
            )
            .await;
            session.sync();
        }
        Work::Hold(grant) => session.grant_hold(grant).await,
        Work::Leave(_) => {}
    }
    session.lift_restraints();
    session.setup().source.rest().await;
    session.emit_window();
    session.turn_ended();
    if session.attended() {
        session.wait.send_replace(Some(Wait::Prompt));
    }
}
