//! Plugins in `auto` mode, and the programs that they start in any mode.

use serde_json::{Value, json};

use super::{AUTO, bash, path_without_sandbox, sandboxed, turn};
use crate::{assert_contains, support::Project};

fn shell(script: &str) -> (&'static str, Value) {
    let op = json!({ "op": "exec", "arguments": ["sh", "-c", script] });
    ("probe", op)
}

fn grant(project: &Project, capabilities: &Value) {
    project.trusted_probe("probe", json!({ "capabilities": capabilities }), json!({}));
}

#[test]
fn a_program_writes_only_as_far_as_its_plugin_is_granted() {
    let unconfined = json!({ "exec": [{ "run": "sh *", "sandbox": false }] });
    for (capabilities, expected) in [
        (json!({ "exec": ["sh *"] }), "----"),
        (json!({ "exec": ["sh *"], "write": ["**"] }), "y---"),
        (unconfined, "yyyy"),
    ] {
        let Some(project) = sandboxed() else { return };
        grant(&project, &capabilities);
        project.write("../.ssh/id", "hunter2");
        let script = "touch f .git/f ../f; cat ~/.ssh/id";
        let results = project.calls(&["-y"], &[shell(script)]);
        let made = ["f", ".git/f", "../f"].map(|path| project.exists(path));
        let reached = made.into_iter().chain([results[0].contains("hunter2")]);
        let reached = String::from_iter(reached.map(|it| if it { 'y' } else { '-' }));
        assert_eq!(reached, expected, "{capabilities}: {results:?}");
        assert!(!project.exists(".claude"));
    }
}

#[test]
fn all_that_a_program_started_ends_with_the_call() {
    let Some(project) = sandboxed() else { return };
    grant(&project, &json!({ "exec": ["sh *"], "write": ["**"] }));
    let daemon = "(setsid flock lock sh -c 'touch held; sleep 600' &); \
        until [ -e held ]; do sleep 0.01; done";
    let calls = [shell(daemon), bash("flock -w 60 lock echo free")];
    assert_eq!(project.calls(&["-y"], &calls)[1], "free");
}

#[test]
fn with_no_sandbox_a_program_runs_and_the_user_is_told() {
    let project = Project::new();
    grant(&project, &json!({ "exec": ["sh *"] }));
    let path = path_without_sandbox(&project, None);
    let calls = vec![shell("echo ran")];
    let (results, run) = turn(&project, calls, |agent| _ = agent.env("PATH", path));
    assert_contains!(results[0], r#""stdout":"ran\n""#);
    assert_contains!(run.stderr, "`probe` runs its programs with no sandbox");
}

#[test]
fn only_a_plugin_that_may_reach_any_host_asks() {
    for (host, asks) in [("api.example.com", false), ("*", true)] {
        let project = Project::new();
        grant(&project, &json!({ "http": [host], "write": ["**"] }));
        let write = json!({ "op": "write", "path": "f", "text": "" });
        let result = project.call(&AUTO, "probe", write.clone());
        assert_eq!(result.contains("it may reach any host"), asks, "{result}");
        assert_eq!(project.exists("f"), !asks);
        project.call(&["--mode", "auto", "--allow", "probe"], "probe", write);
        assert!(project.exists("f"));
    }
}
