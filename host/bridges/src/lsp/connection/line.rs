//! Runs a server's process, and takes each message that it sends.

use std::{sync::Arc, time::Duration};

use agent_core::lock;
use agent_protocol::text::{printable, shortened};
use agent_system::process::{Pipes, Service};
use gen_lsp_types::PublishDiagnosticsParams;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe::{Receiver, Sender},
    process::Command,
    sync::mpsc,
    time::Instant,
};

use super::{INITIALIZE, Line, METHOD_NOT_FOUND, Published, complaint};
use crate::lsp::frames;

const MAX_LOG_BYTES: usize = 8000;
/// How long a server that has closed its output gets to exit and say why.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// clangd indexes for minutes under this token, and its diagnostics do not wait for that.
const BACKGROUND_INDEX: &str = "backgroundIndexProgress";

impl Line {
    pub(super) fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        _ = self.outgoing.send(message);
    }

    pub(super) fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub(super) async fn run(
        self: Arc<Self>,
        command: Command,
        queue: mpsc::UnboundedReceiver<Value>,
    ) {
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
