//! The Agent Client Protocol, by which editors drive the agent over standard input and output.

mod calls;
mod conversation;
mod diffs;
mod door;
mod editor;
mod opening;
mod prompt;
mod questions;
mod selectors;
mod stdio;
mod transcript;

use std::{fmt::Display, pin::pin};

use agent_client_protocol::{
    Client, Error, ErrorCode, on_receive_notification, on_receive_request,
    v1::{
        self,
        schema::{self as acp, ClientNotification, ClientRequest},
    },
};
use agent_runtime::Builder;
use serde::Serialize;
use tokio::sync::mpsc;

use self::door::Door;

type Connection = v1::ConnectionTo<Client>;
type Responder = v1::Responder;

/// One queue holds both, so that a cancellation never overtakes its prompt.
enum Incoming {
    Request(Box<ClientRequest>, Box<Responder>),
    Cancel(acp::SessionId),
}

/// Serves one editor until it leaves or `stop` ends, and then closes its sessions.
pub async fn serve(
    agent: Builder,
    stop: impl Future<Output = ()>,
) -> Result<(), agent_runtime::Error> {
    let (requests, mut incoming) = mpsc::unbounded_channel();
    let cancellations = requests.clone();
    let mut door = Door::new(agent);
    let served = agent_client_protocol::Agent
        .v1()
        .on_receive_request(
            async move |request: ClientRequest, responder: Responder, _: Connection| {
                _ = requests.send(Incoming::Request(request.into(), responder.into()));
                Ok(())
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |notification: ClientNotification, _: Connection| {
                if let ClientNotification::CancelNotification(cancel) = notification {
                    _ = cancellations.send(Incoming::Cancel(cancel.session_id));
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_with(stdio::transport(), async |connection: Connection| {
            let mut stop = pin!(stop);
            loop {
                tokio::select! {
                    biased;
                    Some(message) = incoming.recv() => door.receive(message, &connection),
                    () = connection.incoming_closed() => break,
                    () = &mut stop => break,
                }
            }
            door.shut().await;
            Ok(())
        })
        .await;
    // A connection that broke did not get that far.
    door.shut().await;
    served.map_err(|error| {
        agent_runtime::Error::Failed(format!("the connection to the editor broke: {error}"))
    })
}

fn respond(responder: Responder, result: Result<impl Serialize, Error>) {
    let result = result.and_then(|response| Ok(serde_json::to_value(response)?));
    // It fails only when the editor has gone.
    _ = responder.respond_with_result(result);
}

fn refuse(responder: Responder, error: Error) {
    respond(responder, Err::<(), _>(error));
}

fn invalid(problem: impl Display) -> Error {
    Error::new(ErrorCode::INVALID_PARAMS, problem.to_string())
}

fn failed(problem: impl Display) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, problem.to_string())
}

fn not_found(id: &acp::SessionId, problem: &str) -> Error {
    let message = format!("The session `{id}` {problem}.");
    Error::new(ErrorCode::RESOURCE_NOT_FOUND, message).data(serde_json::json!({ "sessionId": id }))
}

fn from_runtime(error: agent_runtime::Error) -> Error {
    match error {
        agent_runtime::Error::Usage(problem) => invalid(problem),
        other => failed(other),
    }
}
