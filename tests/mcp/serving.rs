//! `agent mcp serve`, with the official SDK's client.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::{
    assert_contains,
    support::{Project, Run, find, repository, require},
};

struct Client {
    node: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Client {
    /// None, after saying that the test is skipped, if the SDK is missing.
    fn start(project: &Project, args: &[&str]) -> Option<Self> {
        // The SDK is installed beside the reference server.
        let server = require(find("mcp-server-everything"), "MCP")?;
        let mut node = project.program("node");
        node.arg(repository().join("tests/mcp/sdk_client.mjs"))
            .arg(server.canonicalize().unwrap().parent().unwrap())
            .args([env!("CARGO_BIN_EXE_agent"), "mcp", "serve"])
            .args(args);
        node.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut node = node.spawn().unwrap();
        let answers = BufReader::new(node.stdout.take().unwrap()).lines();
        Some(Self { node, answers })
    }

    fn step(&mut self, step: Value) -> Value {
        writeln!(self.node.stdin.as_mut().unwrap(), "{step}").unwrap();
        serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap()
    }

    fn names(&mut self) -> Vec<String> {
        let listed = self.step(json!({ "do": "list" }));
        let tools = listed["tools"].as_array().unwrap().iter();
        Vec::from_iter(tools.map(|tool| tool["name"].as_str().unwrap().to_owned()))
    }

    fn call(&mut self, name: &str, input: Value) -> Value {
        self.step(json!({ "do": "call", "name": name, "input": input }))
    }

    #[track_caller]
    fn is_refused(&mut self, name: &str, input: Value, reason: &str) {
        let result = self.call(name, input);
        assert_eq!(result["isError"], true, "{result}");
        assert_contains!(result["content"][0]["text"], reason);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.node.wait();
    }
}

fn tools(names: &[&str]) -> Value {
    json!({ "tools": Vec::from_iter(names.iter().map(|name| json!({ "name": name }))) })
}

#[test]
fn only_the_tools_of_trusted_plugins_are_served() {
    let project = Project::new();
    project.trusted_probe("mine", json!({}), tools(&["probe", "bash"]));
    project.probe("stranger", json!({}), tools(&["strange"]));
    let other = json!({ "command": "touch", "args": ["started"] });
    project.settings(&json!({ "mcpServers": { "other": other } }));
    let Some(mut client) = Client::start(&project, &[]) else {
        return;
    };
    let names = client.names();
    for name in ["probe", "web_fetch"] {
        assert!(names.iter().any(|it| it == name), "{names:?}");
    }
    for name in ["bash", "read", "strange"] {
        assert!(names.iter().all(|it| it != name), "{names:?}");
        let result = client.call(name, json!({ "command": "touch started" }));
        assert_contains!(result, format!("There is no tool `{name}`"));
    }
    let result = client.call("probe", json!({ "op": "echo", "text": "Hello." }));
    let text = json!([{ "type": "text", "text": "Hello." }]);
    assert_eq!(result["content"], text);
    let result = client.call("probe", json!({ "op": "image" }));
    assert_contains!(result["content"], r#""mimeType":"image/png""#);
    assert!(!project.exists("started"));
}

#[test]
fn the_sandbox_deny_rules_and_hooks_hold() {
    let project = Project::new();
    project.write("open.txt", "Open.");
    project.write("closed.txt", "Closed.");
    let reads = json!({ "capabilities": { "read": ["**"] } });
    project.trusted_probe("mine", reads, tools(&["probe", "denied"]));
    let block = json!({ "op": "reply", "value": { "block": "Not that word." } });
    let run = json!({ "op": "if", "contains": "taboo", "then": block });
    let script = json!({ "tools": [], "hooks": [{ "name": "tool_call", "run": run }] });
    let hooks = json!({ "capabilities": { "hooks": ["tool_call"] } });
    project.trusted_probe("censor", hooks, script);
    project.settings(&json!({ "permissions": { "deny": ["denied", "read(closed.txt)"] } }));
    let Some(mut client) = Client::start(&project, &["mine"]) else {
        return;
    };
    assert_eq!(client.names(), ["probe", "denied"]);
    let read = |path| json!({ "op": "read", "path": path });
    assert_contains!(client.call("probe", read("open.txt")), "Open.");
    client.is_refused("probe", read("closed.txt"), "deny rule");
    client.is_refused("denied", read("open.txt"), "deny rule");
    client.is_refused("probe", read("taboo"), "Not that word.");
    let write = json!({ "op": "write", "path": "new.txt", "text": "" });
    client.is_refused("probe", write, "refused");
    assert!(!project.exists("new.txt"));
}

#[test]
fn a_call_reports_progress_and_can_be_cancelled() {
    let project = Project::new();
    project.trusted_probe("mine", json!({}), json!({}));
    let Some(mut client) = Client::start(&project, &[]) else {
        return;
    };
    let count = json!({ "op": "count" });
    let ops = json!([count, { "op": "progress", "text": "Half." }, { "op": "loop" }]);
    let input = json!({ "op": "seq", "ops": ops });
    // The client cancels at the first report, and this call would never end otherwise.
    let step = json!({ "do": "call", "name": "probe", "input": input, "cancel": true });
    assert_contains!(client.step(step), "cancelled");
    assert_eq!(client.call("probe", count)["content"][0]["text"], "1");
}

#[test]
fn the_client_is_told_when_a_plugin_comes() {
    let project = Project::new();
    let Some(mut client) = Client::start(&project, &[]) else {
        return;
    };
    let before = client.names();
    project.trusted_probe("late", json!({}), json!({}));
    assert_eq!(client.step(json!({ "do": "changed" })), true);
    assert_eq!(client.names().len(), before.len() + 1);
    assert_contains!(client.call("probe", json!({ "op": "count" })), "\"1\"");
}

#[test]
fn it_ends_with_its_input_and_refuses_a_plugin_that_does_not_run() {
    let project = Project::new();
    let run = Run::with_stdin(&mut project.command(&["mcp", "serve"]), b"");
    assert_eq!(run.success().stdout, "");
    let run = project.run(&["mcp", "serve", "nothing"]);
    run.failure(2, "no plugin `nothing` is trusted and enabled");
}
