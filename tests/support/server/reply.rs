//! What the scripted model answers, and its bytes on each protocol.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Request;

const OUTPUT_TOKENS: u64 = 5;

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    /// Sent in place of the text and the calls.
    raw: Option<String>,
    text: String,
    calls: Vec<(String, Value)>,
    input_tokens: u64,
    ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Whole,
    Cut,
    Hang,
}

impl Reply {
    /// Unless told otherwise, it counts 10 input tokens and 5 output tokens.
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self {
            status: 200,
            headers: Vec::new(),
            raw: None,
            text: text.into(),
            calls: Vec::new(),
            input_tokens: 10,
            ending: Ending::Whole,
        }
    }

    pub(crate) fn call(tool: &str, input: Value) -> Self {
        Self::text("").and_call(tool, input)
    }

    pub(crate) fn error(status: u16, message: impl Into<String>) -> Self {
        let body = json!({ "error": { "message": message.into() } });
        let reply = Self::raw(body.to_string()).status(status);
        reply.header("content-type", "application/json")
    }

    /// Exactly this body, as an event stream unless a header says otherwise.
    pub(crate) fn raw(body: impl Into<String>) -> Self {
        Self {
            raw: Some(body.into()),
            ..Self::text("")
        }
    }

    pub(crate) fn and_call(mut self, tool: &str, input: Value) -> Self {
        self.calls.push((tool.to_owned(), input));
        self
    }

    pub(crate) fn status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    pub(crate) fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_lowercase(), value.into()));
        self
    }

    pub(crate) fn input_tokens(mut self, count: u64) -> Self {
        self.input_tokens = count;
        self
    }

    /// Sends the first half of the reply, or all of a raw one, and drops the connection.
    pub(crate) fn cut(mut self) -> Self {
        self.ending = Ending::Cut;
        self
    }

    /// Sends the first half of the reply, or all of a raw one, and then stays silent.
    pub(crate) fn hang(mut self) -> Self {
        self.ending = Ending::Hang;
        self
    }

    /// `serial` makes the ids of the calls unique.
    pub(super) fn send(
        &self,
        request: &Request,
        serial: usize,
        mut socket: impl Write,
    ) -> io::Result<Ending> {
        let mut response = format!("HTTP/1.1 {} Scripted\r\n", self.status);
        if self.headers.iter().all(|(name, _)| name != "content-type") {
            response += "content-type: text/event-stream\r\n";
        }
        for (name, value) in &self.headers {
            response += &format!("{name}: {value}\r\n");
        }
        response += "transfer-encoding: chunked\r\n\r\n";
        let chunks = self.chunks(request, serial);
        for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
            response += &format!("{:x}\r\n{chunk}\r\n", chunk.len());
        }
        if self.ending == Ending::Whole {
            response += "0\r\n\r\n";
        }
        socket.write_all(response.as_bytes())?;
        Ok(self.ending)
    }

    fn chunks(&self, request: &Request, serial: usize) -> Vec<String> {
        if let Some(raw) = &self.raw {
            return vec![raw.clone()];
        }
        let (mut content, closing) = if request.is_chat() {
            self.chat(serial)
        } else {
            self.messages(serial)
        };
        if self.ending == Ending::Whole {
            content.extend(closing);
        } else {
            content.truncate(content.len().div_ceil(2));
        }
        content
    }

    /// The events that carry content, and those that close the stream.
    fn chat(&self, serial: usize) -> (Vec<String>, Vec<String>) {
        let event = |data: Value| format!("data: {data}\n\n");
        let delta = |delta: Value| event(json!({ "choices": [{ "index": 0, "delta": delta }] }));
        let mut content = Vec::new();
        content.extend(halves(&self.text).map(|text| delta(json!({ "content": text }))));
        for (index, (name, input)) in self.calls.iter().enumerate() {
            let id = format!("call_{serial}_{index}");
            let call = json!({ "index": index, "id": id, "function": { "name": name } });
            content.push(delta(json!({ "tool_calls": [call] })));
            for arguments in halves(&input.to_string()) {
                let call = json!({ "index": index, "function": { "arguments": arguments } });
                content.push(delta(json!({ "tool_calls": [call] })));
            }
        }
        let reason = self.calls.first().map_or("stop", |_| "tool_calls");
        let usage = json!({
            "prompt_tokens": self.input_tokens,
            "completion_tokens": OUTPUT_TOKENS,
        });
        let closing = vec![
            event(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })),
            event(json!({ "choices": [], "usage": usage })),
            "data: [DONE]\n\n".to_owned(),
        ];
        (content, closing)
    }

    /// As `chat`.
    fn messages(&self, serial: usize) -> (Vec<String>, Vec<String>) {
        let usage = json!({ "input_tokens": self.input_tokens, "output_tokens": 1 });
        let start = json!({ "message": { "role": "assistant", "usage": usage } });
        let mut content = vec![named_event("message_start", start)];
        if !self.text.is_empty() {
            let deltas = halves(&self.text).map(|t| json!({ "type": "text_delta", "text": t }));
            content.extend(block(0, json!({ "type": "text", "text": "" }), deltas));
        }
        for (index, (name, input)) in self.calls.iter().enumerate() {
            let id = format!("toolu_{serial}_{index}");
            let start = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
            let input = input.to_string();
            let delta = |json| json!({ "type": "input_json_delta", "partial_json": json });
            let index = index + usize::from(!self.text.is_empty());
            content.extend(block(index, start, halves(&input).map(delta)));
        }
        let reason = self.calls.first().map_or("end_turn", |_| "tool_use");
        let end = json!({
            "delta": { "stop_reason": reason },
            "usage": { "output_tokens": OUTPUT_TOKENS },
        });
        let closing = vec![
            named_event("message_delta", end),
            named_event("message_stop", json!({})),
        ];
        (content, closing)
    }
}

fn named_event(name: &str, mut data: Value) -> String {
    data["type"] = name.into();
    format!("event: {name}\ndata: {data}\n\n")
}

fn block(index: usize, start: Value, deltas: impl Iterator<Item = Value>) -> Vec<String> {
    let start = json!({ "index": index, "content_block": start });
    let mut events = vec![named_event("content_block_start", start)];
    for delta in deltas {
        let delta = json!({ "index": index, "delta": delta });
        events.push(named_event("content_block_delta", delta));
    }
    events.push(named_event("content_block_stop", json!({ "index": index })));
    events
}

/// Two pieces, so that a client has to join them.
fn halves(text: &str) -> impl Iterator<Item = &str> {
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [first, second].into_iter().filter(|half| !half.is_empty())
}
