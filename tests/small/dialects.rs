//! The names and shapes that models learned from other agents.

use serde_json::{Value, json};

use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

/// The name and the input of the first call that started.
fn started(project: &Project, name: &str, input: Value) -> Value {
    let server = Server::new([Reply::call(name, input), Reply::text("Done.")]);
    let run = project.turn(&server, &["--output-format", "stream-json"]);
    let mut events = run.success().events().into_iter();
    let event = events.find(|it| it["type"] == "tool_started").unwrap();
    json!([event["name"], event["input"]])
}

#[test]
fn a_foreign_call_becomes_the_real_one() {
    let edit = json!(["edit", { "path": "a", "old_text": "x", "new_text": "y" }]);
    let read = json!(["read", { "path": "a", "offset": 3, "limit": 2 }]);
    let bash = |line| json!(["bash", { "command": line }]);
    let cases = json!([
        ["read_file", { "file_path": "a", "offset": "3", "limit": 2.0 }, read],
        ["Read", { "filePath": "a", "start_line": 3, "end_line": "4" }, read],
        ["functions.read", { "arguments": { "path": "a", "offset": 3, "limit": 2 } }, read],
        ["str_replace_editor", { "command": "view", "path": "a", "view_range": [3, 4] }, read],
        ["str_replace", { "path": "a", "old_str": "x", "new_str": "y" }, edit],
        ["Edit", { "file_path": "a", "old_string": "x", "new_string": "y" }, edit],
        ["MultiEdit", { "path": "a", "edits": [{ "oldText": "x", "newText": "y" }] }, edit],
        ["shell", { "cmd": "ls", "description": "Lists files." }, bash("ls")],
        ["shell", { "command": ["bash", "-lc", "ls | wc"], "workdir": "." }, bash("ls | wc")],
        ["exec", { "command": ["echo", "a; b"] }, bash("echo 'a; b'")],
        ["bash", { "command": "ls", "cwd": "my dir" }, bash("cd 'my dir' && ls")],
        ["sh", { "cmd": "ls", "timeout_ms": 1500 }, ["bash", { "command": "ls", "timeout": 1.5 }]],
        ["list_dir", { "directory": "src" }, ["glob", { "path": "src", "pattern": "*" }]],
        [
            "Grep",
            { "query": "x", "include": "*.rs", "-i": true },
            ["grep", { "pattern": "(?i)x", "glob": "*.rs" }],
        ],
        [
            "write_file",
            { "filename": "a.json", "contents": { "n": 1 } },
            ["write", { "path": "a.json", "content": "{\n  \"n\": 1\n}\n" }],
        ],
    ]);
    let project = Project::new();
    for case in cases.as_array().unwrap() {
        let name = case[0].as_str().unwrap();
        assert_eq!(started(&project, name, case[1].clone()), case[2], "{case}");
    }
}

#[test]
fn rules_and_hooks_see_the_real_call() {
    let project = Project::new();
    project.share_compiled_code();
    project.write(".env", "secret");
    let results = project.calls(
        &["-y", "--deny", "read(.env)", "--deny", "bash(touch *)"],
        &[
            ("read_file", json!({ "file_path": ".env" })),
            ("shell", json!({ "cmd": ["touch", "m"] })),
            ("shell", json!({ "cmd": "true; touch m", "cwd": ".git" })),
            ("run_command", json!({ "cmd": "git reset --hard" })),
        ],
    );
    assert_contains!(results[0], "the deny rule `read(.env)`");
    assert_contains!(results[1], "the deny rule `bash(touch *)`");
    assert_contains!(results[2], "the deny rule `bash(touch *)`");
    assert_contains!(results[3], "the plugin `guard` asks");
}

#[test]
fn the_model_is_shown_its_call_in_the_form_that_ran() {
    let project = Project::new();
    project.write("a", "text");
    let call = Reply::call("read_file", json!({ "file_path": "a" }));
    let server = Server::new([call, Reply::text("Done.")]);
    project.turn(&server, &[]).success();
    let request = server.last_request();
    assert_eq!(
        request.messages()[2]["tool_calls"][0]["function"],
        json!({ "name": "read", "arguments": r#"{"path":"a"}"# })
    );
    assert_eq!(request.tool_results(), ["1\ttext"]);
}

#[test]
fn no_part_of_a_line_runs_when_its_folder_is_missing() {
    let project = Project::new();
    let input = json!({ "cmd": "true; touch m", "workdir": "missing" });
    assert_contains!(project.call(&["-y"], "shell", input), "Exit status 1");
    assert!(!project.exists("m"));
}

#[test]
fn a_plugins_tool_keeps_its_name_and_has_its_arguments_converted() {
    let project = Project::new();
    project.script_at(
        "own",
        json!({}),
        r#"export const tools = { shell: {
            description: "Echo the arguments.",
            parameters: { type: "object", properties: { cmd: { type: "integer" } } },
            run: (input) => JSON.stringify(input),
        } };"#,
    );
    let result = project.call(&["--plugin", "own"], "shell", json!({ "cmd": "10" }));
    assert_eq!(result, r#"{"cmd":10}"#);
}

#[test]
fn what_would_be_a_guess_gets_an_error_that_says_what_to_call() {
    let edit = "Call `edit(path, old_text, new_text, replace_all?)` instead";
    let cases = json!([
        ["raed", { "path": "a" }, "Call `read(path, offset?, limit?)` instead"],
        ["apply_patch", { "patch": "x" }, edit],
        ["str_replace_editor", { "command": "undo_edit", "path": "a" }, edit],
        ["teleport", {}, "Call one of these: read, write, edit, bash, grep, glob"],
        ["read", { "pth": "a" }, "Write `path` in place of `pth`."],
        ["read", { "path": "a", "limit": "ten" }, "`limit` is not of type \"integer\""],
        ["bash", { "command": "touch m", "cmd": "ls" }, "'cmd' was unexpected"],
        ["bash", { "command": "touch m", "detach": true }, "'detach' was unexpected"],
    ]);
    let project = Project::new();
    for case in cases.as_array().unwrap() {
        let result = project.call(&["-y"], case[0].as_str().unwrap(), case[1].clone());
        assert_contains!(result, case[2].as_str().unwrap());
    }
    assert!(!project.exists("m"));
}

#[test]
fn a_foreign_name_does_not_reach_a_tool_that_was_not_chosen() {
    let input = json!({ "cmd": "touch m" });
    let result = Project::new().call(&["-y", "--tools", "read"], "shell", input);
    assert_eq!(result, "There is no tool `shell`. Call one of these: read.");
}
