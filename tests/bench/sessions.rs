//! Resuming and listing sessions at ten times the usual size: `cargo bench --bench sessions`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod model;
mod programs;

use std::{
    fs,
    path::Path,
    sync::mpsc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    measure::{in_turns, timed, verdict},
    programs::{agent, output, use_model},
};

const RUNS: usize = 21;
const GOAL: f64 = 10.0;
const MESSAGES: [usize; 2] = [1_000, 10_000];
const SESSIONS: [usize; 2] = [100, 1_000];
const MESSAGES_A_LISTED_SESSION: usize = 100;

fn main() {
    let scratch = TempDir::new().unwrap();
    let scratch = scratch.path().canonicalize().unwrap();
    report("resuming", "messages", MESSAGES, resume(&scratch));
    report("listing", "sessions", SESSIONS, list(&scratch));
}

fn report(what: &str, unit: &str, [few, many]: [usize; 2], [usual, large]: [Duration; 2]) {
    let verdict = verdict(large, usual, GOAL);
    println!("{what}: {few} {unit} {usual:.1?}, {many} {large:.1?}, {verdict}");
}

/// From the start of the program until the model has the whole conversation.
fn resume(scratch: &Path) -> [Duration; 2] {
    let (arrived, arrivals) = mpsc::channel();
    let url = model::start_timed(move |request, time| {
        let messages = request["messages"].as_array().unwrap().len();
        arrived.send((time, messages)).unwrap();
        json!({ "content": "Ok." })
    });
    let home = scratch.join("resumed");
    fs::create_dir_all(home.join("sessions")).unwrap();
    // A window that holds it all, since compaction would hide the cost.
    let settings = json!({ "providers": { "openai": { "contextWindow": 100_000_000 } } });
    fs::write(home.join("settings.json"), settings.to_string()).unwrap();
    let cases = MESSAGES.map(|messages| (messages, session(scratch, messages)));
    in_turns(RUNS, |_| {
        cases.each_ref().map(|(messages, stored)| {
            fs::write(home.join("sessions/long.jsonl"), stored).unwrap();
            let mut agent = agent(&home, scratch);
            use_model(&mut agent, &url).args(["-s", "long", "-p", "Go on."]);
            let start = Instant::now();
            output(&mut agent);
            let (time, sent) = arrivals.recv().unwrap();
            assert_eq!(sent, messages + ["system", "prompt"].len());
            time - start
        })
    })
}

fn list(scratch: &Path) -> [Duration; 2] {
    let stored = session(scratch, MESSAGES_A_LISTED_SESSION);
    let cases = SESSIONS.map(|count| {
        let home = scratch.join(format!("listed-{count}"));
        fs::create_dir_all(home.join("sessions")).unwrap();
        for id in 0..count {
            fs::write(home.join(format!("sessions/s{id}.jsonl")), &stored).unwrap();
        }
        (count, home)
    });
    in_turns(RUNS, |_| {
        cases.each_ref().map(|(count, home)| {
            let (time, list) = timed(|| output(agent(home, scratch).args(["sessions", "list"])));
            assert_eq!(list.matches("What is in").count(), *count);
            time
        })
    })
}

/// The text of a session's file.
fn session(workspace: &Path, messages: usize) -> String {
    let header = json!({ "version": 1, "workspace": workspace });
    let entries = (1..=messages).zip((0..).flat_map(turn));
    let entries = entries.map(|(id, message)| {
        let parent = (id > 1).then(|| id - 1);
        json!({ "id": id, "parent": parent, "type": "message", "message": message })
    });
    let lines = [header].into_iter().chain(entries);
    lines.map(|line| line.to_string() + "\n").collect()
}

fn turn(number: usize) -> [Value; 4] {
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    let (id, path) = (format!("call_{number}"), format!("src/file-{number}.rs"));
    let call =
        json!([{ "type": "tool_call", "id": id, "name": "read", "input": { "path": path } }]);
    let origin = json!({ "provider": "openai", "model": "test" });
    let file = "1\tpub fn answer() -> u32 { 42 }\n".repeat(30);
    [
        json!({ "role": "user", "content": text(&format!("What is in {path}?")) }),
        json!({ "role": "assistant", "content": call, "origin": origin }),
        json!({ "role": "tool", "call_id": id, "content": text(&file), "is_error": false }),
        json!({ "role": "assistant", "content": text("It has one function."), "origin": origin }),
    ]
}
