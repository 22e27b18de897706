//! Requests to a server, and what it has said unasked.

mod line;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use agent_core::lock;
use agent_protocol::text::{printable, shortened};
use gen_lsp_types::Diagnostic;
use serde_json::{Value, json};
use tokio::{
    process::Command,
    sync::{mpsc, oneshot, watch},
    task::AbortHandle,
    time::Instant,
};

/// The ending of a server that did nothing wrong.
pub(super) const STOPPED: &str = "it was turned off";
const INITIALIZE: u64 = 0;
const METHOD_NOT_FOUND: i64 = -32601;
/// `ContentModified` and `ServerCancelled`, which both mean "ask again".
const TRY_AGAIN: [i64; 2] = [-32801, -32802];
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// What a server has said of its own accord.
#[derive(Default)]
pub(super) struct Heard {
    /// Present once the handshake is over.
    pub(super) capabilities: Option<Value>,
    pub(super) published: HashMap<PathBuf, Published>,
    /// Counts publications, which orders them against our changes.
    pub(super) serial: u64,
    /// The work that it has announced and not finished.
    pub(super) work: HashSet<String>,
    /// When it last published, or began or ended work.
    pub(super) last_word: Option<Instant>,
    /// Why it is gone, as a clause.
    pub(super) ending: Option<String>,
}

pub(super) struct Published {
    pub(super) serial: u64,
    pub(super) version: Option<i32>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// Dropping it ends the server.
pub(super) struct Connection {
    line: Arc<Line>,
    last_id: AtomicU64,
    task: AbortHandle,
}

/// What the connection shares with the task that reads and writes.
struct Line {
    outgoing: mpsc::UnboundedSender<Value>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
    heard: watch::Sender<Heard>,
    settings: Value,
    folders: Value,
}

impl Connection {
    /// `hello` holds the parameters of `initialize`.
    pub(super) fn open(command: Command, hello: Value, settings: Value) -> Self {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let line = Arc::new(Line {
            outgoing,
            waiting: Mutex::default(),
            heard: watch::Sender::new(Heard::default()),
            settings,
            folders: hello["workspaceFolders"].clone(),
        });
        line.send(json!({ "id": INITIALIZE, "method": "initialize", "params": hello }));
        Self {
            task: tokio::spawn(line.clone().run(command, queue)).abort_handle(),
            line,
            last_id: AtomicU64::new(INITIALIZE),
        }
    }

    pub(super) fn close(&self) {
        self.task.abort();
        let ending = Some(STOPPED.to_owned());
        self.line.heard.send_modify(|it| it.ending = ending);
    }

    pub(super) fn heard(&self) -> &watch::Sender<Heard> {
        &self.line.heard
    }

    /// Waits until `holds`. An error says why the server is gone.
    pub(super) async fn until(&self, holds: impl Fn(&Heard) -> bool) -> Result<(), String> {
        let mut heard = self.line.heard.subscribe();
        _ = heard.wait_for(|it| it.ending.is_some() || holds(it)).await;
        self.ending().map_or(Ok(()), Err)
    }

    pub(super) fn ending(&self) -> Option<String> {
        self.line.heard.borrow().ending.clone()
    }

    pub(super) fn notify(&self, method: &str, params: Value) {
        self.line.notify(method, params);
    }

    /// An error is a clause about the server. Dropping the future withdraws the request.
    pub(super) async fn request(&self, method: &str, params: &Value) -> Result<Value, String> {
        loop {
            let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
            let (answer, answered) = oneshot::channel();
            lock(&self.line.waiting).insert(id, answer);
            let _pending = Pending(&self.line, id);
            let request = json!({ "id": id, "method": method, "params": params });
            self.line.send(request);
            let mut response = tokio::select! {
                Ok(response) = answered => response,
                Err(ending) = self.until(|_| false) => return Err(ending),
            };
            match response["error"]["code"].as_i64() {
                None => return Ok(response["result"].take()),
                Some(code) if TRY_AGAIN.contains(&code) => tokio::time::sleep(RETRY_PAUSE).await,
                Some(METHOD_NOT_FOUND) => return Err(format!("it does not offer {method}")),
                Some(_) => return Err(complaint(&response)),
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
    }
}

struct Pending<'a>(&'a Line, u64);

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let Self(line, id) = *self;
        if lock(&line.waiting).remove(&id).is_some() {
            line.notify("$/cancelRequest", json!({ "id": id }));
        }
    }
}

fn complaint(response: &Value) -> String {
    let message = response["error"]["message"].as_str().unwrap_or_default();
    format!("it answered \"{}\"", shortened(&printable(message), 500))
}
