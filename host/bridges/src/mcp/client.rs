//! Answers what a server sends unasked: questions, progress, log lines and news of its lists.

use std::sync::{Arc, Mutex};

use agent_core::lock;
use rmcp::{
    ErrorData, RoleClient, Service,
    model::{
        ClientConfig, ClientResult, CustomResult, ErrorCode, Implementation, ProtocolVersion,
        ServerNotification, ServerRequest,
    },
    service::{NotificationContext, RequestContext},
};
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc, oneshot, watch};
use url::Url;

use super::{Definition, log::Log};

/// Our side of one server, which outlasts its connections.
pub(super) struct Client {
    pub(super) definition: Definition,
    pub(super) log: Log,
    /// Whether the server has said that a list changed since they were last read.
    pub(super) is_stale: watch::Sender<bool>,
    /// Wakes whatever reads the lists.
    pub(super) changed: Notify,
    /// The requests in flight, each with the id of its session.
    listeners: Mutex<Vec<(String, mpsc::Sender<Signal>)>>,
}

/// What may concern a request in flight. Each holds the parameters as they were sent.
pub(super) enum Signal {
    Progress(Value),
    Question(Value, oneshot::Sender<Value>),
}

impl Client {
    pub(super) fn new(definition: Definition) -> Self {
        Self {
            log: Log::hiding(definition.secrets.clone()),
            definition,
            is_stale: watch::Sender::new(false),
            changed: Notify::new(),
            listeners: Mutex::default(),
        }
    }

    pub(super) fn listen(&self, session_id: &str) -> mpsc::Receiver<Signal> {
        let (sender, receiver) = mpsc::channel(64);
        let mut listeners = lock(&self.listeners);
        listeners.retain(|(_, listener)| !listener.is_closed());
        listeners.push((session_id.to_owned(), sender));
        receiver
    }

    pub(super) fn requests_in_flight(&self) -> usize {
        let listeners = lock(&self.listeners);
        listeners.iter().filter(|it| !it.1.is_closed()).count()
    }

    pub(super) fn roots(&self) -> Value {
        let root = Url::from_file_path(&self.definition.root).ok();
        json!({ "roots": Vec::from_iter(root.map(|url| json!({ "uri": url.as_str() }))) })
    }

    pub(super) fn take_note(&self, notification: &ServerNotification) {
        let notification = json!(notification);
        let params = &notification["params"];
        match notification["method"].as_str().unwrap_or_default() {
            "notifications/progress" => {
                for (_, listener) in lock(&self.listeners).iter() {
                    _ = listener.try_send(Signal::Progress(params.clone()));
                }
            }
            "notifications/message" => {
                let (level, data) = (params["level"].as_str(), &params["data"]);
                let text = data.as_str().map_or_else(|| data.to_string(), Into::into);
                self.log.add(&format!("{}: {text}", level.unwrap_or("log")));
            }
            "notifications/tools/list_changed" | "notifications/prompts/list_changed" => {
                self.is_stale.send_replace(true);
                self.changed.notify_one();
            }
            _ => {}
        }
    }

    /// A question does not say which request it is about, so it is put only where all that are in
    /// flight are one session's.
    async fn ask(&self, question: Value) -> Option<Value> {
        let listener = {
            let mut listeners = lock(&self.listeners);
            listeners.retain(|(_, listener)| !listener.is_closed());
            let (session, listener) = listeners.last()?;
            let is_alone = listeners.iter().all(|(other, _)| other == session);
            is_alone.then(|| listener.clone())?
        };
        let (reply, answer) = oneshot::channel();
        listener
            .send(Signal::Question(question, reply))
            .await
            .ok()?;
        answer.await.ok()
    }
}

pub(super) struct Handler(pub(super) Arc<Client>);

impl Service<RoleClient> for Handler {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let result = match request.method() {
            "ping" => json!({}),
            "roots/list" => self.0.roots(),
            "elicitation/create" => {
                let asking = self.0.ask(json!(request)["params"].take());
                let answer = context.ct.run_until_cancelled(asking).await.flatten();
                answer.unwrap_or_else(|| json!({ "action": "cancel" }))
            }
            other => {
                let problem = format!("this client does not offer {other}");
                return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, problem, None));
            }
        };
        Ok(ClientResult::CustomResult(CustomResult(result)))
    }

    async fn handle_notification(
        &self,
        notification: ServerNotification,
        _context: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        self.0.take_note(&notification);
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        let capabilities = json!({ "roots": {}, "elicitation": { "form": {}, "url": {} } });
        let capabilities = serde_json::from_value(capabilities).unwrap_or_default();
        let agent = Implementation::new("agent", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(capabilities, agent)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
