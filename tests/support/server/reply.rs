//! What the scripted model answers.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Request;

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    /// Sent in place of the text and the calls.
    raw: Option<String>,
    pub(super) reasoning: String,
    pub(super) text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) input_tokens: u64,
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
            reasoning: String::new(),
            text: text.into(),
            calls: Vec::new(),
            input_tokens: 10,
            ending: Ending::Whole,
        }
    }

    pub(crate) fn call(tool: &str, input: Value) -> Self {
        Self::text("").and_call(tool, input)
    }

    pub(crate) fn bash(command: &str) -> Self {
        Self::call("bash", json!({ "command": command }))
    }

    pub(crate) fn error(status: u16, message: impl Into<String>) -> Self {
        Self::json(json!({ "error": { "message": message.into() } })).status(status)
    }

    pub(crate) fn json(body: Value) -> Self {
        Self::raw(body.to_string()).header("content-type", "application/json")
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

    /// Thinks this first, signed as the protocol signs it.
    pub(crate) fn reasoning(mut self, text: impl Into<String>) -> Self {
        self.reasoning = text.into();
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
            let media_type = request.api().map_or("text/plain", |api| api.media_type());
            response += &format!("content-type: {media_type}\r\n");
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
        let api = request
            .api()
            .expect("only a model's route can stream a reply");
        let [mut content, closing] = api.events(self, &request.body, serial);
        if self.ending == Ending::Whole {
            content.extend(closing);
        } else {
            content.truncate(content.len().div_ceil(2));
        }
        content
    }
}
