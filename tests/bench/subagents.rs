//! Eight subagents against one, with a slow model on a socket: `cargo bench --bench subagents`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod model;
mod programs;

use std::{thread, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    measure::{in_turns, timed, verdict},
    model::calls,
    programs::{agent, output, use_model},
};

const RUNS: usize = 7;
/// Only the subagents wait for it, so that the parent's requests do not flatter the ratio.
const LATENCY: Duration = Duration::from_millis(250);
const TASK: &str = "Read the notes.";
const ANSWER: &str = "They are short.";

fn main() {
    let url = model::start(reply);
    let scratch = TempDir::new().unwrap();
    std::fs::write(scratch.path().join("notes"), "Short.\n").unwrap();
    let [one, eight] = in_turns(RUNS, |_| {
        ["1", "8"].map(|count| {
            let mut agent = agent(&scratch.path().join("home"), scratch.path());
            use_model(&mut agent, &url).args(["-p", count]);
            let (time, answers) = timed(|| output(&mut agent));
            assert_eq!(answers.trim(), count);
            time
        })
    });
    let verdict = verdict(eight, one, 1.2);
    println!("one subagent {one:.1?}, eight {eight:.1?}, {verdict}");
}

/// The parent's prompt is how many subagents to start, and its answer is how many answered.
fn reply(request: &Value) -> Value {
    let messages = request["messages"].as_array().unwrap();
    let is_first = messages.iter().all(|message| message["role"] != "tool");
    let prompt = messages[1]["content"].as_str().unwrap();
    if prompt == TASK {
        thread::sleep(LATENCY);
    }
    match (prompt.parse(), is_first) {
        (Ok(count), true) => calls(count, "subagent", &json!({ "task": TASK })),
        (Err(_), true) => calls(1, "read", &json!({ "path": "notes" })),
        (Err(_), false) => json!({ "content": ANSWER }),
        (Ok(_), false) => {
            let answers = messages.iter().filter(|it| it["content"] == ANSWER);
            json!({ "content": answers.count().to_string() })
        }
    }
}
