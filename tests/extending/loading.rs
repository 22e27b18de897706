//! `load_plugin` in headless runs.

use serde_json::json;

use super::{SHOUT, load, manifest, project_with, shout};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

#[test]
fn in_one_turn_the_model_writes_mends_loads_and_calls_a_plugin() {
    let project = Project::new();
    project.share_compiled_code();
    let write = |path: &str, content: &str| {
        Reply::call("write", json!({ "path": path, "content": content }))
    };
    let broken = SHOUT.replace("=> text", "=> => text");
    let mend = json!({ "path": "loud/plugin.js", "old_text": "=> =>", "new_text": "=>" });
    let server = Server::new([
        write("loud/plugin.json", &manifest(json!({}))),
        write("loud/plugin.js", &broken),
        Reply::call(load().0, load().1),
        Reply::call("edit", mend),
        Reply::call(load().0, load().1),
        Reply::call(shout().0, shout().1),
        Reply::text("Done."),
    ]);
    project.turn(&server, &["-y"]).success();

    let results = server.last_request().tool_results();
    assert_contains!(results[2], "SyntaxError");
    assert_contains!(results[2], "plugin.js:5");
    assert_eq!(
        results[4],
        "Loaded `loud`, for this run only.\nIts tools: shout."
    );
    assert_eq!(results[5], "HEY");
    let requests = server.requests();
    let offers = |request: usize| requests[request].tool_names().contains(&"shout".into());
    assert_eq!((offers(4), offers(5)), (false, true));
}

#[test]
fn yes_loads_for_one_run_and_records_no_trust() {
    let project = project_with(json!({}));
    assert_eq!(project.calls(&["-y"], &[load(), shout()])[1], "HEY");
    assert_contains!(project.calls(&["-y"], &[shout()])[0], "no tool `shout`");

    let copy = project.home.join("plugins/loud");
    project.write(copy.join("plugin.json"), manifest(json!({})));
    project.write(copy.join("plugin.js"), SHOUT);
    assert_contains!(project.run(&["plugin", "list"]).stdout, "untrusted");
}

#[test]
fn yes_in_auto_mode_loads_no_plugin_that_could_leave_the_sandbox() {
    let flags = ["-y", "--mode", "auto"];
    let program = json!({ "exec": [{ "run": "touch *", "sandbox": false }] });
    for capabilities in [program, json!({ "http": ["127.0.0.1"] })] {
        let project = project_with(json!({ "capabilities": capabilities }));
        let results = project.calls(&flags, &[load(), shout()]);
        assert_contains!(results[0], "only a person can grant `exec` or `http`");
        assert_contains!(results[1], "no tool `shout`");
    }
    let project = project_with(json!({}));
    assert_eq!(project.calls(&flags, &[load(), shout()])[1], "HEY");
}

#[test]
fn an_edit_runs_only_once_it_is_loaded_again() {
    let project = project_with(json!({}));
    let edit = json!({
        "path": "loud/plugin.js",
        "old_text": "toUpperCase()",
        "new_text": "repeat(2)",
    });
    let calls = [load(), ("edit", edit), shout(), load(), shout()];
    let results = project.calls(&["-y"], &calls);
    assert_eq!((&*results[2], &*results[4]), ("HEY", "heyhey"));
}

#[test]
fn no_rule_or_mode_stands_in_for_a_person() {
    let project = project_with(json!({}));
    for (flags, reason) in [
        (
            &["--allow", "load_plugin"][..],
            "it adds a plugin, and nobody is here",
        ),
        (&["--mode", "edit"], "it adds a plugin, and nobody is here"),
        (&["-y", "--mode", "plan"], "plan mode allows reading only"),
        (
            &["-y", "--deny", "load_plugin"],
            "the deny rule `load_plugin`",
        ),
    ] {
        let results = project.calls(flags, &[load(), shout()]);
        assert_contains!(results[0], reason);
        assert_contains!(results[1], "no tool `shout`");
    }
}

#[test]
fn what_cannot_be_loaded_is_refused_with_its_cause() {
    let secret = json!({
        "http": ["api.example.com"],
        "secrets": { "KEY": { "host": "api.example.com", "header": "Authorization" } },
    });
    for (fields, cause) in [
        (
            json!({ "capabilities": secret }),
            "only a person can grant `secrets`",
        ),
        (json!({ "name": "guard" }), "a bundled plugin's name"),
        (
            json!({ "settings": { "server": null } }),
            "Give it a default",
        ),
        (json!({ "capabilities": { "files": [] } }), "plugin.json"),
        (json!({ "main": "other.js" }), "correct `main`"),
        (json!({ "main": null }), "it adds nothing"),
    ] {
        let results = project_with(fields).calls(&["-y"], &[load(), shout()]);
        assert_contains!(results[0], cause);
        assert_contains!(results[1], "no tool `shout`");
    }
}

#[test]
fn a_path_that_is_no_plugin_folder_says_what_to_name() {
    let project = project_with(json!({}));
    for (path, advice) in [
        ("loud/plugin.js", "Name the folder"),
        ("missing", "has no plugin.json"),
        ("..", "outside the workspace"),
    ] {
        let result = project.call(&["-y"], "load_plugin", json!({ "path": path }));
        assert_contains!(result, advice);
    }
}

#[test]
fn a_denied_file_cannot_be_read_as_part_of_a_plugin() {
    let project = project_with(json!({}));
    project.write("loud/.env", "KEY=hidden");
    let results = project.calls(&["-y", "--deny", "read(loud/.env)"], &[load()]);
    assert_contains!(results[0], "loud/.env cannot be part of a plugin");
}

#[test]
fn yes_does_not_let_it_replace_a_plugin_that_the_user_trusts() {
    let project = project_with(json!({}));
    let own = project.home.join("plugins/loud");
    project.write(own.join("plugin.json"), manifest(json!({})));
    project.write(own.join("plugin.js"), SHOUT.replace("Upper", "Lower"));
    project.trust_plugin("loud");
    let results = project.calls(&["-y"], &[load(), shout()]);
    assert_contains!(
        results[0],
        "only a person can let it replace the user plugin"
    );
    assert_eq!(results[1], "hey");
}

#[test]
fn the_model_is_told_when_a_tool_is_loaded_but_not_offered() {
    let project = project_with(json!({}));
    project.write("loud/plugin.js", SHOUT.replace("shout", "bash"));
    let result = &project.calls(&["-y"], &[load()])[0];
    assert_contains!(result, "You cannot call `bash`");
}

#[test]
fn a_hook_that_fails_blocks_one_call_and_is_unloaded() {
    for (hook, cause) in [
        ("({ input }) => input.command.trim()", "TypeError"),
        (
            r#"() => ({ blocked: "No." })"#,
            r#"`blocked` is not one of its keys, ["block","#,
        ),
    ] {
        let project = project_with(json!({ "capabilities": { "hooks": ["tool_call"] } }));
        let script = format!("export const hooks = {{ tool_call: {hook} }};");
        project.write("loud/plugin.js", script);
        let read = ("read", json!({ "path": "loud/plugin.js" }));
        let results = project.calls(&["-y"], &[load(), read.clone(), read]);
        assert_contains!(results[1], cause);
        assert_contains!(results[1], "It was unloaded");
        assert_contains!(results[2], "export const hooks");
    }
}

#[test]
fn a_test_case_needs_a_payload_that_the_host_would_send() {
    let project = project_with(json!({ "capabilities": { "hooks": ["tool_call"] } }));
    project.write("loud/plugin.js", "export const hooks = { tool_call() {} };");
    for (input, problem) in [
        (
            json!({ "tool": "bash", "command": "ls" }),
            "has no key `command`",
        ),
        (json!({ "input": {} }), "needs the key `tool`"),
    ] {
        let case = json!({ "hook": "tool_call", "input": input, "expect": { "reply": {} } });
        let cases = json!({ "version": 1, "cases": [case] });
        project.write("loud/plugin.test.json", cases.to_string());
        let run = project.run(&["plugin", "test", "loud"]);
        assert_eq!(run.code, Some(1));
        assert_contains!(run.stdout + &run.stderr, problem);
    }
}

#[test]
fn the_guide_costs_one_line_until_it_is_read() {
    const GUIDE: &str = include_str!("../../docs/writing-plugins.md");
    let project = Project::new();
    let read = |path: &str| Reply::call("read", json!({ "path": path }));
    let server = Server::new([
        read("agent://docs/writing-plugins.md"),
        read("agent://docs/nothing.md"),
        Reply::text("Done."),
    ]);
    project.turn(&server, &["--mode", "plan"]).success();

    let request = server.last_request();
    assert_contains!(request.system(), "agent://docs/writing-plugins.md");
    assert_lacks!(request.system(), "plugin.json");
    let results = request.tool_results();
    assert_eq!(results[0], GUIDE);
    assert_contains!(results[1], "Read one of: agent://docs/writing-plugins.md");
}
