//! Sends a request for a session: with its progress, its questions, a time limit and cancellation.

use std::{sync::Arc, time::Duration};

use agent_core::Session;
use agent_system::http::root_cause;
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{CancelledNotificationParam, ClientRequest, RequestId},
    service::PeerRequestOptions,
};
use serde_json::{Map, Value, json};
use tokio::time::{sleep, timeout};

use super::{Server, State, client::Signal, questions::Form, transport::MAX_MESSAGE_BYTES};

/// How often a server may ask for more before it answers.
const MAX_ROUNDS: usize = 20;
/// How long the reason why a server ended may take to be known.
const CAUSE_WAIT: Duration = Duration::from_secs(5);
const MAX_PAGES: usize = 1000;
const MAX_ITEMS: usize = 10_000;

/// Who a request is for.
pub(super) struct Requester<'a> {
    pub(super) server: &'a Server,
    pub(super) session: &'a Arc<Session>,
    pub(super) on_progress: &'a (dyn Fn(String) + Sync),
}

impl Requester<'_> {
    /// An error is a sentence. Dropping the future tells the server to stop.
    pub(super) async fn send(&self, method: &str, params: Value) -> Result<Value, String> {
        let result = self.converse(method, params).await;
        result.map_err(|problem| failed(self.server, &problem))
    }

    async fn converse(&self, method: &str, first: Value) -> Result<Value, String> {
        let peer = self.server.peer().await?;
        let mut params = first.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.exchange(&peer, request(method, params)?).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            params = first.clone();
            params["inputResponses"] = self.inputs(&result["inputRequests"]).await?.into();
            params["requestState"] = result["requestState"].clone();
        }
        Err(format!("it asked for more {MAX_ROUNDS} times over"))
    }

    async fn inputs(&self, wanted: &Value) -> Result<Map<String, Value>, String> {
        let mut given = Map::new();
        for (key, request) in wanted.as_object().into_iter().flatten() {
            let input = match request["method"].as_str().unwrap_or_default() {
                "elicitation/create" => self.ask(&request["params"]).await,
                "roots/list" => self.server.client().roots(),
                other => return Err(format!("it needs {other}, which agent does not offer")),
            };
            given.insert(key.clone(), input);
        }
        Ok(given)
    }

    async fn ask(&self, question: &Value) -> Value {
        let form = Form {
            server: self.server.name(),
            session: self.session,
            question,
        };
        form.answer().await
    }

    async fn exchange(
        &self,
        peer: &Peer<RoleClient>,
        request: ClientRequest,
    ) -> Result<Value, String> {
        let mut signals = self.server.client().listen(self.session.id());
        let sent = peer.send_cancellable_request(request, PeerRequestOptions::no_options());
        let handle = match sent.await {
            Ok(handle) => handle,
            Err(error) => return Err(self.explain(&error).await),
        };
        let token = json!(handle.progress_token);
        let mut open = Open {
            peer: peer.clone(),
            id: Some(handle.id.clone()),
        };
        let limit = self.server.definition().timeout;
        let attend = async {
            let mut silence = Box::pin(sleep(limit));
            loop {
                let signal = tokio::select! {
                    Some(signal) = signals.recv() => signal,
                    () = &mut silence => return,
                };
                match signal {
                    Signal::Progress(news) if news["progressToken"] != token => continue,
                    Signal::Progress(news) => (self.on_progress)(progress(&news)),
                    Signal::Question(question, mut reply) => tokio::select! {
                        answer = self.ask(&question) => drop(reply.send(answer)),
                        () = reply.closed() => {}
                    },
                }
                silence.set(sleep(limit));
            }
        };
        let response = tokio::select! {
            biased;
            () = attend => {
                return Err(format!(
                    "it gave no answer within {limit:?}; if it needs longer, set its `timeout`"
                ));
            }
            response = handle.await_response() => response,
        };
        open.id = None;
        // News of a changed list that came just before the answer is handled in a task of its own.
        tokio::task::yield_now().await;
        match response {
            Ok(result) => Ok(json!(result)),
            Err(error) => Err(self.explain(&error).await),
        }
    }

    async fn explain(&self, error: &ServiceError) -> String {
        let server = self.server;
        match error {
            _ if error.is_authorization_required() => server.end(State::NeedsSignIn),
            ServiceError::TransportSend(_) if server.definition().url().is_some() => {
                // It may have restarted and forgotten us, so the next call connects afresh.
                if server.client().requests_in_flight() == 1 {
                    server.end(State::Failed(cause(error)));
                }
            }
            ServiceError::TransportSend(_) | ServiceError::TransportClosed => {
                let mut status = server.watch();
                _ = timeout(CAUSE_WAIT, status.wait_for(|it| it.state != State::Ready)).await;
            }
            _ => return cause(error),
        }
        let problem = server.state().problem(server.name());
        problem.unwrap_or_else(|| cause(error))
    }
}

/// Cancels a request that is dropped before its answer.
struct Open {
    peer: Peer<RoleClient>,
    id: Option<RequestId>,
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let (peer, notice) = (
                self.peer.clone(),
                CancelledNotificationParam::new(Some(id), None),
            );
            tokio::spawn(async move { peer.notify_cancelled(notice).await });
        }
    }
}

/// Every page of a list, as JSON, so that one malformed item does not hide the rest.
pub(super) async fn list(
    peer: &Peer<RoleClient>,
    method: &str,
    key: &str,
) -> Result<Vec<Value>, String> {
    let (mut items, mut params) = (Vec::new(), json!({}));
    for _ in 0..MAX_PAGES {
        let page = peer.send_request(request(method, params.clone())?).await;
        let mut page = json!(page.map_err(|error| cause(&error))?);
        let Some(Value::Array(more)) = page.get_mut(key) else {
            return Err(format!("its answer to {method} has no `{key}`"));
        };
        items.append(more);
        match page["nextCursor"].as_str() {
            _ if items.len() > MAX_ITEMS => break,
            None | Some("") => return Ok(items),
            Some(cursor) => params["cursor"] = cursor.into(),
        }
    }
    Err(format!(
        "it lists over {MAX_ITEMS} {key}, or over {MAX_PAGES} pages of them"
    ))
}

pub(super) fn failed(server: &Server, problem: &str) -> String {
    let name = server.name();
    let problem = server.client().log.mask(problem.trim_end_matches('.'));
    format!("The MCP server `{name}` failed: {problem}.")
}

fn request(method: &str, params: Value) -> Result<ClientRequest, String> {
    let request = json!({ "method": method, "params": params });
    serde_json::from_value(request).map_err(|error| error.to_string())
}

fn cause(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(error) => error.message.to_string(),
        ServiceError::ResponseTooLarge { .. } => {
            format!(
                "its answer is over {} MB; ask for less",
                MAX_MESSAGE_BYTES >> 20
            )
        }
        other => root_cause(other),
    }
}

fn progress(news: &Value) -> String {
    let done = news["progress"].as_f64().unwrap_or_default();
    let amount = match news["total"].as_f64() {
        Some(total) => format!("{done} of {total}"),
        None => done.to_string(),
    };
    match news["message"].as_str() {
        Some(message) => format!("{message} ({amount})"),
        None => amount,
    }
}
