//! A server's process, and the messages to and from it.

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
use agent_system::process::{Pipes, Service};
use gen_lsp_types::{Diagnostic, PublishDiagnosticsParams};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe::{Receiver, Sender},
    process::Command,
    sync::{mpsc, oneshot, watch},
    task::AbortHandle,
    time::Instant,
};

use super::frames;

/// The ending of a server that did nothing wrong.
pub(super) const STOPPED: &str = "it was turned off";
const MAX_LOG_BYTES: usize = 8000;
/// How long a server that has closed its output gets to exit and say why.
const LAST_WORDS: Duration = Duration::from_secs(1);
const INITIALIZE: u64 = 0;
const METHOD_NOT_FOUND: i64 = -32601;
/// `ContentModified` and `ServerCancelled`, which both mean "ask again".
const TRY_AGAIN: [i64; 2] = [-32801, -32802];
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// clangd indexes for minutes under this token, and its diagnostics do not wait for that.
const BACKGROUND_INDEX: &str = "backgroundIndexProgress";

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

impl Line {
    fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        _ = self.outgoing.send(message);
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    async fn run(self: Arc<Self>, command: Command, queue: mpsc::UnboundedReceiver<Value>) {
        let ending = match Service::spawn(command) {
            Ok((service, pipes)) => self.converse(service, pipes, queue).await,
            Err(error) => format!("it could not start ({error})"),
        };
        self.heard.send_modify(|it| it.ending = Some(ending));
    }

    /// Returns why it ended.
    async fn converse(
        &self,
        mut service: Service,
        mut pipes: Pipes,
        queue: mpsc::UnboundedReceiver<Value>,
    ) -> String {
        let mut log = Vec::new();
        let streams = async {
            tokio::join!(
                write(pipes.input, queue),
                keep_tail(&mut pipes.errors, &mut log)
            )
        };
        tokio::select! {
            listened = self.listen(pipes.output) => if let Err(fault) = listened {
                return fault;
            },
            _ = service.wait() => {}
            _ = streams => {}
        }
        _ = tokio::time::timeout(LAST_WORDS, keep_tail(&mut pipes.errors, &mut log)).await;
        let ending = match tokio::time::timeout(LAST_WORDS, service.wait()).await {
            Ok(Ok(status)) => format!("it ended with {status}"),
            _ => "it closed its output".to_owned(),
        };
        match last_words(&String::from_utf8_lossy(&log)) {
            Some(words) => format!("{ending} ({words})"),
            None => ending,
        }
    }

    async fn listen(&self, output: Receiver) -> Result<(), String> {
        let mut output = BufReader::new(output);
        while let Some(mut message) = frames::read(&mut output).await? {
            let params = message.get_mut("params").map(Value::take);
            let params = params.unwrap_or_default();
            match (message["method"].as_str(), message.get("id")) {
                (Some(method), Some(id)) => self.answer(method, id, &params),
                (Some(method), None) => self.note(method, params),
                (None, Some(id)) if *id == INITIALIZE => self.finish_handshake(&message)?,
                (None, id) => {
                    let id = id.and_then(Value::as_u64);
                    if let Some(waiting) = id.and_then(|id| lock(&self.waiting).remove(&id)) {
                        _ = waiting.send(message);
                    }
                }
            }
        }
        Ok(())
    }

    fn finish_handshake(&self, response: &Value) -> Result<(), String> {
        if response["error"].is_object() {
            return Err(complaint(response));
        }
        self.notify("initialized", json!({}));
        if !self.settings.is_null() {
            let params = json!({ "settings": self.settings });
            self.notify("workspace/didChangeConfiguration", params);
        }
        let capabilities = Some(response["result"]["capabilities"].clone());
        self.heard.send_modify(|it| it.capabilities = capabilities);
        Ok(())
    }

    /// A server gets to read its settings, and to change nothing.
    fn answer(&self, method: &str, id: &Value, params: &Value) {
        let result = match method {
            "workspace/configuration" => {
                let items = params["items"].as_array().into_iter().flatten();
                items.map(|item| self.section(item).clone()).collect()
            }
            "workspace/workspaceFolders" => self.folders.clone(),
            "window/workDoneProgress/create" => {
                self.set_working(&params["token"], true);
                Value::Null
            }
            "client/registerCapability"
            | "client/unregisterCapability"
            | "window/showMessageRequest"
            | "workspace/diagnostic/refresh" => Value::Null,
            _ => {
                let error = json!({ "code": METHOD_NOT_FOUND, "message": "not supported" });
                return self.send(json!({ "id": id, "error": error }));
            }
        };
        self.send(json!({ "id": id, "result": result }));
    }

    fn section(&self, item: &Value) -> &Value {
        let keys = item["section"].as_str().unwrap_or_default();
        let keys = keys.split_terminator('.');
        keys.fold(&self.settings, |value, key| &value[key])
    }

    fn note(&self, method: &str, params: Value) {
        match method {
            "textDocument/publishDiagnostics" => match serde_json::from_value(params) {
                Ok(params) => self.record(params),
                Err(error) => tracing::debug!("passed over a server's diagnostics: {error}"),
            },
            "$/progress" if params["value"]["kind"] != "report" => {
                self.set_working(&params["token"], params["value"]["kind"] == "begin");
            }
            "experimental/serverStatus" => {
                self.set_working(&json!(method), params["quiescent"] == false);
            }
            _ => {}
        }
    }

    fn record(&self, params: PublishDiagnosticsParams) {
        let Ok(path) = params.uri.to_file_path() else {
            return;
        };
        self.heard.send_modify(|heard| {
            heard.serial += 1;
            heard.last_word = Some(Instant::now());
            let published = Published {
                serial: heard.serial,
                version: params.version,
                diagnostics: params.diagnostics,
            };
            heard.published.insert(path, published);
        });
    }

    fn set_working(&self, token: &Value, is_working: bool) {
        if token == BACKGROUND_INDEX {
            return;
        }
        self.heard.send_modify(|heard| {
            heard.last_word = Some(Instant::now());
            match is_working {
                true => heard.work.insert(token.to_string()),
                false => heard.work.remove(&token.to_string()),
            };
        });
    }
}

/// A failed write needs no report of its own, since the server's exit follows.
async fn write(mut input: Sender, mut queue: mpsc::UnboundedReceiver<Value>) {
    while let Some(message) = queue.recv().await {
        _ = input.write_all(&frames::encode(&message)).await;
    }
}

async fn keep_tail(errors: &mut Receiver, log: &mut Vec<u8>) {
    let mut chunk = vec![0; MAX_LOG_BYTES];
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        log.extend_from_slice(&chunk[..length]);
        log.drain(..log.len().saturating_sub(MAX_LOG_BYTES));
    }
}

/// The last line that speaks of an error, since a backtrace often follows it, or else the last.
fn last_words(log: &str) -> Option<String> {
    let log = printable(log);
    let mut lines = log.lines().rev().filter(|line| !line.trim().is_empty());
    let is_error = |line: &&str| line.to_lowercase().contains("error:");
    let line = lines.clone().find(is_error).or_else(|| lines.next())?;
    Some(shortened(line.trim(), 300))
}

fn complaint(response: &Value) -> String {
    let message = response["error"]["message"].as_str().unwrap_or_default();
    format!("it answered \"{}\"", shortened(&printable(message), 500))
}
