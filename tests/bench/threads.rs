//! 200 threads of `agent serve` at once, each calling a plugin: `cargo bench --bench threads`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

#[path = "../http/client.rs"]
mod client;
mod measure;
mod model;
mod programs;

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{Arc, Barrier},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::{
    client::Served,
    measure::{in_turns, timed},
    programs::{agent, use_model},
};

const THREADS: usize = 200;
const SAMPLES: usize = 31;

const PLUGIN: &str = r#"
export const tools = {
  work: {
    description: "Gives its text back, or never ends.",
    parameters: { type: "object", properties: { text: { type: "string" } } },
    async run({ text }) {
      while (text === "spin");
      if (text === "sleep") await new Promise((wake) => setTimeout(wake, 25_000));
      return text;
    },
  },
};
"#;

fn main() {
    let scratch = TempDir::new().unwrap();
    // No thread of the crowd gets its first reply until all of them are running.
    let crowd = Arc::new(Barrier::new(THREADS));
    let url = model::start(move |request| reply(request, &crowd));
    let served = serve(scratch.path(), &url);
    let first = served.thread();
    run(&served, &first, "first");
    let before = resident_kb(&served);

    let threads = Vec::from_iter((0..THREADS).map(|_| served.thread()));
    let start = Instant::now();
    thread::scope(|scope| {
        for thread in &threads {
            scope.spawn(|| run(&served, thread, &format!("crowd {}", *thread)));
        }
    });
    println!(
        "{THREADS} threads at once: {:.1?}, no event lost or crossed",
        start.elapsed()
    );
    for thread in &threads {
        while served.get(thread)["title"] != "Title" {}
    }
    // The engines of idle threads close within a second.
    thread::sleep(Duration::from_secs(2));
    let each = resident_kb(&served).saturating_sub(before) / THREADS;
    println!("memory for each idle thread: {each} KB (goal: at most 1000)");

    for slowness in ["sleep", "spin"] {
        let [alone, beside] = beside_a_slow_plugin(&served, &threads[0], &first, slowness);
        let ratio = beside.as_secs_f64() / alone.as_secs_f64();
        println!("a run alone {alone:.1?}, beside `{slowness}` {beside:.1?}, ratio {ratio:.2}");
    }
}

fn serve(scratch: &Path, model: &str) -> Served {
    let plugin = scratch.join("work");
    let manifest = json!({
        "name": "work",
        "version": "1.0.0",
        "description": "Works.",
        "main": "plugin.js",
    });
    fs::create_dir(&plugin).unwrap();
    fs::write(plugin.join("plugin.json"), manifest.to_string()).unwrap();
    fs::write(plugin.join("plugin.js"), PLUGIN).unwrap();
    let mut agent = agent(&scratch.join("home"), scratch);
    agent.args(["serve", "--plugin", "work"]);
    Served::start(use_model(&mut agent, model))
}

/// Calls the plugin with the prompt, and answers with what it gave.
fn reply(request: &Value, crowd: &Barrier) -> Value {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let text = last["content"].as_str().unwrap();
    if request.get("tools").is_none() {
        return json!({ "content": "Title" });
    } else if last["role"] == "tool" {
        return json!({ "content": text });
    } else if text.starts_with("crowd") {
        crowd.wait();
    }
    model::calls(1, "work", &json!({ "text": text }))
}

/// Checks that the run's events are all there, and are its own.
fn run(served: &Served, thread: &str, text: &str) {
    let stream = served.post(&format!("{thread}/run/stream"), json!({ "content": text }));
    let events = Vec::from_iter(stream);
    assert!(events.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0));
    let texts = events.iter().filter_map(|(_, event)| {
        let place = match event["type"].as_str()? {
            "turn_started" | "tool_finished" => "/content/0/text",
            "tool_started" => "/input/text",
            "text_delta" | "result" => "/text",
            _ => return None,
        };
        event.pointer(place)?.as_str()
    });
    assert_eq!(Vec::from_iter(texts), [text; 5], "{events:#?}");
}

/// The median time of a run on `quick`, alone and while `slow` is in its plugin.
fn beside_a_slow_plugin(served: &Served, quick: &str, slow: &str, slowness: &str) -> [Duration; 2] {
    let time = || timed(|| run(served, quick, "quick")).0;
    in_turns(SAMPLES, |_| {
        let alone = time();
        let mut events = served.post(
            &format!("{slow}/run/stream"),
            json!({ "content": slowness }),
        );
        events
            .find(|(_, event)| event["type"] == "tool_started")
            .unwrap();
        let beside = time();
        let cancelled = served.post(&format!("{slow}/cancel"), Value::Null);
        assert_eq!(cancelled.json(200)["cancelled"], true);
        [alone, beside]
    })
}

fn resident_kb(served: &Served) -> usize {
    let pid = served.process.id().to_string();
    let ps = Command::new("ps").args(["-o", "rss=", "-p", &pid]).output();
    String::from_utf8_lossy(&ps.unwrap().stdout)
        .trim()
        .parse()
        .unwrap()
}
