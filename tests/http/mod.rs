//! `agent serve`, through real sockets.

mod access;
pub(crate) mod client;
mod document;
mod lifetime;
mod runs;
mod threads;

use serde_json::{Value, json};

use self::client::{Response, Served};
use crate::support::{Project, Reply, Request, Server, Step};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

fn is_for_a_title(request: &Request) -> bool {
    request.system().starts_with("Write a title")
}

/// A model that does as the last message says: `hang`, `TOOL {input}`, or else repeat it.
fn model() -> Server {
    Server::scripted(|request| match request.steps().last() {
        _ if is_for_a_title(request) => Reply::text("\"A fine title.\"\n"),
        Some(Step::Result { text, .. }) => Reply::text(format!("Got: {text}")),
        _ => {
            let last = request.messages().last().unwrap()["content"].as_str();
            let said = last.unwrap_or("parts");
            match said.split_once(' ').map(|it| (it.0, it.1.parse::<Value>())) {
                _ if said == "hang" => Reply::text("A reply that never ends.").hang(),
                Some((tool, Ok(input @ Value::Object(_)))) => Reply::call(tool, input),
                _ => Reply::text(format!("You said: {said}")),
            }
        }
    })
}

fn serve(project: &Project, model: &Server, flags: &[&str]) -> Served {
    Served::start(project.command_for(model, &["serve"]).args(flags))
}

fn saying(content: impl Into<Value>) -> Value {
    json!({ "content": content.into() })
}

fn writing(path: &str) -> Value {
    saying(format!(
        "write {}",
        json!({ "path": path, "content": "hi\n" })
    ))
}

fn id_of(thread: &str) -> &str {
    thread.strip_prefix("/threads/").unwrap()
}

impl Served {
    #[track_caller]
    fn run(&self, thread: &str, body: Value) -> Value {
        self.post(&format!("{thread}/run"), body).json(200)
    }

    fn stream(&self, thread: &str, body: Value) -> Response {
        self.post(&format!("{thread}/run/stream"), body)
    }

    fn attach(&self, path: &str, after: u64) -> Response {
        let after = after.to_string();
        self.send(&format!("GET {path}"), &[("Last-Event-ID", &after)], b"")
    }

    /// The text of each message.
    fn texts(&self, thread: &str) -> Vec<String> {
        let page = self.get(&format!("{thread}/messages"));
        let text = |it: &Value| it["content"][0]["text"].as_str().unwrap_or("").to_owned();
        page["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(text)
            .collect()
    }
}

impl Response {
    /// Asserts the status and the error's code, and returns its message.
    #[track_caller]
    fn refused(self, status: u16, code: &str) -> String {
        let error = self.json(status)["error"].take();
        assert_eq!(error["code"], code, "{error}");
        error["message"].as_str().unwrap().to_owned()
    }

    /// Reads up to the next event of this type.
    #[track_caller]
    fn until(&mut self, kind: &str) -> Value {
        let found = self.find(|(_, event)| event["type"] == kind);
        found.unwrap_or_else(|| panic!("no `{kind}` came")).1
    }
}
