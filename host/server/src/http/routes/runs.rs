//! Starting runs, following them, answering their questions and stopping them.

use std::convert::Infallible;

use agent_protocol::{Answer, Event, Message, Request, split_command};
use axum::{
    Json,
    extract::Path,
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse, Response,
        sse::{self, KeepAlive, Sse},
    },
};
use futures::stream;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Reply;
use crate::http::{
    error::Failure,
    input::{self, Input},
    threads::{Extent, Subscription, Thread},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    content: Option<Value>,
    /// Apart from `content`, so that text which an application passes on can never be a command.
    command: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Compact {
    #[serde(default)]
    focus: String,
}

impl Run {
    fn request(self, thread: &Thread) -> Result<Request, Failure> {
        match (self.content, self.command) {
            (Some(content), None) => Ok(Request::Add {
                prompt: input::prompt(content)?,
                answer: true,
            }),
            (None, Some(line)) => {
                let wrong =
                    || Failure::invalid("That is no command. Write it as `/name arguments`.");
                let (name, arguments) = split_command(line.trim()).ok_or_else(wrong)?;
                Ok(command(name, arguments))
            }
            (None, None) if thread.is_running() => Err(Failure::busy()),
            (None, None) => match thread.messages()?.last().map(AsRef::as_ref) {
                Some(Message::User { .. } | Message::Tool(_)) => Ok(Request::Continue),
                // A call that a crash left open gets its result when the session opens.
                Some(Message::Assistant(it)) if it.calls().next().is_some() => {
                    Ok(Request::Continue)
                }
                _ => Err(Failure::invalid(
                    "No message waits for an answer. Give `content`, or add a message first.",
                )),
            },
            (Some(_), Some(_)) => Err(Failure::invalid(
                "The body has both `content` and `command`. Give one.",
            )),
        }
    }
}

fn command(name: &str, arguments: &str) -> Request {
    Request::Command {
        name: name.to_owned(),
        arguments: arguments.to_owned(),
    }
}

pub(super) async fn run(thread: Thread, Input(run): Input<Run>) -> Result<Json<Event>, Failure> {
    let outcome = thread.run(run.request(&thread)?).await?;
    Ok(Json(Event::TurnEnded(outcome)))
}

pub(super) async fn compact(
    thread: Thread,
    Input(Compact { focus }): Input<Compact>,
) -> Result<Json<Event>, Failure> {
    let outcome = thread.run(command("compact", &focus)).await?;
    Ok(Json(Event::TurnEnded(outcome)))
}

pub(super) async fn stream(thread: Thread, Input(run): Input<Run>) -> Result<Response, Failure> {
    Ok(events(thread.stream(run.request(&thread)?).await?))
}

pub(super) async fn attach(thread: Thread, headers: HeaderMap) -> Result<Response, Failure> {
    let after = last_event_id(&headers)?;
    Ok(events(thread.subscribe(after, Extent::Run)?))
}

pub(super) async fn follow(thread: Thread, headers: HeaderMap) -> Result<Response, Failure> {
    let after = last_event_id(&headers)?;
    Ok(events(thread.subscribe(after, Extent::Thread)?))
}

pub(super) async fn cancel(thread: Thread) -> Reply {
    Ok(Json(json!({ "cancelled": thread.cancel().await })))
}

pub(super) async fn answer(
    thread: Thread,
    Path((_, question)): Path<(String, String)>,
    Input(answer): Input<Answer>,
) -> Result<StatusCode, Failure> {
    thread.answer(&question, answer)?;
    Ok(StatusCode::NO_CONTENT)
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<u64>, Failure> {
    let wrong = || Failure::invalid("`Last-Event-ID` is no number. Give an event's `id`.");
    let given = headers.get("last-event-id").filter(|id| !id.is_empty());
    let parsed = given.map(|id| id.to_str().ok()?.parse().ok());
    parsed.map(|id| id.ok_or_else(wrong)).transpose()
}

fn events(subscription: Subscription) -> Response {
    let events = stream::unfold(subscription, |mut subscription| async move {
        let entry = subscription.next().await?;
        let event = sse::Event::default().id(entry.id.to_string());
        Some((Ok::<_, Infallible>(event.data(&entry.json)), subscription))
    });
    let sse = Sse::new(events).keep_alive(KeepAlive::default());
    sse.into_response()
}
