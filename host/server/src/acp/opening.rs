//! Opens the session that an editor asks for, in its folder and with its MCP servers.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_client_protocol::{Error, ErrorCode, v1::schema as acp};
use agent_protocol::{Event, Message, Request};
use agent_runtime::{Agent, Builder, Place, Session, SessionChoice};
use serde_json::{Map, Value, json};

use super::{failed, from_runtime, invalid, selectors::Selectors};

const NO_MODEL: &str = "No model is set up. Run `agent setup` in a terminal, then try again.";

pub(super) struct Wanted {
    /// Absent for a new one.
    pub(super) id: Option<acp::SessionId>,
    replays: bool,
    folder: PathBuf,
    more_folders: Vec<PathBuf>,
    servers: Vec<acp::McpServer>,
}

impl From<acp::NewSessionRequest> for Wanted {
    fn from(request: acp::NewSessionRequest) -> Self {
        Self {
            id: None,
            replays: false,
            folder: request.cwd,
            more_folders: request.additional_directories,
            servers: request.mcp_servers,
        }
    }
}

impl From<acp::LoadSessionRequest> for Wanted {
    fn from(request: acp::LoadSessionRequest) -> Self {
        Self {
            id: Some(request.session_id),
            replays: true,
            folder: request.cwd,
            more_folders: request.additional_directories,
            servers: request.mcp_servers,
        }
    }
}

impl From<acp::ResumeSessionRequest> for Wanted {
    fn from(request: acp::ResumeSessionRequest) -> Self {
        Self {
            id: Some(request.session_id),
            replays: false,
            folder: request.cwd,
            more_folders: request.additional_directories,
            servers: request.mcp_servers,
        }
    }
}

impl Wanted {
    pub(super) fn agent(&self, agent: Builder) -> Result<Agent, Error> {
        let mut agent = agent.folder(absolute(&self.folder)?);
        for folder in &self.more_folders {
            agent = agent.add_folder(absolute(folder)?);
        }
        if !self.servers.is_empty() {
            // As one value, since a name may have dots.
            let servers = Map::from_iter(self.servers.iter().filter_map(settings_of));
            agent = agent.set("mcpServers", servers);
        }
        agent.build().map_err(from_runtime)
    }
}

pub(super) fn absolute(folder: &Path) -> Result<&Path, Error> {
    let relative = || invalid(format!("`{}` must be an absolute path.", folder.display()));
    folder.is_absolute().then_some(folder).ok_or_else(relative)
}

fn settings_of(server: &acp::McpServer) -> Option<(String, Value)> {
    let pair = |name: &String, value: &String| (name.clone(), json!(value));
    let (name, settings) = match server {
        acp::McpServer::Stdio(it) => {
            let env = Map::from_iter(it.env.iter().map(|it| pair(&it.name, &it.value)));
            let settings = json!({ "command": it.command, "args": it.args, "env": env });
            (&it.name, settings)
        }
        acp::McpServer::Http(it) => {
            let headers = Map::from_iter(it.headers.iter().map(|it| pair(&it.name, &it.value)));
            (&it.name, json!({ "url": it.url, "headers": headers }))
        }
        // The user is then told that it is not supported, and what to use.
        acp::McpServer::Sse(it) => (&it.name, json!({ "type": "sse", "url": it.url })),
        _ => return None,
    };
    Some((name.clone(), settings))
}

/// A session that the editor has not been told of yet.
pub(super) struct Opening {
    pub(super) session: Session,
    pub(super) place: Place,
    pub(super) history: Vec<Arc<Message>>,
    pub(super) is_new: bool,
    pub(super) replays: bool,
    pub(super) selectors: Selectors,
    /// What has happened so far. An editor drops updates of a session that it does not know.
    pub(super) backlog: Vec<Event>,
}

impl Opening {
    pub(super) async fn start(agent: &Agent, wanted: &Wanted) -> Result<Self, Error> {
        let id = wanted.id.as_ref();
        let choice = id.map_or(SessionChoice::New, |id| SessionChoice::Id(id.to_string()));
        let mut opening = Self {
            session: agent.open(choice).await.map_err(from_runtime)?,
            place: agent.place().clone(),
            history: Vec::new(),
            is_new: id.is_none(),
            replays: wanted.replays,
            selectors: Selectors::default(),
            backlog: Vec::new(),
        };
        opening.session.requests().send(Request::Complete {
            name: "model".to_owned(),
            typed: String::new(),
        });
        opening.selectors.models = loop {
            match opening.session.next_event().await {
                Some(Event::Session { history, .. }) => opening.history = history,
                Some(Event::Status(status)) => opening.selectors.status = status,
                Some(Event::Completions { options, .. }) => break options,
                Some(event) => opening.backlog.push(event),
                None => return Err(failed("The session closed as it opened.")),
            }
        };
        match opening.selectors.status.model {
            Some(_) => Ok(opening),
            None => Err(opening.give_up().await),
        }
    }

    pub(super) fn id(&self) -> acp::SessionId {
        self.session.id().to_owned().into()
    }

    async fn give_up(self) -> Error {
        // A notice may hold the cause, such as a missing key or a misspelled setting.
        let mut message = NO_MODEL.to_owned();
        for event in &self.backlog {
            if let Event::Notice { text, .. } = event {
                message = format!("{message}\n\n{text}");
            }
        }
        self.session.requests().send(Request::Cancel);
        self.session.close().await;
        Error::new(ErrorCode::AUTH_REQUIRED, message)
    }
}
