//! The built-in tools, as a model uses them.

mod bash;
mod edit;
mod jobs;
mod processes;
mod read;
mod search;
mod write;

use serde_json::{Value, json};

use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

/// The events of one turn that starts with `reply`.
fn events(project: &Project, reply: Reply) -> Vec<Value> {
    let server = Server::new([reply, Reply::text("Done.")]);
    let flags = ["-y", "--output-format", "stream-json"];
    project.turn(&server, &flags).success().events()
}

/// The file that a clipped result names.
fn spill_path(result: &str) -> &str {
    result
        .split_whitespace()
        .find(|word| word.contains("/outputs/"))
        .unwrap()
}

#[test]
fn the_six_tools_take_little_of_the_window() {
    let server = Server::new([Reply::text("Done.")]);
    Project::new()
        .turn(&server, &["--tools", "read,write,edit,bash,grep,glob"])
        .success();
    let request = server.last_request();
    assert_eq!(
        request.tool_names(),
        ["read", "write", "edit", "bash", "grep", "glob"]
    );
    let bytes = request.body["tools"].to_string().len();
    assert!(bytes < 2600, "{bytes}");
}

#[test]
fn bad_arguments_are_an_error_that_names_the_right_ones() {
    let cases = [
        ("read", json!({ "name": "a" }), "\"path\""),
        ("read", json!({ "path": "a", "limit": -1 }), "`limit`"),
        (
            "edit",
            json!({ "path": "a", "from": "b", "to": "c" }),
            "old_text",
        ),
        (
            "bash",
            json!({ "command": "touch a", "user": "b" }),
            "timeout",
        ),
        (
            "bash",
            json!({ "command": "touch a", "timeout": 0 }),
            "more than 0",
        ),
        ("bash", json!({ "command": " " }), "empty"),
    ];
    let project = Project::new();
    let calls = cases.clone().map(|(tool, input, _)| (tool, input));
    for (result, (.., expected)) in project.calls(&["-y"], &calls).iter().zip(cases) {
        assert_contains!(result, expected);
    }
    assert!(!project.exists("a"));
}

#[test]
fn reads_in_one_reply_overlap_while_changes_keep_their_order() {
    let project = Project::new();
    project.write("big", "some text\n".repeat(1_000_000));
    let edit = |old, new| json!({ "path": "a", "old_text": old, "new_text": new });
    let reply = Reply::call("grep", json!({ "pattern": "absent" }))
        .and_call("read", json!({ "path": "big", "limit": 1 }))
        .and_call("write", json!({ "path": "a", "content": "1" }))
        .and_call("edit", edit("1", "2"))
        .and_call("bash", json!({ "command": "printf 3 >> a" }))
        .and_call("edit", edit("23", "done"));
    let steps = events(&project, reply).into_iter();
    let steps = steps.filter_map(|event| match event["type"].as_str() {
        Some("tool_started") => Some('('),
        Some("tool_finished") => Some(')'),
        _ => None,
    });
    assert_eq!(String::from_iter(steps), "(())()()()()");
    assert_eq!(project.read("a"), "done");
}

#[test]
fn a_change_comes_with_its_diff() {
    let project = Project::new();
    project.write("a", "1\r\n2\r\n");
    let reply = Reply::call(
        "edit",
        json!({ "path": "a", "old_text": "2", "new_text": "3" }),
    )
    .and_call("write", json!({ "path": "b", "content": "new\n" }));
    let events = events(&project, reply);
    let diffs: Vec<_> = events
        .iter()
        .filter_map(|event| event["diff"].as_str())
        .collect();
    assert_eq!(
        diffs,
        ["@@ -1,2 +1,2 @@\n 1\n-2\n+3\n", "@@ -0,0 +1 @@\n+new\n"]
    );
}
