//! The events that answer one message.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use agent_protocol::{Event, Outcome, Request, StopReason};
use futures::{Stream, StreamExt};

use super::Session;
use crate::Error;

/// A stream of events whose last is `Event::TurnEnded`. Dropping it before that cancels the turn.
#[derive(Debug)]
#[must_use = "dropping a turn cancels it"]
pub struct Turn<'a> {
    session: &'a mut Session,
    stage: Stage,
}

#[derive(Debug)]
enum Stage {
    /// For the interjection of this id to be taken up. Until then, events are of earlier turns.
    Waiting(u64),
    Running,
    Ended(Outcome),
}

impl<'a> Turn<'a> {
    pub(super) fn new(session: &'a mut Session, id: u64) -> Self {
        let stage = Stage::Waiting(id);
        Self { session, stage }
    }

    /// The next event, or `None` after the last. Dropping the future loses none.
    pub async fn next_event(&mut self) -> Option<Event> {
        self.next().await
    }

    /// Stops the model and any running call. The events go on to the turn's end.
    pub fn cancel(&self) {
        self.session.requests().send(Request::Cancel);
    }

    /// Waits for the end, and passes over the events that are left.
    pub async fn outcome(mut self) -> Outcome {
        loop {
            if let Stage::Ended(outcome) = &self.stage {
                return outcome.clone();
            }
            self.next().await;
        }
    }

    /// Waits for the final answer. Any other ending, such as a limit that was reached, is an error.
    pub async fn text(self) -> Result<String, Error> {
        let outcome = self.outcome().await;
        if !outcome.is_error {
            return Ok(outcome.text);
        }
        let explanation = outcome.stop_reason.explanation();
        Err(Error::failed(explanation.unwrap_or(&outcome.text)))
    }

    /// The event, if it is one for the caller.
    fn sift(&mut self, event: Option<Event>) -> Option<Event> {
        let ended = |text: &str, stop_reason| {
            let outcome = Outcome::plain(text.to_owned(), stop_reason);
            Some(Event::TurnEnded(outcome.in_session(self.session.id())))
        };
        match (event, &self.stage) {
            (None | Some(Event::Closed), _) => ended("the session has closed", StopReason::Error),
            (Some(Event::Dequeued { id, sent }), Stage::Waiting(ours)) if id == *ours => {
                if !sent {
                    return ended("", StopReason::Cancelled);
                }
                self.stage = Stage::Running;
                None
            }
            (Some(event), Stage::Waiting(_)) => outlasts_turns(&event).then_some(event),
            (event, _) => event,
        }
    }
}

fn outlasts_turns(event: &Event) -> bool {
    matches!(
        event,
        Event::Session { .. }
            | Event::Status(_)
            | Event::Notice { .. }
            | Event::Question { .. }
            | Event::QuestionClosed { .. }
    )
}

impl Stream for Turn<'_> {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        while !matches!(self.stage, Stage::Ended(_)) {
            let event = ready!(self.session.events.poll_recv(context));
            if let Some(event) = self.sift(event) {
                self.session.note(&event);
                if let Event::TurnEnded(outcome) = &event {
                    self.stage = Stage::Ended(outcome.clone());
                }
                return Poll::Ready(Some(event));
            }
        }
        Poll::Ready(None)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if !matches!(self.stage, Stage::Ended(_)) {
            self.cancel();
        }
    }
}
