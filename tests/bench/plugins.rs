//! What plugins cost, as ratios from one run: `cargo bench --bench plugins`. Linux only.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use agent_core::{Call, Session, call_tool};
use agent_protocol::Part;
use agent_runtime::{Agent, Driver, SessionChoice};
use serde_json::json;
use tempfile::TempDir;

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

fn agent(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agent"));
    command
        .env_clear()
        .env("AGENT_HOME", home)
        .current_dir(home.parent().unwrap());
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

fn start_up(scratch: &Path) {
    let homes: [PathBuf; 2] = [scratch.join("none"), scratch.join("many")];
    for index in 0..PLUGINS {
        let name = format!("p{index}");
        write_probe(&homes[1].join("plugins").join(&name), &name, "hi");
        assert!(
            agent(&homes[1])
                .args(["plugin", "trust", &name, "-y"])
                .status()
                .unwrap()
                .success()
        );
    }
    // Files that are seconds old are hashed on every start.
    std::thread::sleep(Duration::from_secs(4));
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..300 {
        for (index, home) in homes.iter().enumerate() {
            let (time, request) = first_request(home);
            assert_eq!(request.matches("_says").count(), index * PLUGINS);
            samples[index].push(time);
        }
    }
    let [none, many] = samples.map(median);
    println!(
        "start to first request: {none:.2?} with no plugin, {many:.2?} with {PLUGINS}: {:.2} times",
        many.div_duration_f64(none)
    );
}

/// How long until the whole request has arrived, and its body.
fn first_request(home: &Path) -> (Duration, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = agent(home);
    command.args(["-p", "Go.", "-m", "openai:test"]).env(
        "OPENAI_BASE_URL",
        format!("http://{}/v1", listener.local_addr().unwrap()),
    );
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    let mut socket = BufReader::new(listener.accept().unwrap().0);
    let head = socket
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty());
    let head: Vec<_> = head.collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    socket.read_exact(&mut body).unwrap();
    let time = start.elapsed();

    let reply = json!({ "choices": [{ "delta": { "content": "Ok." }, "finish_reason": "stop" }] });
    let response =
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\ndata: {reply}\n\ndata: [DONE]\n\n");
    socket.into_inner().write_all(response.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    (time, String::from_utf8(body).unwrap())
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

fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples[samples.len() / 2]
}
