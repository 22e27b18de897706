//! Fuzzes the matchers of command hooks, and what the hooks print.

use std::process::{ExitStatus, Output};

use super::{events::Event, matcher::Matcher, verdict::Verdict};

#[test]
fn a_matcher_that_takes_a_name_takes_it_among_others() {
    agent_fuzz::text(&["Edit|Write", "mcp__.*", "*", "^(Bash, Read)$"], |input| {
        if let Ok(matcher) = Matcher::parse(input) {
            assert!(!matcher.accepts(&["Edit"]) || matcher.accepts(&["Bash", "Edit"]));
        }
    });
}

#[test]
fn a_hook_allows_a_call_only_by_saying_so() {
    let samples = [
        r#"{"decision": "approve", "reason": "a", "continue": false, "stopReason": "b"}"#,
        r#"{"hookSpecificOutput": {"permissionDecision": "deny", "updatedInput": {"a": 1}}}"#,
    ];
    agent_fuzz::text(&samples, |input| {
        let output = Output {
            status: ExitStatus::default(),
            stdout: input.into(),
            stderr: Vec::new(),
        };
        let verdict = Verdict::read(Event::PreToolUse, &output, "a");
        assert!(!verdict.is_ok_and(|it| it.allow) || input.contains("approve"));
    });
}
