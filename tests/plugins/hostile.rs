//! A plugin that misbehaves costs one failed call, and the turn goes on.

use std::{fs::File, process::Stdio};

use rustix::process::Signal;
use serde_json::json;

use super::probing::{exec, expect, get, granting, huge, op, read, seq, with_text, write};
use crate::{
    assert_contains,
    support::{Project, Reply, Run, Server, eventually, signal},
};

#[test]
fn a_call_that_never_ends_is_stopped_at_its_time_limit() {
    let project = Project::new();
    project.trusted_probe(
        "probe",
        json!({ "limits": { "timeoutMs": 2500 } }),
        json!({}),
    );
    let stopped = "The plugin `probe` failed: it went over its time limit of 2.5s";
    let cases = [
        (op("loop"), stopped),
        (op("sleep"), stopped),
        (with_text("echo", "alive"), "alive"),
    ];
    expect(&project, &[], &cases);
}

#[test]
fn a_crash_names_the_plugin_and_the_next_call_gets_a_new_instance() {
    let project = Project::new();
    project.trusted_probe("probe", json!({ "limits": { "memoryMb": 80 } }), json!({}));
    let crashes = [
        (op("hog"), "memory limit of 80 MB (`limits.memoryMb`)"),
        (op("recurse"), "it crashed"),
        (op("exit"), "it exited with status 1"),
        (with_text("panic", "my own words"), "my own words"),
        (huge(33_000_000), "more than 32000000 bytes at once"),
    ];
    let cases = crashes.map(|crash| [crash, (op("count"), "1"), (op("count"), "2")]);
    for results in expect(&project, &[], cases.as_flattened()).chunks(3) {
        assert_contains!(results[0], "The plugin `probe` failed: ");
    }
}

#[test]
fn a_long_result_is_clipped_and_a_bad_image_is_refused() {
    let cases = [
        (huge(5_000_000), "[4960000 bytes left out."),
        (with_text("fail", huge(5_000_000)), "bytes left out."),
        (with_text("panic", huge(5_000_000)), "it crashed"),
        (
            json!({ "op": "image", "bytes": 4_000_000 }),
            "The plugin `probe` failed",
        ),
    ];
    for result in expect(&granting(json!({})), &[], &cases) {
        assert!(result.len() < 50_000, "{}", result.len());
    }
}

/// A component that adds nothing, and runs the component text `start` as it is instantiated.
fn component(start: &str) -> Vec<u8> {
    let source = format!(
        r#"(component
          (core module $main
            (memory (export "memory") 1)
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 64)
            (func (export "list") (result i32) i32.const 0))
          (core instance $main (instantiate $main))
          (alias core export $main "memory" (core memory $memory))
          (alias core export $main "realloc" (core func $realloc))
          {start}
          (type $entry
            (record (field "name" string) (field "description" string) (field "details" string)))
          (func $list (result (list $entry))
            (canon lift (core func $main "list") (memory $memory)))
          (instance $themes (export "entry" (type $entry)) (export "list" (func $list)))
          (export "agent:plugin/themes@1.0.0" (instance $themes)))"#
    );
    wat::parse_str(source).unwrap()
}

fn module(fields: &str) -> String {
    format!("(core module $hoard {fields}) (core instance (instantiate $hoard))")
}

fn random_bytes(count: u64) -> String {
    format!(
        r#"(import "wasi:random/random@0.2.0" (instance $random
            (export "get-random-bytes" (func (param "len" u64) (result (list u8))))))
          (core func $get
            (canon lower (func $random "get-random-bytes") (memory $memory) (realloc $realloc)))
          (core module $start
            (import "" "get" (func $get (param i64 i32)))
            (func $start (call $get (i64.const {count}) (i32.const 32)))
            (start $start))
          (core instance (instantiate $start (with "" (instance (export "get" (func $get))))))"#
    )
}

#[test]
fn the_limits_cover_the_sum_of_all_memories_and_tables_and_the_hosts_work() {
    let project = Project::new();
    let folder = project.probe("probe", json!({ "limits": { "memoryMb": 8 } }), json!({}));
    let (memory, table) = ("(memory 100)", "(table 600000 funcref)");
    for (start, failure) in [
        (module(&[memory, table].concat()), None),
        (module(&memory.repeat(2)), Some("memory limit of 8 MB")),
        (module(&table.repeat(2)), Some("tables went over")),
        (random_bytes(1000), None),
        (random_bytes(60_000_000), Some("exceeds limit")),
    ] {
        project.write(folder.join("plugin.wasm"), component(&start));
        let run = project.run(&["plugin", "check", folder.to_str().unwrap()]);
        assert_eq!(run.code, Some(failure.is_some().into()), "{run:#?}");
        assert_contains!(run.stdout, failure.unwrap_or("probe"));
    }
}

#[test]
fn an_interrupt_ends_a_call_that_loops_or_sleeps() {
    let project = Project::new();
    let limits = json!({ "limits": { "timeoutMs": 3_600_000 } });
    project.trusted_probe("probe", limits, json!({}));
    for endless in ["loop", "sleep"] {
        let input = seq(&[with_text("notify", "begun"), op(endless)]);
        let server = Server::new([Reply::call("probe", input)]);
        let mut agent = project.command_for(&server, &["-p", "Go."]);
        let notes = File::create(project.root.join("notes")).unwrap();
        let mut agent = agent.stdout(Stdio::null()).stderr(notes).spawn().unwrap();
        eventually("the call begins", || {
            project.read("notes").contains("[probe] begun")
        });
        signal(&agent, Signal::INT);
        eventually("the agent ends", || agent.try_wait().unwrap().is_some());
        assert_eq!(agent.wait().unwrap().code(), Some(130));
    }
}

#[test]
fn each_capability_is_refused_with_the_entry_that_would_grant_it() {
    let project = granting(json!({}));
    project.write("a.txt", "text");
    let host = Server::new([]);
    let entry = format!(r#""http": ["{}"]"#, host.url().replace("http://", ""));
    let control = r#""session": "control""#;
    let cases = [
        (read("a.txt"), r#""read": ["a.txt"]"#),
        (json!({ "op": "list", "path": "." }), r#""read": ["*"]"#),
        (write("b.txt"), r#""write": ["b.txt"]"#),
        (exec(&["touch", "b.txt"]), r#""exec": ["touch *"]"#),
        (get(&host.url()), &entry),
        (op("model"), r#""model": true"#),
        (op("messages"), r#""session": "read""#),
        (with_text("send_prompt", "Hi."), control),
        (with_text("set_model", "openai:other"), control),
        (op("set_tools"), control),
        (with_text("set_title", "Mine"), control),
        (op("compact"), control),
        (op("start_anew"), control),
    ];
    expect(&project, &["-y"], &cases);
    assert!(!project.exists("b.txt"));
    assert_eq!(host.connections(), 0);
}

#[test]
fn nothing_is_granted_while_a_plugin_lists_what_it_adds() {
    let (project, host) = (Project::new(), Server::new([]));
    project.write("a.txt", "text");
    let ops = [
        read("a.txt"),
        write("b.txt"),
        exec(&["touch", "b.txt"]),
        get(&host.url()),
        op("keys"),
        op("model"),
        op("messages"),
        op("confirm"),
    ];
    let tries = ops.map(|op| json!({ "op": "try", "do": op }));
    let fields = json!({ "capabilities": {
        "read": ["**"], "write": ["**"], "exec": ["touch *"], "model": true, "session": "control",
        "http": [host.url().replace("http://", "")],
    } });
    let script = json!({ "list": { "op": "seq", "all": true, "ops": tries } });
    project.trusted_probe("probe", fields, script);
    let server = Server::new([Reply::text("Done.")]);
    project.turn(&server, &["--tools", "probe"]).success();
    let tools = server.last_request().body["tools"].to_string();
    let refusals = tools.matches("`list` runs with no capability").count();
    assert_eq!(refusals, tries.len(), "{tools}");
    assert!(!project.exists("b.txt"));
    assert_eq!(host.connections(), 0);
}

#[test]
fn a_plugin_runs_where_address_space_is_limited() {
    let project = granting(json!({}));
    let script = r#"ulimit -v 2000000 || exit 77; exec "$0" plugin call "$1" probe "$2""#;
    let mut shell = project.program("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_agent")]);
    shell.arg(project.home.join("plugins/probe"));
    let run = Run::of(shell.arg(r#"{ "op": "hog", "mb": 100 }"#));
    if run.code == Some(77) {
        return eprintln!("skipped: this system cannot limit address space");
    }
    assert_eq!(run.success().stdout, "ok\n");
}
