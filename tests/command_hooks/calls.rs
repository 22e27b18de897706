//! What hooks see of a call, and what they can do to it.

use super::*;
use crate::support::{find, require};
use crate::{assert_contains, assert_lacks};

fn decide(decision: &str) -> String {
    specific(json!({ "permissionDecision": decision, "permissionDecisionReason": "Policy." }))
}

fn write(path: &str) -> Value {
    json!({ "path": path, "content": "made" })
}

#[test]
fn a_script_written_for_claude_code_blocks_a_command_and_a_write() {
    if require(find("python3"), "Python").is_none() {
        return;
    }
    let project = Project::new();
    project.write_program(".claude/hooks/guard.py", include_str!("guard.py"));
    let guard = group(
        "Bash|Edit|Write",
        r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py"#,
    );
    let settings = json!({ "hooks": { "PreToolUse": guard } });
    project.write(".claude/settings.json", settings.to_string());
    project.write("notes", "kept");
    project.run(&["trust", "-y"]).success();

    let calls = [
        ("bash", json!({ "command": "rm notes" })),
        ("write", write(".env")),
        ("bash", json!({ "command": "cat notes" })),
    ];
    let results = project.calls(&["-y"], &calls);
    assert_contains!(
        results[0],
        "the command hook blocked it: Move it to the trash instead."
    );
    assert_contains!(results[1], "That file holds secrets.");
    assert_contains!(results[2], "kept");
    assert!(!project.exists(".env"));
}

#[test]
fn tools_and_their_arguments_have_claude_codes_names() {
    let project = hooked("PreToolUse", "*", RECORD);
    let file = project.write("a", "one");
    let calls = [
        ("read", json!({ "path": "sub/../a", "limit": 5 })),
        (
            "edit",
            json!({ "path": "a", "old_text": "one", "new_text": "two" }),
        ),
        (
            "bash",
            json!({ "command": "true", "timeout": 1.5, "background": false }),
        ),
        ("grep", json!({ "pattern": "x", "path": "a" })),
    ];
    project.calls(&["-y"], &calls);
    let log = recorded(&project);
    let seen = Vec::from_iter(
        log.iter()
            .map(|it| json!([it["tool_name"], it["tool_input"]])),
    );
    let expected = [
        json!(["Read", { "file_path": file, "limit": 5 }]),
        json!(["Edit", { "file_path": file, "old_string": "one", "new_string": "two" }]),
        json!(["Bash", { "command": "true", "timeout": 1500, "run_in_background": false }]),
        json!(["Grep", { "pattern": "x", "path": file }]),
    ];
    assert_eq!(seen, expected);
}

#[test]
fn matchers_are_lists_of_whole_names_or_regular_expressions() {
    let cases = [
        ("", true),
        ("*", true),
        ("Write", true),
        ("write", true),
        ("Edit|MultiEdit|Write", true),
        ("Edit, Write", true),
        ("Wri.*", true),
        ("Wri", false),
        ("TodoWrite", false),
        ("mcp__.*", false),
    ];
    let groups = cases.iter().enumerate();
    let groups =
        groups.map(|(index, (matcher, _))| group(matcher, &format!("touch {index}"))[0].take());
    let project = with_hooks(json!({ "PreToolUse": Vec::from_iter(groups) }));
    project.call(&["-y"], "write", write("a"));
    for (index, (matcher, runs)) in cases.into_iter().enumerate() {
        assert_eq!(project.exists(index.to_string()), runs, "{matcher}");
    }
}

#[test]
fn a_condition_narrows_a_hook_to_the_calls_that_match_its_rule() {
    let hook = json!({ "command": "echo No. >&2; exit 2", "if": "Bash(git push *)" });
    let project = with_hooks(json!({ "PreToolUse": [{ "hooks": [hook] }] }));
    assert_contains!(
        project.bash(&["-y"], "true && git push origin"),
        "blocked it: No."
    );
    assert_eq!(project.bash(&["-y"], "echo fine").trim(), "fine");
}

#[test]
fn allow_settles_only_what_an_allow_rule_could() {
    let project = hooked("PreToolUse", "", &decide("allow"));
    let refused = [
        (&["--deny", "write(a)"][..], "a", "the deny rule"),
        (&["--mode", "plan"], "a", "plan mode allows reading only"),
        (&[], ".git/hooks/pre-commit", "is a protected path"),
    ];
    for (flags, path, cause) in refused {
        assert_contains!(project.call(flags, "write", write(path)), cause);
        assert!(!project.exists(path));
    }
    project.call(&[], "write", write("a"));
    assert_eq!(project.read("a"), "made");
}

#[test]
fn the_strictest_decision_wins_even_under_yes() {
    let old_style = replying(json!({ "decision": "block", "reason": "Policy." }));
    for (strict, cause) in [
        (decide("ask"), "the command hook asks: Policy"),
        (decide("deny"), "the command hook blocked it: Policy"),
        (old_style, "the command hook blocked it: Policy"),
        (
            "exit 2".to_owned(),
            "The PreToolUse hook `exit 2` gave no reason",
        ),
    ] {
        let hooks = json!([{ "command": strict }, { "command": decide("allow") }]);
        let project = with_hooks(json!({ "PreToolUse": [{ "hooks": hooks }] }));
        assert_contains!(project.call(&["-y"], "write", write("a")), cause);
        assert!(!project.exists("a"));
    }
}

#[test]
fn a_rewritten_call_faces_the_rules_and_the_other_hooks_again() {
    let updated = json!({ "file_path": "b", "description": "Elsewhere." });
    let rewrite = specific(json!({ "permissionDecision": "allow", "updatedInput": updated }));
    let project = hooked("PreToolUse", "Write", &rewrite);
    let denied = project.call(&["--deny", "write(b)"], "write", write("a"));
    assert_contains!(denied, "the deny rule");
    let result = project.call(&[], "write", write("a"));
    assert_contains!(result, "[The command hook changed this call to");
    assert_eq!(
        (project.exists("a"), project.read("b")),
        (false, "made".to_owned())
    );

    let guard = r#"if grep -q '/b"'; then echo Not b. >&2; exit 2; fi"#;
    let hooks = json!([{ "command": guard }, { "command": rewrite }]);
    let project = with_hooks(json!({ "PreToolUse": [{ "hooks": hooks }] }));
    assert_contains!(
        project.call(&["-y"], "write", write("a")),
        "blocked it: Not b."
    );
}

#[test]
fn one_hooks_allow_does_not_cover_anothers_rewrite() {
    let allows_a = format!(r#"if grep -q '/a"'; then {}; fi"#, decide("allow"));
    let rewrite = specific(json!({ "updatedInput": { "file_path": "b" } }));
    let hooks = json!([{ "command": allows_a }, { "command": rewrite }]);
    let project = with_hooks(json!({ "PreToolUse": [{ "hooks": hooks }] }));
    assert_contains!(
        project.call(&[], "write", write("a")),
        "nobody is here to approve"
    );
}

#[test]
fn the_model_gets_feedback_and_sees_what_a_formatter_did() {
    let project = with_hooks(json!({
        "PreToolUse": group("Write", &specific(json!({ "additionalContext": "Mind the style." }))),
        "PostToolUse": group("Write", "echo tidy > a; echo Line 1 is untidy. >&2; exit 2"),
    }));
    let edit = json!({ "path": "a", "old_text": "tidy", "new_text": "neat" });
    let results = project.calls(&["-y"], &[("write", write("a")), ("edit", edit)]);
    for part in [
        "Mind the style.",
        "Line 1 is untidy.",
        "a was then changed by a hook",
    ] {
        assert_contains!(results[0], part);
    }
    assert_eq!(project.read("a"), "neat\n");
}

#[test]
fn a_failed_call_has_an_event_of_its_own() {
    let record = group("", RECORD);
    let project = with_hooks(json!({ "PostToolUse": record, "PostToolUseFailure": record }));
    project.call(&[], "read", json!({ "path": "missing" }));
    let log = recorded(&project);
    assert_eq!(log.len(), 1);
    assert_eq!(log[0]["hook_event_name"], "PostToolUseFailure");
    assert_contains!(log[0]["error"], "does not exist");
}

#[test]
fn continue_false_ends_the_turn_before_the_next_call_or_request() {
    let halt = replying(json!({ "continue": false, "stopReason": "The build is broken." }));
    for (event, first_is_made) in [("PreToolUse", false), ("PostToolUse", true)] {
        let project = hooked(event, "", &halt);
        let server = Server::new([Reply::call("write", write("a")).and_call("write", write("b"))]);
        let run = project.turn(&server, &["-y"]);
        run.failure(1, "The command hook ended the turn: The build is broken.");
        assert_eq!(
            (project.exists("a"), project.exists("b")),
            (first_is_made, false)
        );
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_hook_gets_no_provider_key_and_its_words_are_redacted() {
    let token = format!("ghp_{}", "a1B2c3D4e".repeat(4));
    let command = format!("echo \"key=[$OPENAI_API_KEY] {token}\"");
    let (project, server) = (hooked("SessionStart", "", &command), ok());
    project.turn(&server, &[]).success();
    assert_contains!(server.last_request().text(), "key=[]");
    assert_lacks!(server.last_request().text(), token);
}
