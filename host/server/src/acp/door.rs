//! Answers what is not about one open session, and passes the rest to its conversation.

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
};

use agent_client_protocol::{
    Error,
    schema::ProtocolVersion,
    v1::schema::{self as acp, ClientRequest},
};
use agent_runtime::{Builder, Summary, sessions::Sessions};
use tokio::{
    sync::mpsc::{self, UnboundedSender},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use super::{
    Connection, Incoming, Responder,
    conversation::{Conversation, Order},
    editor::Abilities,
    from_runtime, invalid, not_found,
    opening::{Opening, Wanted, absolute},
    refuse, respond,
};

const PAGE: usize = 100;
const SETUP: &str = "setup";

pub(super) struct Door {
    agent: Builder,
    abilities: Abilities,
    open: Open,
    tasks: JoinSet<()>,
    leaving: CancellationToken,
}

/// The way to each open session, by the id that the editor knows.
#[derive(Clone, Default)]
struct Open(Arc<Mutex<HashMap<acp::SessionId, UnboundedSender<Order>>>>);

impl Open {
    fn lock(&self) -> MutexGuard<'_, HashMap<acp::SessionId, UnboundedSender<Order>>> {
        crate::lock(&self.0)
    }

    /// The future ends when the session is free again, and says whether it was open.
    fn close(&self, id: &acp::SessionId) -> impl Future<Output = bool> + Send + use<> {
        let orders = self.lock().remove(id);
        async move {
            let Some(orders) = orders else { return false };
            _ = orders.send(Order::Close);
            orders.closed().await;
            true
        }
    }
}

impl Door {
    pub(super) fn new(agent: Builder) -> Self {
        Self {
            agent: agent.attended().adjust(|it| it.default_model = true),
            abilities: Abilities::default(),
            open: Open::default(),
            tasks: JoinSet::new(),
            leaving: CancellationToken::new(),
        }
    }

    /// It never waits, so that no session holds up another.
    pub(super) fn receive(&mut self, message: Incoming, connection: &Connection) {
        while self.tasks.try_join_next().is_some() {}
        match message {
            Incoming::Request(request, responder) => self.answer(*request, *responder, connection),
            Incoming::Cancel(id) => {
                if let Some(orders) = self.open.lock().get(&id) {
                    _ = orders.send(Order::Cancel);
                }
            }
        }
    }

    /// Cancels all work, and waits until every session is saved.
    pub(super) async fn shut(&mut self) {
        self.leaving.cancel();
        while self.tasks.join_next().await.is_some() {}
    }

    fn answer(&mut self, request: ClientRequest, responder: Responder, connection: &Connection) {
        match request {
            ClientRequest::InitializeRequest(request) => {
                self.abilities = Abilities::of(&request.client_capabilities);
                respond(responder, Ok(introduction(&request.client_capabilities)));
            }
            // Setup happens in a terminal, and the next session shows whether it did.
            ClientRequest::AuthenticateRequest(request) if &*request.method_id.0 == SETUP => {
                respond(responder, Ok(acp::AuthenticateResponse::new()));
            }
            ClientRequest::AuthenticateRequest(_) => {
                refuse(responder, invalid(format!("The only method is `{SETUP}`.")));
            }
            ClientRequest::NewSessionRequest(it) => self.start(it.into(), responder, connection),
            ClientRequest::LoadSessionRequest(it) => self.start(it.into(), responder, connection),
            ClientRequest::ResumeSessionRequest(it) => self.start(it.into(), responder, connection),
            ClientRequest::ListSessionsRequest(request) => {
                let agent = self.agent.clone();
                self.tasks
                    .spawn_blocking(move || respond(responder, list(agent, &request)));
            }
            ClientRequest::CloseSessionRequest(request) => {
                let closed = self.open.close(&request.session_id);
                self.tasks.spawn(async move {
                    match closed.await {
                        true => respond(responder, Ok(acp::CloseSessionResponse::new())),
                        false => refuse(responder, not_open(&request.session_id)),
                    }
                });
            }
            ClientRequest::DeleteSessionRequest(request) => {
                let (agent, closed) = (self.agent.clone(), self.open.close(&request.session_id));
                self.tasks.spawn(async move {
                    closed.await;
                    let deleted = delete(agent, &request.session_id.0).map_err(from_runtime);
                    respond(responder, deleted);
                });
            }
            ClientRequest::PromptRequest(it) => {
                self.pass(&it.session_id, responder, |to| Order::Prompt(it.prompt, to));
            }
            ClientRequest::SetSessionModeRequest(it) => {
                self.pass(&it.session_id, responder, |to| Order::Mode(it.mode_id, to));
            }
            ClientRequest::SetSessionConfigOptionRequest(it) => {
                let order = |to| Order::Select(it.config_id, it.value, to);
                self.pass(&it.session_id, responder, order);
            }
            _ => refuse(responder, Error::method_not_found()),
        }
    }

    fn pass(
        &self,
        id: &acp::SessionId,
        responder: Responder,
        order: impl FnOnce(Responder) -> Order,
    ) {
        match self.open.lock().get(id).filter(|it| !it.is_closed()) {
            Some(orders) => _ = orders.send(order(responder)),
            None => refuse(responder, not_open(id)),
        }
    }

    fn start(&mut self, wanted: Wanted, responder: Responder, connection: &Connection) {
        let (agent, abilities, open) = (self.agent.clone(), self.abilities, self.open.clone());
        let (connection, leaving) = (connection.clone(), self.leaving.clone());
        self.tasks.spawn(async move {
            let opening = async {
                let agent = wanted.agent(agent)?;
                if let Some(id) = &wanted.id {
                    // One with no message yet is open, but not stored.
                    let was_open = open.close(id).await;
                    if !was_open && !Sessions(agent.place()).exists(&id.0) {
                        return Err(not_found(id, "does not exist. See `agent sessions list`"));
                    }
                }
                Opening::start(&agent, &wanted).await
            };
            let opening = match opening.await {
                Ok(opening) => opening,
                Err(error) => return refuse(responder, error),
            };
            let (orders, mut mailbox) = mpsc::unbounded_channel();
            open.lock().insert(opening.id(), orders);
            let conversation = Conversation::begin(opening, connection, abilities, responder);
            conversation.serve(&mut mailbox, &leaving).await;
        });
    }
}

fn not_open(id: &acp::SessionId) -> Error {
    not_found(id, "is not open. Load it first")
}

fn introduction(editor: &acp::ClientCapabilities) -> acp::InitializeResponse {
    let sessions = acp::SessionCapabilities::new()
        .list(acp::SessionListCapabilities::new())
        .resume(acp::SessionResumeCapabilities::new())
        .close(acp::SessionCloseCapabilities::new())
        .delete(acp::SessionDeleteCapabilities::new())
        .additional_directories(acp::SessionAdditionalDirectoriesCapabilities::new());
    let prompts = acp::PromptCapabilities::new()
        .image(true)
        .embedded_context(true);
    let capabilities = acp::AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(prompts)
        .mcp_capabilities(acp::McpCapabilities::new().http(true))
        .session_capabilities(sessions);
    let name = "Connect a model";
    let setup = if editor.auth.terminal {
        let method = acp::AuthMethodTerminal::new(SETUP, name);
        acp::AuthMethod::Terminal(method.args(vec!["--setup".to_owned()]))
    } else {
        let method = acp::AuthMethodAgent::new(SETUP, name);
        acp::AuthMethod::Agent(method.description("Run `agent setup` in a terminal first."))
    };
    acp::InitializeResponse::new(ProtocolVersion::V1)
        .agent_info(acp::Implementation::new("agent", env!("CARGO_PKG_VERSION")))
        .agent_capabilities(capabilities)
        .auth_methods(vec![setup])
}

/// The cursor is a place in the order, so it outlasts sessions that change or go.
fn list(
    mut agent: Builder,
    request: &acp::ListSessionsRequest,
) -> Result<acp::ListSessionsResponse, Error> {
    if let Some(folder) = &request.cwd {
        if !absolute(folder)?.is_dir() {
            return Ok(acp::ListSessionsResponse::new(Vec::new()));
        }
        agent = agent.folder(folder);
    }
    let agent = agent.build().map_err(from_runtime)?;
    let root = agent.place().root().to_string_lossy();
    let updated = |it: &Summary| jiff::Timestamp::try_from(it.updated).unwrap_or_default();
    let rank = |it: &Summary| (Reverse(updated(it).as_nanosecond()), it.id.clone());
    let mut sessions = agent.sessions().map_err(from_runtime)?;
    sessions.retain(|it| match request.cwd {
        Some(_) => it.workspace == root,
        None => !it.workspace.is_empty(),
    });
    if let Some(cursor) = &request.cursor {
        let place = cursor.split_once(':');
        let place = place.and_then(|(time, id)| Some((Reverse(time.parse().ok()?), id.to_owned())));
        let place: (Reverse<i128>, String) =
            place.ok_or_else(|| invalid("The cursor is not one that a list gave."))?;
        sessions.retain(|it| rank(it) > place);
    }
    sessions.sort_by_cached_key(rank);
    let last = sessions.get(PAGE - 1).filter(|_| sessions.len() > PAGE);
    let cursor = last.map(|it| format!("{}:{}", updated(it).as_nanosecond(), it.id));
    let page = sessions.into_iter().take(PAGE).map(|it| {
        let time = updated(&it).to_string();
        let folder = request.cwd.clone().unwrap_or_else(|| it.workspace.into());
        acp::SessionInfo::new(it.id, folder)
            .title(it.title)
            .updated_at(time)
    });
    Ok(acp::ListSessionsResponse::new(page.collect()).next_cursor(cursor))
}

/// By the protocol, deleting what is not there succeeds.
fn delete(agent: Builder, id: &str) -> Result<acp::DeleteSessionResponse, agent_runtime::Error> {
    let agent = agent.build()?;
    if Sessions(agent.place()).exists(id) {
        agent.delete(id)?;
    }
    Ok(acp::DeleteSessionResponse::new())
}
