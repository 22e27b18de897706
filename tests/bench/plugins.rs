//! What plugins cost, as ratios from one run: `cargo bench --bench plugins`. Linux only.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod model;
mod programs;

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use agent_core::{Call, Session, call_tool};
use agent_protocol::Part;
use agent_runtime::{Agent, Driver, SessionChoice};
use serde_json::json;
use tempfile::TempDir;

use self::{
    measure::{in_turns, median},
    programs::{agent, output, use_model},
};

const PROBE: &[u8] = include_bytes!("../guests/probe/plugin.wasm");
const PLUGINS: usize = 50;
const RELOADS: usize = 1000;
const REBUILDS: usize = 100;

fn main() {
    let scratch = TempDir::new().unwrap();
    start_up(scratch.path());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        let folder = scratch.path().join("probe");
        write_probe(&folder, "probe", "first");
        let agent = Agent::builder(scratch.path())
            .plugin(&folder)
            .build()
            .unwrap();
        let mut agent = agent.driver(SessionChoice::Unsaved).await.unwrap();
        warm_call(agent.session()).await;
        reloads(&mut agent, &folder, RELOADS, false).await;
        reloads(&mut agent, &folder, REBUILDS, true).await;
    });
}

/// A plugin with the tools `NAME`, which runs its input as an op, and `NAME_says`.
fn write_probe(folder: &Path, name: &str, says: &str) {
    let manifest = json!({
        "name": name,
        "version": "1.0.0",
        "description": "A probe.",
        "main": "plugin.wasm",
    });
    let speaker = json!({ "name": format!("{name}_says"), "run": { "op": "echo", "text": says } });
    let script = json!({ "tools": [{ "name": name }, speaker] });
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("plugin.json"), manifest.to_string()).unwrap();
    fs::write(folder.join("probe.json"), script.to_string()).unwrap();
    if !folder.join("plugin.wasm").exists() {
        fs::write(folder.join("plugin.wasm"), PROBE).unwrap();
    }
}

fn start_up(scratch: &Path) {
    let homes = [(0, scratch.join("none")), (PLUGINS, scratch.join("many"))];
    let (_, many) = &homes[1];
    for index in 0..PLUGINS {
        let name = format!("p{index}");
        write_probe(&many.join("plugins").join(&name), &name, "hi");
        output(agent(many, scratch).args(["plugin", "trust", &name, "-y"]));
    }
    // Files that are seconds old are hashed on every start.
    std::thread::sleep(Duration::from_secs(4));
    let (arrived, arrivals) = mpsc::channel();
    let url = model::start_timed(move |request, time| {
        arrived.send((time, request.to_string())).unwrap();
        json!({ "content": "Ok." })
    });
    let [none, many] = in_turns(300, |_| {
        homes.each_ref().map(|(plugins, home)| {
            let mut agent = agent(home, scratch);
            use_model(&mut agent, &url).args(["-p", "Go."]);
            let start = Instant::now();
            output(&mut agent);
            let (time, request) = arrivals.recv().unwrap();
            assert_eq!(request.matches("_says").count(), *plugins);
            time - start
        })
    });
    println!(
        "start to first request: {none:.2?} with no plugin, {many:.2?} with {PLUGINS}: {:.2} times",
        many.div_duration_f64(none)
    );
}

async fn warm_call(session: &Arc<Session>) {
    let setup = session.setup();
    let tool = setup
        .tools
        .iter()
        .map(|offered| offered.tool())
        .find(|tool| tool.spec().name == "probe")
        .unwrap();
    let text = "x".repeat(1000);
    let (input, call) = (
        json!({ "op": "echo", "text": text }),
        Call::new("bench".to_owned(), session.clone()),
    );
    let (mut calls, mut spawns) = (Vec::new(), Vec::new());
    for _ in 0..50 {
        for _ in 0..200 {
            let start = Instant::now();
            let output = tool.plan(&input).unwrap().run(&call).await.unwrap();
            calls.push(start.elapsed());
            assert_eq!(Part::join(&output.content), text);
        }
        for _ in 0..20 {
            let start = Instant::now();
            assert!(Command::new("/bin/true").status().unwrap().success());
            spawns.push(start.elapsed());
        }
    }
    let (call, spawn) = (median(calls), median(spawns));
    println!(
        "warm call, 1 KB each way: {call:.2?}; spawning /bin/true: {spawn:.2?}: {:.1}%",
        100.0 * call.div_duration_f64(spawn)
    );
}

/// Each changes the plugin's files. With `compile`, it changes the component too.
async fn reloads(agent: &mut Driver, folder: &Path, count: usize, compile: bool) {
    let session = agent.session().clone();
    let mut readings = Vec::new();
    for round in 1..=count {
        write_probe(folder, "probe", &round.to_string());
        if compile {
            // A custom section with a one-byte name makes it another component, to be compiled.
            let section = [0, 2, 1, u8::try_from(round).unwrap()];
            fs::write(folder.join("plugin.wasm"), [PROBE, &section].concat()).unwrap();
        }
        while Part::join(&call_tool(&session, "probe_says", json!({})).await.content)
            != round.to_string()
        {
            session.setup().source.clone().refresh(&session).await;
        }
        agent.take_events();
        if round % (count / 10) == 0 {
            readings.push(resident_kilobytes());
        }
    }
    let growth = readings[readings.len() - 1] as f64 / readings[0] as f64;
    let what = if compile {
        "reloads that compile"
    } else {
        "reloads"
    };
    println!("resident KB after each tenth of {count} {what}: {readings:?}: {growth:.2} times");
}

fn resident_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}
