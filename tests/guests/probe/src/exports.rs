//! Answers the host through the raw bindings, so that nothing stops it from answering badly.

use std::{fs, sync::LazyLock};

use agent_plugin::__private::{
    agent::plugin::{reply, types::Entry},
    exports::agent::plugin::{commands, compaction, hooks, providers, themes, tools, widgets},
};
use serde_json::{Value, json};

use crate::ops::{Call, OK, items, text};

pub(crate) struct Probe;

static SCRIPT: LazyLock<Value> = LazyLock::new(|| {
    let source = fs::read_to_string("/plugin/probe.json").unwrap_or_else(|_| "{}".to_owned());
    let mut script: Value = source.parse().expect("probe.json must be JSON");
    if script["tools"].is_null() {
        script["tools"] = json!([{ "name": "probe" }]);
    }
    script
});

fn list(kind: &str, details: &Value) -> Vec<Entry> {
    let entry = |entry: &Value| Entry {
        name: text(&entry["name"]),
        description: text(entry.get("description").unwrap_or(&json!("For a test."))),
        details: text(entry.get("details").unwrap_or(details)),
    };
    items(&SCRIPT[kind]).iter().map(entry).collect()
}

/// The op that the script has under `key` for this entry.
fn op(kind: &str, name: &str, key: &str) -> Option<Value> {
    let script = &*SCRIPT;
    let entry = items(&script[kind]).iter().find(|it| it["name"] == name)?;
    entry.get(key).cloned()
}

fn parse(json: &str) -> Value {
    json.parse().unwrap_or_default()
}

impl tools::Guest for Probe {
    fn list() -> Vec<Entry> {
        let result = SCRIPT.get("list").map(|op| Call::new("").run(op));
        let mut entries = list("tools", &json!({ "parameters": { "type": "object" } }));
        if let (Some(result), Some(first)) = (result, entries.first_mut()) {
            first.description = result.map_or_else(|error| error, |value| text(&value));
        }
        entries
    }

    fn call(name: String, input: String) -> Result<Vec<tools::Part>, String> {
        let op = op("tools", &name, "run").unwrap_or_else(|| parse(&input));
        let mut call = Call::new(&input);
        let result = ("text/plain".to_owned(), text(&call.run(&op)?).into_bytes());
        let parts = [result].into_iter().chain(call.images);
        Ok(Vec::from_iter(parts.map(|(media_type, data)| {
            tools::Part { media_type, data }
        })))
    }
}

impl commands::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("commands", &json!({}))
    }

    fn run(name: String, arguments: String) -> Result<String, String> {
        let op = op("commands", &name, "run").unwrap_or_else(|| parse(&arguments));
        Ok(text(&Call::new(&arguments).run(&op)?))
    }

    fn complete(name: String, typed: String) -> Vec<String> {
        match op("commands", &name, "complete").map(|op| Call::new(&typed).run(&op)) {
            Some(Ok(Value::Array(options))) => options.iter().map(text).collect(),
            Some(Ok(option)) => vec![text(&option)],
            Some(Err(error)) => vec![error],
            None => Vec::new(),
        }
    }
}

impl hooks::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("hooks", &json!({}))
    }

    fn handle(event: String, payload: String) -> Result<String, String> {
        let op = op("hooks", &event, "run").unwrap_or(json!({ "op": "record" }));
        let reply = Call::new(&payload).run(&op)?;
        Ok(if reply == OK {
            "{}".to_owned()
        } else {
            text(&reply)
        })
    }
}

impl themes::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("themes", &json!({ "colors": {} }))
    }
}

impl widgets::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("widgets", &json!({ "slot": "sidebar" }))
    }

    fn render(name: String) -> Result<Vec<Vec<widgets::Span>>, String> {
        let op = op("widgets", &name, "run").unwrap_or(json!({ "op": "echo" }));
        let lines = match Call::new(&name).run(&op)? {
            Value::Array(lines) => lines,
            Value::Null => Vec::new(),
            other => text(&other).lines().map(Value::from).collect(),
        };
        let line = |line: &Value| match line {
            Value::Array(spans) => spans.iter().map(span).collect(),
            other => vec![span(other)],
        };
        Ok(lines.iter().map(line).collect())
    }
}

fn span(span: &Value) -> widgets::Span {
    widgets::Span {
        text: text(span.get("text").unwrap_or(span)),
        color: span.get("color").map(text),
        bold: span["bold"] == true,
        dim: span["dim"] == true,
        italic: span["italic"] == true,
        strikethrough: span["strikethrough"] == true,
    }
}

impl compaction::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("compaction", &json!({}))
    }

    fn compact(name: String, request: String) -> Result<String, String> {
        match op("compaction", &name, "run") {
            Some(op) => Ok(text(&Call::new(&request).run(&op)?)),
            None => Ok(parse(&request)["messages"].to_string()),
        }
    }
}

impl providers::Guest for Probe {
    fn list() -> Vec<Entry> {
        list("providers", &json!({}))
    }

    fn complete(name: String, request: String) -> Result<(), String> {
        let op = op("providers", &name, "run").unwrap_or(json!({ "op": "echo" }));
        let piece = json!({ "type": "text", "text": text(&Call::new(&request).run(&op)?) });
        reply::send(&piece.to_string()).map_err(|error| error.to_string())
    }
}
