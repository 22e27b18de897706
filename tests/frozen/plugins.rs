//! Plugins that were built for release 0.1. Between them, the components have every interface.

use std::fs;

use serde_json::json;

use super::{contents, frozen};
use crate::{
    assert_contains,
    support::{Project, Reply, Run, Server, Terminal},
};

/// Both add the same extension of each kind.
const OF_EVERY_KIND: [&str; 2] = ["rust", "script"];

/// A user who trusts the plugin `name`, which may reach `server`.
fn with_plugin(name: &str, server: &Server) -> Project {
    let project = Project::new();
    project.share_compiled_code();
    for (path, bytes) in contents(&frozen(name)) {
        project.write(project.home.join("plugins").join(name).join(path), bytes);
    }
    let own = json!({ "server": server.url().replace("http://", "") });
    if name != "c" {
        project.settings(&json!({ "plugins": { "settings": { name: own } } }));
    }
    project.trust_plugin(name);
    project.write("notes.txt", "milk");
    project
}

/// One turn, whose last request has the results of the calls.
fn results(project: &Project, server: &Server) -> Vec<String> {
    let mut command = project.command_for(server, &["-y", "-p", "Go."]);
    Run::of(command.env("FROZEN_KEY", "a-plugin-secret")).success();
    server.last_request().tool_results()
}

#[test]
fn the_components_name_every_interface_of_the_release() {
    let built = ["rust", "c"].map(|name| fs::read(frozen(name).join("plugin.wasm")).unwrap());
    let built = String::from_utf8_lossy(&built.concat()).into_owned();
    let imports = "context exec log model reply session settings store subagent ui workspace";
    let exports = "commands compaction hooks providers themes tools widgets";
    for name in imports.split(' ').chain(exports.split(' ')) {
        assert!(
            built.contains(&format!("agent:plugin/{name}@1.0.0")),
            "{name}"
        );
    }
}

#[test]
fn tools_commands_and_hooks_run() {
    for name in OF_EVERY_KIND {
        let calls = Reply::call("greet", json!({})).and_call("bash", json!({ "command": "true" }));
        let server = Server::new([calls, Reply::text("Done.")]);
        let project = with_plugin(name, &server);
        let results = results(&project, &server);
        assert_eq!(results[0], "Hello.");
        assert_contains!(results[1], "No commands.");
        let run = Run::of(&mut project.command_for(&server, &["-p", "/hello"]));
        assert_eq!(run.success().stdout, "Hello from a command.\n");
    }
}

#[test]
fn a_provider_answers_and_a_strategy_compacts() {
    for name in OF_EVERY_KIND {
        let server = Server::new([Reply::text("Done.")]);
        let project = with_plugin(name, &server);
        let ask = |prompt: &str| {
            let mut command = project.command(&["-m", "frozen:any", "-s", "s", "-p", prompt]);
            command.args(["--set", "compaction.strategy=forget"]);
            Run::of(command.args(["--set", "compaction.keepTokens=1"])).success()
        };
        assert_eq!(
            ask(&"Long ago. ".repeat(50)).stdout,
            "Hello from a provider.\n"
        );
        ask("Then.");
        ask("/compact");
        project.turn(&server, &["-s", "s"]).success();
        assert_contains!(server.last_request().text(), "All is forgotten.");
    }
}

#[test]
fn a_theme_a_widget_and_a_completion_show() {
    for name in OF_EVERY_KIND {
        let server = Server::new([]);
        let project = with_plugin(name, &server);
        let mut terminal =
            Terminal::start(&project.command_for(&server, &["--set", "theme=frost"]));
        terminal.wait_for("* FROST *");
        terminal.wait_for("A widget.");
        terminal.send("/hello c");
        terminal.wait_for("completed");
    }
}

#[test]
fn a_component_uses_what_the_host_offers() {
    let site = Server::new([]);
    site.route("/page", |_| Reply::raw("A page."));
    let project = with_plugin("rust", &site);
    let page = format!("{}/page", site.url());
    let cases = [
        (json!({ "op": "context" }), r#""branch":"main""#),
        (json!({ "op": "settings" }), r#""units":"metric""#),
        (json!({ "op": "read", "path": "notes.txt" }), "milk"),
        (json!({ "op": "read", "path": "other.md" }), "refused: "),
        (
            json!({ "op": "write", "path": "out/a", "text": "tea" }),
            "ok",
        ),
        (json!({ "op": "list", "path": "." }), "notes.txt"),
        (json!({ "op": "fs_list", "path": "/plugin" }), "probe.json"),
        (json!({ "op": "exec", "arguments": ["echo", "ran"] }), "ran"),
        (json!({ "op": "http", "url": page }), "A page."),
        (json!({ "op": "set", "key": "drink", "value": "tea" }), "ok"),
        (json!({ "op": "get", "key": "drink" }), "tea"),
        (json!({ "op": "keys" }), "drink"),
        (json!({ "op": "log", "text": "A line." }), "ok"),
        (json!({ "op": "notify", "text": "A notice." }), "ok"),
        (json!({ "op": "confirm", "question": "Well?" }), "refused: "),
        (json!({ "op": "messages" }), "Go."),
        (json!({ "op": "set_title", "text": "A title" }), "ok"),
        (json!({ "op": "model", "prompt": "One?" }), "A completion."),
    ];
    let calls = cases.iter().map(|(op, _)| Reply::call("probe", op.clone()));
    let server = Server::new(calls.chain(["A completion.", "Done."].map(Reply::text)));
    let results = results(&project, &server);
    assert_eq!(results.len(), cases.len());
    for ((op, expected), result) in cases.iter().zip(results) {
        assert!(result.contains(expected), "{op} gave {result}");
    }
    assert_eq!(project.read("out/a"), "tea");
    assert_contains!(project.run(&["plugin", "logs", "rust"]).stdout, "A line.");
    assert_contains!(project.run(&["sessions", "list"]).stdout, "A title");
}

#[test]
fn a_component_runs_a_subagent() {
    let call = Reply::call("delegate", json!({ "task": "Count." }));
    let server = Server::new([call, Reply::text("Three."), Reply::text("Done.")]);
    assert_eq!(results(&with_plugin("c", &server), &server), ["Three."]);
}

#[test]
fn a_script_uses_the_model_and_the_session() {
    let calls = ["first", "consult"].map(|tool| Reply::call(tool, json!({})));
    let answers = ["One.", "Two.", "Done."].map(Reply::text);
    let server = Server::new(calls.into_iter().chain(answers));
    let project = with_plugin("script", &server);
    assert_eq!(results(&project, &server), ["Go.", "One. Two."]);
}

#[test]
fn a_file_of_cases_passes() {
    let project = Project::new();
    project.share_compiled_code();
    let run = project.run(&["plugin", "test", frozen("script").to_str().unwrap()]);
    assert_contains!(run.success().stdout, "5 passed");
}
