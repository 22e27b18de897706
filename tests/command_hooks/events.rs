//! When each event comes, with what, and what a reply to it does.

use super::*;
use crate::{assert_contains, assert_lacks, support::eventually};

fn recording(events: &str) -> Project {
    let hooks = events.split(' ').map(|event| (event, group("", RECORD)));
    with_hooks(Value::from_iter(hooks))
}

/// The values that the log has under any of these keys.
fn values(project: &Project, keys: &[&str]) -> Vec<Value> {
    let log = recorded(project);
    let found = log
        .iter()
        .flat_map(|it| keys.iter().filter_map(|key| it.get(key)));
    found.cloned().collect()
}

#[test]
fn a_turns_events_come_in_order_with_their_fields() {
    let project = recording("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd");
    let run = project.turn(&runs("printf hi"), &["--allow", "bash", "--session", "one"]);
    run.success();
    let log = recorded(&project);
    let (id, input) = (&log[2]["tool_use_id"], json!({ "command": "printf hi" }));
    assert!(id.is_string());
    let response = json!({ "stdout": "hi", "stderr": "", "interrupted": false });
    let call = json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": id });
    let mut result = call.clone();
    result["tool_response"] = response;
    let expected = [
        ("SessionStart", json!({ "source": "startup" })),
        ("UserPromptSubmit", json!({ "prompt": "Go." })),
        ("PreToolUse", call),
        ("PostToolUse", result),
        (
            "Stop",
            json!({ "stop_hook_active": false, "last_assistant_message": "Done." }),
        ),
        ("SessionEnd", json!({ "reason": "other" })),
    ];
    let transcript = log[0]["transcript_path"].as_str().unwrap();
    assert_contains!(project.read(transcript), "printf hi");
    let expected = expected.map(|(event, mut fields)| {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!("one");
        fields["transcript_path"] = json!(transcript);
        fields["cwd"] = json!(project.root);
        fields["permission_mode"] = json!("default");
        fields
    });
    assert_eq!(log, expected);
}

#[test]
fn what_opening_hooks_print_reaches_the_model_and_a_message_only_the_user() {
    let reply = json!({
        "systemMessage": "For the user.",
        "hookSpecificOutput": { "additionalContext": "It is Friday." },
    });
    let project = with_hooks(json!({
        "SessionStart": group("startup", "echo The branch is main."),
        "UserPromptSubmit": group("ignored", &replying(reply)),
    }));
    let server = ok();
    let run = project.turn(&server, &[]).success();
    assert_contains!(run.stderr, "The UserPromptSubmit hook says: For the user.");
    let sent = server.last_request().text();
    assert_contains!(sent, "The branch is main.");
    assert_contains!(sent, "It is Friday.");
    assert_lacks!(sent, "For the user.");
}

#[test]
fn a_blocked_prompt_is_never_sent() {
    let (project, server) = (
        hooked("UserPromptSubmit", "", "echo Not today. >&2; exit 2"),
        ok(),
    );
    let run = project.turn(&server, &[]);
    run.failure(1, "The command hook blocked the prompt: Not today.");
    assert!(server.requests().is_empty());
}

const ONCE_MORE: &str =
    r#"if grep -q '"stop_hook_active":false'; then echo Run the tests. >&2; exit 2; fi"#;

#[test]
fn a_stop_hook_makes_the_turn_go_on_but_not_for_ever() {
    for (command, requests) in [(ONCE_MORE, 2), ("echo Run the tests. >&2; exit 2", 11)] {
        let (project, server) = (hooked("Stop", "", command), ok());
        project.turn(&server, &[]).success();
        assert_eq!(server.requests().len(), requests);
        assert_contains!(server.last_request().text(), "Run the tests.");
    }
}

#[test]
fn a_subagent_has_its_own_start_and_stop_and_its_calls_name_it() {
    let briefing = specific(json!({ "additionalContext": "Be brief." }));
    let project = with_hooks(json!({
        "SubagentStart": group("general-purpose", &briefing),
        "SubagentStop": group("", ONCE_MORE),
        "PreToolUse": group("Task|Glob", RECORD),
    }));
    let server = Server::new([
        Reply::call("subagent", json!({ "task": "Work." })),
        Reply::call("glob", json!({ "pattern": "*" })),
        Reply::text("Half."),
        Reply::text("Whole."),
        Reply::text("Done."),
    ]);
    project.turn(&server, &[]).success();
    let requests = server.requests();
    assert_contains!(requests[1].text(), "Be brief.");
    assert_contains!(requests[3].text(), "Run the tests.");
    assert_contains!(requests[4].tool_results()[0], "Whole.");
    let seen = values(&project, &["tool_name", "agent_type"]);
    assert_eq!(seen, ["Task", "Glob", "general-purpose"]);
    assert_eq!(
        recorded(&project)[0]["tool_input"],
        json!({ "prompt": "Work." })
    );
}

#[test]
fn sessions_say_why_they_start_compact_and_end() {
    let (project, server) = (recording("SessionStart PreCompact Stop SessionEnd"), ok());
    project.turn(&server, &["--session", "one"]).success();
    let mut terminal = open(&project, &server, &["--session", "one"]);
    for (line, events) in [("/compact the plan\r", 6), ("/new\r", 8), ("/exit\r", 9)] {
        terminal.send(line);
        eventually(line, || recorded(&project).len() == events);
    }
    assert_eq!(terminal.exit_code(), 0);
    let seen = values(
        &project,
        &["source", "trigger", "custom_instructions", "reason"],
    );
    let expected = "startup,other,resume,manual,the plan,compact,clear,clear,prompt_input_exit";
    assert_eq!(seen, Vec::from_iter(expected.split(',')));
}

#[test]
fn an_approval_is_announced_and_does_not_wait_for_the_hook() {
    let project = hooked(
        "Notification",
        "permission_prompt",
        &format!("{RECORD}; sleep 600"),
    );
    let server = runs("touch made");
    let mut terminal = open(&project, &server, &["Go."]);
    terminal.wait_for("› Yes");
    eventually("the hook runs", || !recorded(&project).is_empty());
    terminal.send("y");
    terminal.wait_for("Done.");
    let seen = values(&project, &["notification_type", "message"]);
    assert_eq!(
        seen,
        [
            "permission_prompt",
            "agent needs your permission to use Bash"
        ]
    );
}
