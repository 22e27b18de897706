//! Eight subagents against one, with a slow model on a socket: `cargo bench --bench subagents`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod model;

use std::{
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::model::calls;

const RUNS: usize = 7;
/// Only the subagents wait for it, so that the parent's requests do not flatter the ratio.
const LATENCY: Duration = Duration::from_millis(250);
const TASK: &str = "Read the notes.";
const ANSWER: &str = "They are short.";

fn main() {
    let url = model::start(reply);
    let scratch = TempDir::new().unwrap();
    std::fs::write(scratch.path().join("notes"), "Short.\n").unwrap();
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (count, times) in [1, 8].into_iter().zip(&mut times) {
            let mut agent = Command::new(env!("CARGO_BIN_EXE_agent"));
            agent
                .env_clear()
                .env("AGENT_HOME", scratch.path().join("home"));
            agent
                .env("OPENAI_BASE_URL", &url)
                .env("OPENAI_API_KEY", "key");
            agent.current_dir(scratch.path()).stdin(Stdio::null());
            agent.args(["-m", "openai:slow", "-p", &count.to_string()]);
            let start = Instant::now();
            let output = agent.output().unwrap();
            times.push(start.elapsed());
            let answers = String::from_utf8_lossy(&output.stdout);
            assert_eq!(answers.trim(), count.to_string(), "{output:?}");
        }
    }
    let [one, eight] = times.map(|mut times| *times.select_nth_unstable(RUNS / 2).1);
    let ratio = eight.as_secs_f64() / one.as_secs_f64();
    println!("one subagent {one:.1?}, eight {eight:.1?}, ratio {ratio:.2} (goal: at most 1.2)");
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
