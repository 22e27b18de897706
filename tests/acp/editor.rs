//! An editor that speaks the protocol line by line, so that a test decides the order of things.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::support::{PATIENCE, Project, Server};

pub(super) struct Editor {
    pub(super) agent: Child,
    lines: Receiver<String>,
    last_id: u64,
    /// The one that was opened last.
    pub(super) session: Value,
    /// Since the last prompt.
    pub(super) updates: Vec<Value>,
    pub(super) introduction: Value,
}

impl Editor {
    pub(super) fn start(mut command: Command, capabilities: Value) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut agent = command.spawn().unwrap();
        let output = BufReader::new(agent.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        let mut editor = Self {
            agent,
            lines,
            last_id: 0,
            session: Value::Null,
            updates: Vec::new(),
            introduction: Value::Null,
        };
        let hello = json!({ "protocolVersion": 1, "clientCapabilities": capabilities });
        editor.introduction = editor.call("initialize", hello);
        editor
    }

    /// With no session yet.
    pub(super) fn plain(project: &Project, server: &Server) -> Self {
        Self::start(project.command_for(server, &["acp"]), json!({}))
    }

    pub(super) fn in_session(project: &Project, server: &Server, flags: &[&str]) -> Self {
        let command = project.command_for(server, &[&["acp"], flags].concat());
        let mut editor = Self::start(command, json!({}));
        editor.open(project);
        editor
    }

    pub(super) fn open(&mut self, project: &Project) -> Value {
        self.open_with(json!({ "cwd": project.root, "mcpServers": [] }))
    }

    pub(super) fn open_with(&mut self, params: Value) -> Value {
        let opened = self.call("session/new", params);
        self.session = opened["sessionId"].clone();
        opened
    }

    pub(super) fn write(&mut self, text: &str) {
        let input = self.agent.stdin.as_mut().unwrap();
        input.write_all(text.as_bytes()).unwrap();
    }

    pub(super) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write(&format!("{message}\n"));
    }

    /// It is about the session, unless `params` names another.
    pub(super) fn request(&mut self, method: &str, mut params: Value) -> u64 {
        if params["sessionId"].is_null() && !self.session.is_null() {
            params["sessionId"] = self.session.clone();
        }
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Reads up to the first message that is wanted. Every line must be one of the protocol's.
    #[track_caller]
    pub(super) fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!(
                    "the message never came; the updates were {:#}",
                    json!(self.updates)
                );
            };
            let message: Value = serde_json::from_str(&line).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if message["method"] == "session/update" {
                self.updates.push(message["params"]["update"].clone());
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    #[track_caller]
    pub(super) fn response(&mut self, id: u64) -> Value {
        self.until(|it| it["id"] == id && it["method"].is_null())
    }

    #[track_caller]
    pub(super) fn result(&mut self, id: u64) -> Value {
        let response = self.response(id);
        assert!(response["error"].is_null(), "{response:#}");
        response["result"].clone()
    }

    #[track_caller]
    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.result(id)
    }

    /// Asserts the error's code, and returns its message.
    #[track_caller]
    pub(super) fn failure(&mut self, method: &str, params: Value, code: i32) -> String {
        let id = self.request(method, params);
        let response = self.response(id);
        assert_eq!(response["error"]["code"], code, "{response:#}");
        response["error"]["message"].as_str().unwrap().to_owned()
    }

    pub(super) fn begin(&mut self, text: &str) -> u64 {
        self.updates.clear();
        self.request("session/prompt", words(text))
    }

    /// A whole turn. Returns what the agent said.
    #[track_caller]
    pub(super) fn prompt(&mut self, text: &str) -> String {
        let turn = self.begin(text);
        self.ends(turn, "end_turn");
        self.said()
    }

    #[track_caller]
    pub(super) fn ends(&mut self, turn: u64, reason: &str) {
        assert_eq!(self.result(turn), json!({ "stopReason": reason }));
    }

    pub(super) fn cancel(&mut self) {
        self.send(json!({ "method": "session/cancel", "params": { "sessionId": self.session } }));
    }

    #[track_caller]
    pub(super) fn asked(&mut self) -> Value {
        self.until(|it| it["method"].is_string() && !it["id"].is_null())
    }

    pub(super) fn press(&mut self, question: &Value, option: &str) {
        let outcome = json!({ "outcome": "selected", "optionId": option });
        self.send(json!({ "id": question["id"], "result": { "outcome": outcome } }));
    }

    #[track_caller]
    pub(super) fn next_update(&mut self, kind: &str) -> Value {
        self.until(|it| it["params"]["update"]["sessionUpdate"] == kind)["params"]["update"].take()
    }

    pub(super) fn updates_of(&self, kind: &str) -> Vec<Value> {
        let updates = self.updates.iter().filter(|it| it["sessionUpdate"] == kind);
        updates.cloned().collect()
    }

    pub(super) fn text_of(&self, kind: &str) -> String {
        let chunks = self.updates_of(kind);
        let texts = chunks
            .iter()
            .filter_map(|it| it["content"]["text"].as_str());
        texts.collect()
    }

    pub(super) fn said(&self) -> String {
        self.text_of("agent_message_chunk")
    }

    /// Each tool call as it stands after its updates.
    pub(super) fn calls(&self) -> Vec<Value> {
        let mut calls = self.updates_of("tool_call");
        for update in self.updates_of("tool_call_update") {
            let is_it = |it: &&mut Value| it["toolCallId"] == update["toolCallId"];
            let call = calls
                .iter_mut()
                .find(is_it)
                .unwrap()
                .as_object_mut()
                .unwrap();
            call.extend(update.as_object().unwrap().clone());
        }
        calls
    }

    /// Closes the agent's input, and asserts that it ends well.
    #[track_caller]
    pub(super) fn leave(mut self) {
        assert_eq!(self.agent.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.agent.kill();
        _ = self.agent.wait();
    }
}

pub(super) fn words(text: &str) -> Value {
    json!({ "prompt": [{ "type": "text", "text": text }] })
}

/// One field of each item of a list.
pub(super) fn each(list: &Value, field: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].clone()).collect()
}
