//! An open session, as its caller holds it.

use agent_protocol::{Answer, Approval, Event, Prompt, Question, Request};
use futures::future::{BoxFuture, OptionFuture};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender, WeakUnboundedSender};

use super::{
    Turn,
    native::{Approver, call_back},
};
use crate::Driver;

/// One conversation. Dropping it, and every [`Requests`] of it, cancels its work and closes it.
#[derive(Debug)]
pub struct Session {
    id: String,
    requests: Requests,
    pub(super) events: UnboundedReceiver<Event>,
    /// Counts down, away from the ids that a caller would give its own interjections.
    last_prompt: u64,
}

/// Sends requests to a session, from any task or thread.
#[derive(Clone, Debug)]
pub struct Requests(UnboundedSender<Request>);

impl Requests {
    /// A session that has closed passes it over.
    pub fn send(&self, request: Request) {
        _ = self.0.send(request);
    }
}

impl Session {
    pub(super) fn start(driver: Driver, approver: Option<Approver>) -> Self {
        let id = driver.session().id().to_owned();
        let (requests, mut events, engine) = driver.connect();
        tokio::spawn(engine);
        if let Some(approver) = approver {
            let (sender, rest) = mpsc::unbounded_channel();
            let all = std::mem::replace(&mut events, rest);
            tokio::spawn(answer(all, sender, requests.downgrade(), approver));
        }
        Self {
            id,
            requests: Requests(requests),
            events,
            last_prompt: u64::MAX,
        }
    }

    /// The id that opens it again. It changes when a command such as `/new` leaves for another.
    /// That of an unsaved session opens nothing, and is not unique.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Sends a message, and returns the events that answer it.
    pub fn prompt(&mut self, prompt: impl Into<Prompt>) -> Turn<'_> {
        self.last_prompt -= 1;
        // Unlike a prompt, an interjection says when it is taken up, and so which turn is ours.
        let (id, prompt) = (self.last_prompt, prompt.into());
        self.requests.send(Request::Interject { id, prompt });
        Turn::new(self, id)
    }

    /// For every other request, and to cancel from another task.
    pub fn requests(&self) -> Requests {
        self.requests.clone()
    }

    /// The next event outside a [`Turn`], or `None` once the session has closed. Dropping the
    /// future loses none.
    pub async fn next_event(&mut self) -> Option<Event> {
        let event = self.events.recv().await?;
        self.note(&event);
        Some(event)
    }

    /// Waits until its work is done, its last hooks have run, and it can be opened again.
    pub async fn close(mut self) {
        self.requests.send(Request::Close);
        while let Some(event) = self.events.recv().await {
            if let Event::Question { id, .. } = event {
                let answer = Answer::No { reason: None };
                self.requests.send(Request::Answer { id, answer });
            }
        }
    }

    pub(super) fn note(&mut self, event: &Event) {
        if let Event::Session { session_id, .. } = event {
            self.id.clone_from(session_id);
        }
    }
}

async fn decide(approver: &Approver, approval: Approval) -> Answer {
    let answer = call_back(approver, approval).await;
    answer.unwrap_or_else(|| Answer::No {
        reason: Some("the application's approval callback panicked".to_owned()),
    })
}

/// Answers the questions among `events`, and passes the other events on.
async fn answer(
    mut events: UnboundedReceiver<Event>,
    others: UnboundedSender<Event>,
    requests: WeakUnboundedSender<Request>,
    approver: Approver,
) {
    let mut open: Option<BoxFuture<'static, Request>> = None;
    loop {
        tokio::select! {
            Some(request) = OptionFuture::from(open.as_mut()) => {
                open = None;
                _ = requests.upgrade().map(|requests| requests.send(request));
            }
            event = events.recv() => match event {
                Some(Event::Question { id, question }) => {
                    let approver = approver.clone();
                    open = Some(Box::pin(async move {
                        let answer = match question {
                            Question::Approval(approval) => decide(&approver, approval).await,
                            Question::Inquiry(_) => Answer::No { reason: None },
                        };
                        Request::Answer { id, answer }
                    }));
                }
                Some(Event::QuestionClosed { .. }) => open = None,
                Some(event) => _ = others.send(event),
                None => return,
            },
        }
    }
}
