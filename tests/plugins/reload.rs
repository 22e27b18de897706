//! A change takes effect on the next model request, even within a turn.

use std::{fs, sync::Arc};

use serde_json::{Value, json};

use super::says;
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

type Step = (Box<dyn Fn(&Project) + Send>, &'static str, Value);

fn step(change: impl Fn(&Project) + Send + 'static, tool: &'static str, input: Value) -> Step {
    (Box::new(change), tool, input)
}

fn hello(change: impl Fn(&Project) + Send + 'static) -> Step {
    step(change, "hello", json!({}))
}

/// One turn. While the model "thinks" of each call, its change is made, so the call itself still
/// runs on what was loaded before. Returns the results and standard error.
fn turn(project: Project, flags: &[&str], steps: Vec<Step>) -> (Vec<String>, String) {
    let project = Arc::new(project);
    let (shared, mut steps) = (project.clone(), steps.into_iter());
    let server = Server::scripted(move |_| match steps.next() {
        Some((change, tool, input)) => {
            change(&shared);
            Reply::call(tool, input)
        }
        None => Reply::text("Done."),
    });
    let run = project.turn(&server, flags).success();
    (server.last_request().tool_results(), run.stderr)
}

#[test]
fn a_named_folder_reloads_and_a_broken_build_leaves_the_old_one_running() {
    let project = Project::new();
    project.probe_at("dev", json!({}), says("one"));
    let steps = vec![
        hello(|project| _ = project.probe_at("dev", json!({}), says("two"))),
        hello(|project| {
            let whole = fs::read(project.root.join("dev/plugin.wasm")).unwrap();
            project.write("dev/plugin.wasm", &whole[..whole.len() / 2]);
        }),
        // The same call with the same result, three times running, would end the turn.
        step(
            |project| fs::remove_dir_all(project.root.join("dev")).unwrap(),
            "hello",
            json!({ "again": true }),
        ),
        hello(|project| _ = project.probe_at("dev", json!({}), says("three"))),
        hello(|_| {}),
    ];
    let (results, notes) = turn(project, &["--plugin", "dev"], steps);
    assert_eq!(results, ["one", "two", "two", "two", "three"]);
    assert_contains!(notes, "`dev` is broken: its component does not compile");
    assert_eq!(
        notes.matches("Loaded the plugin `dev`").count(),
        2,
        "{notes}"
    );
}

#[test]
fn a_named_folder_keeps_the_capabilities_that_it_had_at_the_start() {
    let project = Project::new();
    project.write("a", "public");
    project.write("b", "secret");
    project.probe_at(
        "dev",
        json!({ "capabilities": { "read": ["a"] } }),
        json!({}),
    );
    let widen = |project: &Project| {
        _ = project.probe_at(
            "dev",
            json!({ "capabilities": { "read": ["*"] } }),
            json!({}),
        )
    };
    let read = |path| json!({ "op": "read", "path": path });
    let steps = vec![
        step(widen, "probe", read("a")),
        step(|_| {}, "probe", read("a")),
        step(|_| {}, "probe", read("b")),
    ];
    let (results, notes) = turn(project, &["--plugin", "dev"], steps);
    assert_eq!(results[..2], ["public", "public"]);
    assert_contains!(results[2], "may not read b");
    assert_contains!(notes, "keeps the capabilities that it had at the start");
}

#[test]
fn an_installed_plugin_changes_only_when_it_is_approved_and_goes_when_untrusted() {
    let project = Project::new();
    let steps = vec![
        hello(|project| _ = project.trusted_probe("p", json!({}), says("one"))),
        hello(|project| _ = project.probe("p", json!({}), says("two"))),
        hello(|project| _ = project.trust_plugin("p")),
        hello(|project| _ = project.run(&["plugin", "untrust", "p"]).success()),
        hello(|_| {}),
    ];
    let (results, notes) = turn(project, &["-y"], steps);
    assert_eq!(results[1..4], ["one", "one", "two"]);
    assert!(
        [0, 4]
            .iter()
            .all(|&index| results[index].starts_with("There is no tool")),
        "{results:?}"
    );
    assert_eq!(notes.matches("`p` has changed").count(), 1, "{notes}");
}

#[test]
fn code_and_settings_change_together_and_stored_data_survives() {
    let project = Project::new();
    let fields = || json!({ "settings": { "units": "metric" } });
    project.probe_at("dev", fields(), json!({}));
    let change = move |project: &Project| {
        project.settings(&json!({ "plugins": { "settings": { "dev": { "units": "feet" } } } }));
        project.probe_at("dev", fields(), json!({ "tools": [{ "name": "renamed" }] }));
    };
    let scopes = ["user", "project", "session"];
    let all = |op: &str| {
        let store =
            scopes.map(|scope| json!({ "op": op, "scope": scope, "key": "k", "value": scope }));
        let ops = [
            &store[..],
            &[json!({ "op": "settings" }), json!({ "op": "count" })],
        ]
        .concat();
        json!({ "op": "seq", "all": true, "ops": ops })
    };
    let steps = vec![
        step(|_| {}, "probe", all("set")),
        step(change, "probe", all("get")),
        step(|_| {}, "renamed", all("get")),
    ];
    let (results, _) = turn(project, &["--plugin", "dev"], steps);
    assert_eq!(
        results[1],
        r#"["user","project","session",{"units":"metric"},2]"#
    );
    assert_eq!(
        results[2],
        r#"["user","project","session",{"units":"feet"},1]"#
    );
}

#[test]
fn a_call_in_flight_finishes_on_the_old_code() {
    let project = Project::new();
    let overwrite =
        json!({ "op": "write", "path": "dev/probe.json", "text": says("new").to_string() });
    let own_file = json!({ "op": "fs_read", "path": "/plugin/probe.json" });
    project.probe_at(
        "dev",
        json!({ "capabilities": { "write": ["dev/*"] } }),
        json!({}),
    );
    let ops = json!({ "op": "seq", "ops": [overwrite, { "op": "sleep", "ms": 300 }, own_file] });
    let results = project.calls(
        &["--plugin", "dev", "-y"],
        &[("probe", ops), ("hello", json!({}))],
    );
    assert_eq!(results, ["{}", "new"]);
}

#[test]
fn settings_reload_and_broken_ones_leave_the_last_good_in_force() {
    let project = Project::new();
    project.write("a", "text");
    let read = |change: fn(&Project)| step(change, "read", json!({ "path": "a" }));
    let steps = vec![
        read(|project| project.settings(&json!({ "permissions": { "deny": ["read(a)"] } }))),
        read(|project| {
            _ = project.write(project.home.join("settings.json"), "{ \"permissions\": ")
        }),
        read(|project| project.settings(&json!({ "plugins": { "required": ["gone"] } }))),
        read(|project| project.settings(&json!({}))),
        read(|_| {}),
    ];
    let (results, notes) = turn(project, &[], steps);
    for (result, expected) in results.iter().zip([
        "text",
        "deny rule",
        "deny rule",
        "required plugin `gone`",
        "text",
    ]) {
        assert_contains!(result, expected);
    }
    assert_contains!(notes, "The last good settings stay in force");
}

#[test]
fn trust_can_be_withdrawn_while_the_settings_are_broken() {
    let project = Project::new();
    project.trusted_probe("p", json!({}), says("one"));
    let steps = vec![
        hello(|project| _ = project.write(".agent/settings.json", "{<<<")),
        hello(|project| _ = project.run(&["plugin", "untrust", "p"]).success()),
        hello(|_| {}),
    ];
    let (results, _) = turn(project, &[], steps);
    assert_eq!(results[1], "one");
    assert_contains!(results[2], "There is no tool");
}

#[test]
fn trusting_a_project_for_a_run_does_not_cover_plugins_that_come_later() {
    let steps = vec![
        hello(|project| _ = project.probe_at(".agent/plugins/late", json!({}), says("ran"))),
        hello(|_| {}),
    ];
    let (results, notes) = turn(Project::new(), &["--trust-project"], steps);
    assert_contains!(results[1], "There is no tool");
    assert_contains!(notes, "`late` is untrusted");
}
