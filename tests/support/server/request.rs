//! A request that the scripted model received, and the rules that real providers hold it to.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufRead},
};

use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// A whole URL if the client took this server for a proxy.
    pub(crate) path: String,
    /// By their names in lower case.
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: Value,
    text: String,
}

impl Request {
    /// The body as it was sent.
    pub(crate) fn text(&self) -> String {
        self.text.clone()
    }

    pub(crate) fn system(&self) -> String {
        let message = self.messages().iter().find(|m| m["role"] == "system");
        text_of(message.map_or(&self.body["system"], |message| &message["content"]))
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        let tools = items(&self.body["tools"]).iter();
        let name = |tool: &Value| text_of(&tool.get("function").unwrap_or(tool)["name"]);
        tools.map(name).collect()
    }

    /// The text of every tool result, in order.
    pub(crate) fn tool_results(&self) -> Vec<String> {
        let results = self.messages().iter().flat_map(results_in);
        results.map(|result| text_of(&result["content"])).collect()
    }

    pub(crate) fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }

    pub(super) fn is_chat(&self) -> bool {
        self.path.ends_with("/v1/chat/completions")
    }

    /// The next request on a connection, or none if the client has closed it.
    pub(super) fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut lines = reader.by_ref().lines();
        let Some(first) = lines.next().transpose()? else {
            return Ok(None);
        };
        let mut headers = BTreeMap::new();
        for line in lines {
            let line = line?;
            let Some((name, value)) = line.split_once(':') else {
                break;
            };
            headers.insert(name.to_lowercase(), value.trim().to_owned());
        }
        let length = headers.get("content-length");
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        Ok(Some(Self {
            path: first.split(' ').nth(1).unwrap_or_default().to_owned(),
            headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            text: String::from_utf8(body).unwrap(),
        }))
    }

    /// The status and the reason with which a real provider would refuse this request.
    pub(super) fn check(&self) -> Result<(), (u16, String)> {
        if !self.is_chat() && !self.path.ends_with("/v1/messages") {
            return Err((404, format!("no route for {}", self.path)));
        }
        let checked = self.check_content().and_then(|()| self.check_calls());
        checked.map_err(|fault| (400, fault))
    }

    fn check_content(&self) -> Result<(), String> {
        if self.messages().is_empty() {
            return Err("the request has no messages".into());
        }
        if let Some(name) = self.tool_names().iter().find(|name| !is_word(name, 64)) {
            return Err(format!("the tool name {name:?} is not valid"));
        }
        let contents = self.messages().iter().map(|message| &message["content"]);
        let mut contents = contents.chain([&self.body["system"]]);
        if !self.is_chat() && contents.any(has_empty_text) {
            return Err("text content blocks must be non-empty".into());
        }
        Ok(())
    }

    fn check_calls(&self) -> Result<(), String> {
        let longest_id = if self.is_chat() { 40 } else { usize::MAX };
        let (mut open, mut seen) = (BTreeSet::new(), BTreeSet::new());
        for message in self.messages() {
            for result in results_in(message) {
                let id = text_of(result.get("tool_call_id").unwrap_or(&result["tool_use_id"]));
                if !open.remove(&id) {
                    return Err(format!("the result for {id:?} follows no such call"));
                }
            }
            if message["role"] != "tool" && !open.is_empty() {
                break;
            }
            for call in calls_in(message) {
                let id = text_of(&call["id"]);
                let name = text_of(&call.get("function").unwrap_or(call)["name"]);
                if !is_word(&id, longest_id) || !is_word(&name, 64) || !seen.insert(id.clone()) {
                    return Err(format!("the call {id:?} of {name:?} is not valid"));
                }
                open.insert(id);
            }
        }
        match open.first() {
            Some(id) => Err(format!("the call {id:?} has no result")),
            None => Ok(()),
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text in a list of blocks.
fn text_of(content: &Value) -> String {
    let blocks = items(content).iter().map(|block| &block["text"]);
    let texts = blocks.chain([content]).filter_map(Value::as_str);
    Vec::from_iter(texts).join("\n")
}

fn calls_in(message: &Value) -> impl Iterator<Item = &Value> {
    let blocks = items(&message["content"]).iter();
    let uses = blocks.filter(|block| block["type"] == "tool_use");
    uses.chain(items(&message["tool_calls"]))
}

/// Messages counts only the results that come before any other block.
fn results_in(message: &Value) -> impl Iterator<Item = &Value> {
    let blocks = items(&message["content"]).iter();
    let results = blocks.take_while(|block| block["type"] == "tool_result");
    results.chain((message["role"] == "tool").then_some(message))
}

fn has_empty_text(content: &Value) -> bool {
    let is_empty = |block: &Value| has_empty_text(block.get("text").unwrap_or(&block["content"]));
    match content {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(blocks) => blocks.is_empty() || blocks.iter().any(is_empty),
        _ => false,
    }
}

fn is_word(word: &str, longest: usize) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    (1..=longest).contains(&word.len()) && word.chars().all(allowed)
}
