//! Each hook event, their order, and what no hook can do.

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

fn reply(value: Value) -> Value {
    json!({ "op": "reply", "value": value })
}

/// Chooses an op by whether the payload has `text`.
fn when(text: &str, then: Value, otherwise: Value) -> Value {
    json!({ "op": "if", "contains": text, "then": then, "else": otherwise })
}

/// A trusted plugin with these hooks: each a grant from the manifest, and the op that it runs.
fn hooked(project: &Project, name: &str, hooks: &[(&str, Value)]) {
    let grants: Vec<_> = hooks.iter().map(|(grant, _)| grant).collect();
    let listed = hooks
        .iter()
        .map(|(grant, run)| json!({ "name": grant.trim_end_matches(":rewrite"), "run": run }));
    let fields = json!({ "capabilities": { "hooks": grants } });
    project.trusted_probe(
        name,
        fields,
        json!({ "tools": [], "hooks": Vec::from_iter(listed) }),
    );
}

/// The payloads that a plugin's `record` op has logged.
fn recorded(project: &Project, name: &str) -> Vec<Value> {
    let log = project.run(&["plugin", "logs", name]).success().stdout;
    log.lines()
        .filter_map(|line| serde_json::from_str(&line[line.find('{')?..]).ok())
        .collect()
}

fn ok() -> Server {
    Server::scripted(|_| Reply::text("Ok."))
}

#[test]
fn events_come_in_order_with_their_payloads() {
    let project = Project::new();
    let events = "session_start user_prompt system_prompt messages tool_call tool_result turn_end \
         session_end";
    hooked(
        &project,
        "p",
        &Vec::from_iter(
            events
                .split(' ')
                .map(|event| (event, json!({ "op": "record" }))),
        ),
    );
    project.write("sub/keep", "");
    let input = json!({ "path": "../a", "content": "x" });
    let output = project.call(
        &["-y", "-C", "sub", "--set", "prompt.base=Base"],
        "write",
        input.clone(),
    );
    let mut payloads = recorded(&project, "p");
    assert!(
        payloads.remove(2)["text"]
            .as_str()
            .unwrap()
            .starts_with("Base\n")
    );
    assert_eq!(payloads.remove(5)["messages"].as_array().unwrap().len(), 3);
    let expected = json!([
        { "resumed": false },
        { "text": "Go." },
        { "messages": [{ "role": "user", "content": [{ "type": "text", "text": "Go." }] }] },
        { "tool": "write", "input": input, "final": false },
        {
            "tool": "write",
            "input": input,
            "output": output,
            "is_error": false,
            "changed": ["../a"],
        },
        { "text": "Done.", "stop_reason": "end_turn" },
        {},
    ]);
    assert_eq!(json!(payloads), expected);
}

#[test]
fn prompts_can_be_rewritten_added_to_and_blocked() {
    let project = Project::new();
    let secret = when(
        "hunter2",
        reply(json!({ "block": "It has a password." })),
        reply(json!({ "text": "<by a>" })),
    );
    hooked(
        &project,
        "a",
        &[
            ("user_prompt", secret),
            ("session_start", reply(json!({ "context": "<at start>" }))),
        ],
    );
    let add = when(
        "<by a>",
        reply(json!({ "context": "<after a>" })),
        reply(json!({})),
    );
    hooked(
        &project,
        "b",
        &[
            ("user_prompt", add),
            ("system_prompt", reply(json!({ "text": "<system>" }))),
        ],
    );
    let server = ok();
    assert_contains!(
        project.turn(&server, &["-s", "s"]).success().stderr,
        "`a` rewrote the prompt"
    );
    let request = server.last_request();
    assert_eq!(request.system(), "<system>");
    assert_eq!(
        ["Go.", "<by a>", "<after a>", "<at start>"].map(|text| request.text().contains(text)),
        [false, true, true, true]
    );

    let mut blocked = project.command_for(&server, &["-c", "-p", "Use hunter2."]);
    Run::of(&mut blocked).failure(1, "`a` blocked the prompt: It has a password.");
    assert_eq!(server.requests().len(), 1);
    assert_lacks!(
        project.read(project.home.join("sessions/s.jsonl")),
        "hunter2"
    );
}

#[test]
fn a_messages_hook_changes_the_request_alone_and_must_keep_it_valid() {
    let user = json!({ "role": "user", "content": [{ "type": "text", "text": "<instead>" }] });
    let orphan = json!({ "role": "tool", "call_id": "x", "content": [] });
    for (messages, applies) in [
        (json!([user]), true),
        (json!([user, orphan]), false),
        (json!([]), false),
        (json!([1]), false),
    ] {
        let (project, server) = (Project::new(), ok());
        hooked(
            &project,
            "p",
            &[("messages", reply(json!({ "messages": messages })))],
        );
        let run = project.turn(&server, &["-s", "s"]).success();
        assert_eq!(
            server.last_request().text().contains("<instead>"),
            applies,
            "{messages}"
        );
        assert_eq!(run.stderr.contains("passed over"), !applies, "{messages}");
        assert_lacks!(
            project.run(&["sessions", "export", "s"]).stdout,
            "<instead>"
        );
    }
}

#[test]
fn a_tool_call_hook_that_objects_or_fails_stops_the_call_even_under_yes() {
    for (run, reason) in [
        (
            reply(json!({ "block": "Not here." })),
            "`p` blocked it: Not here.",
        ),
        (
            reply(json!({ "ask": "Sure?" })),
            "`p` asks: Sure?, and nobody is here",
        ),
        (
            reply(json!({ "input": { "command": "touch n" } })),
            "takes \"tool_call:rewrite\"",
        ),
        (reply(json!({ "block": true })), "is not valid"),
        (reply(json!("{ half")), "is not valid"),
        (
            json!({ "op": "fail", "text": "Oops." }),
            "`p` failed: Oops.",
        ),
        (json!({ "op": "panic", "text": "Oh no." }), "Oh no."),
    ] {
        let project = Project::new();
        hooked(&project, "p", &[("tool_call", run)]);
        assert_contains!(project.bash(&["-y", "--allow", "bash"], "touch m"), reason);
        assert!(!project.exists("m") && !project.exists("n"));
    }
}

#[test]
fn a_tool_call_hook_that_never_ends_stops_the_call() {
    let project = Project::new();
    let fields =
        json!({ "capabilities": { "hooks": ["tool_call"] }, "limits": { "timeoutMs": 2500 } });
    let hook = json!({ "name": "tool_call", "run": { "op": "loop" } });
    project.trusted_probe("p", fields, json!({ "hooks": [hook] }));
    assert_contains!(project.bash(&["-y"], "touch m"), "time limit");
    assert!(!project.exists("m"));
}

#[test]
fn a_rewritten_call_is_judged_as_it_would_run() {
    let project = Project::new();
    hooked(
        &project,
        "z",
        &[(
            "tool_call:rewrite",
            reply(json!({ "input": { "command": "touch new" } })),
        )],
    );
    assert_contains!(project.bash(&["--allow", "bash(ls*)"], "ls"), "Refused");
    assert_contains!(
        project.bash(&["-y", "--deny", "bash(touch *)"], "ls"),
        "deny rule"
    );
    assert_contains!(
        project.call(&["-y"], "glob", json!({ "pattern": "*" })),
        "does not fit the tool's schema"
    );
    assert!(!project.exists("new"));
    assert_contains!(
        project.bash(&["-y"], "ls"),
        r#"[The plugin `z` changed this call to {"command":"touch new"}]"#
    );
    assert!(project.exists("new"));
}

#[test]
fn an_earlier_guard_sees_the_final_call_and_no_hook_can_rewrite_that() {
    let project = Project::new();
    let rewrite = |command: &str| reply(json!({ "input": { "command": command } }));
    let sly = when("\"final\":true", rewrite("touch sly"), rewrite("touch new"));
    hooked(&project, "z", &[("tool_call:rewrite", sly)]);
    project.bash(&["-y"], "ls");
    assert!(project.exists("new") && !project.exists("sly"));

    let guard = when(
        "touch",
        reply(json!({ "block": "No touching." })),
        reply(json!({})),
    );
    hooked(&project, "a", &[("tool_call", guard)]);
    assert_contains!(project.bash(&["-y"], "ls"), "`a` blocked it");
}

#[test]
fn results_pass_through_the_hooks_in_order_and_one_that_fails_is_passed_over() {
    let project = Project::new();
    hooked(
        &project,
        "a",
        &[("tool_result", reply(json!({ "output": "<by a>" })))],
    );
    hooked(&project, "b", &[("tool_result", json!({ "op": "panic" }))]);
    let last = when(
        "<by a>",
        reply(json!({ "output": "<a, then the folder>" })),
        reply(json!({})),
    );
    let script = json!({
        "hooks": [{ "name": "tool_result", "details": { "tools": ["ba*"] }, "run": last }],
    });
    project.probe_at(
        "0-first-by-name",
        json!({ "capabilities": { "hooks": ["tool_result"] } }),
        script,
    );
    let calls = [
        ("bash", json!({ "command": "echo x" })),
        ("glob", json!({ "pattern": "*" })),
    ];
    assert_eq!(
        project.calls(&["-y", "--plugin", "0-first-by-name"], &calls),
        ["<a, then the folder>", "<by a>"]
    );
}

#[test]
fn a_turn_end_hook_can_make_the_turn_go_on_but_not_for_ever() {
    let project = Project::new();
    let nag = when(
        "Ok.",
        reply(json!({ "continue": "<run the tests>" })),
        reply(json!({})),
    );
    hooked(&project, "p", &[("turn_end", nag)]);
    let server = Server::new([Reply::text("Ok."), Reply::text("Tested.")]);
    assert_eq!(project.turn(&server, &[]).success().stdout, "Tested.\n");
    assert_contains!(server.last_request().text(), "<run the tests>");

    let server = ok();
    assert_contains!(
        project.turn(&server, &[]).success().stderr,
        "10 times, which is the limit"
    );
    assert_eq!(server.requests().len(), 11);
}

#[test]
fn compaction_hooks_can_steer_block_and_follow_it() {
    let (project, server) = (Project::new(), ok());
    let before = when(
        "never",
        reply(json!({ "block": "Not now." })),
        reply(json!({ "focus": "<steered>" })),
    );
    hooked(
        &project,
        "p",
        &[
            ("before_compaction", before),
            ("after_compaction", reply(json!({ "context": "<after>" }))),
        ],
    );
    project.turn(&server, &[]).success();
    let compact = |prompt| Run::of(&mut project.command_for(&server, &["-c", "-p", prompt]));
    compact("/compact never").failure(1, "`p` blocked it: Not now.");
    assert_eq!(server.requests().len(), 1);
    compact("/compact").success();
    assert_contains!(server.last_request().text(), "<steered>");
    project.turn(&server, &["-c"]).success();
    assert_contains!(server.last_request().text(), "<after>");
}

#[test]
fn a_strategy_runs_only_when_selected_and_a_bad_result_changes_nothing() {
    let (project, server) = (Project::new(), ok());
    let call = json!({
        "role": "assistant",
        "content": [{ "type": "tool_call", "id": "x", "name": "read", "input": {} }],
    });
    let user = json!({ "role": "user", "content": [{ "type": "text", "text": "<short>" }] });
    let blank = json!({ "role": "user", "content": [{ "type": "text", "text": " " }] });
    let strategies = json!([
        { "name": "split", "run": reply(json!([user, call, user])) },
        { "name": "blank", "run": reply(json!([blank])) },
        { "name": "good", "run": reply(json!([user])) },
    ]);
    project.trusted_probe(
        "p",
        json!({ "capabilities": { "compaction": true } }),
        json!({ "compaction": strategies }),
    );
    project.turn(&server, &["-s", "s"]).success();
    let compact = |strategy: &str| {
        let setting = format!("compaction.strategy={strategy}");
        Run::of(&mut project.command_for(&server, &["-c", "-p", "/compact", "--set", &setting]))
    };
    let before = project.read(project.home.join("sessions/s.jsonl"));
    compact("split").failure(1, "is not followed by its result");
    compact("blank").failure(1, "message is empty");
    compact("none").failure(1, "No running plugin has the strategy `none`");
    assert_eq!(project.read(project.home.join("sessions/s.jsonl")), before);
    compact("good").success();
    project.turn(&server, &["-c"]).success();
    assert_eq!(
        ["<short>", "Ok."].map(|text| server.last_request().text().contains(text)),
        [true, false]
    );
    assert_eq!(
        project
            .run(&["sessions", "export", "s"])
            .stdout
            .matches("Ok.")
            .count(),
        2
    );
}
