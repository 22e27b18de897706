//! Hooks that fail, hang, linger or are written wrongly.

use super::*;
use crate::{
    assert_contains,
    support::{eventually, is_running},
};

#[test]
fn a_hook_that_fails_is_reported_and_blocks_nothing() {
    for (command, cause) in [
        (
            "echo Oops >&2; exit 1",
            "(exit status: 1), and only status 2 blocks. Oops.",
        ),
        ("./missing.sh", "No such file"),
        ("./saved.sh", "CRLF line endings"),
        ("echo '{\"decision\": block}'", "its reply cannot be read"),
        ("echo '{\"decision\": \"nope\"}'", "unknown variant `nope`"),
        (
            "head -c 17000000 /dev/zero",
            "it printed 16 MB, which is the limit",
        ),
    ] {
        let project = hooked("PreToolUse", "", command);
        project.write_program("saved.sh", "#!/bin/sh\r\nexit 2\r\n");
        let run = project.turn(&runs("touch made"), &["-y"]).success();
        assert_contains!(
            run.stderr,
            format!("The PreToolUse hook `{command}` was passed over")
        );
        assert_contains!(run.stderr, cause);
        assert!(project.exists("made"));
    }
}

#[test]
fn a_hook_is_stopped_at_its_timeout() {
    let hook = json!({ "command": "sleep 600", "timeout": 0.2 });
    let project = with_hooks(json!({ "Stop": [{ "hooks": [hook] }] }));
    let run = project.turn(&ok(), &[]).success();
    assert_contains!(
        run.stderr,
        "it was stopped after 0.2 s. Give it a longer `timeout`."
    );
}

#[test]
fn an_interruption_ends_a_hook_and_all_that_it_started() {
    let command = r#"sleep 600 & echo $! >> "$HOME/log"; wait"#;
    let (project, server) = (hooked("UserPromptSubmit", "", command), ok());
    let mut terminal = open(&project, &server, &["Go."]);
    eventually("the hook runs", || !recorded(&project).is_empty());
    terminal.send("\x1b");
    let pid = recorded(&project)[0].to_string();
    eventually("its child ends", || !is_running(&pid));
    assert!(server.requests().is_empty());
}

#[test]
fn background_work_delays_nothing_and_lasts_until_the_agent_ends() {
    let left = json!({ "command": "sleep 600 & echo $! > left" });
    let detached = json!({ "command": "echo $$ > detached; exec sleep 600", "async": true });
    let project = with_hooks(json!({ "SessionStart": [{ "hooks": [left, detached] }] }));
    let check = "until [ -s detached ]; do sleep 0.01; done; \
         kill -0 $(cat left detached) && echo up";
    assert_eq!(project.bash(&["-y"], check).trim(), "up");
    for file in ["left", "detached"] {
        eventually("it ends", || !is_running(&project.read(file)));
    }
}

#[test]
fn hooks_of_one_event_run_side_by_side() {
    let meet = |own, other| {
        let command = format!("touch {own}; until [ -e {other} ]; do sleep 0.01; done");
        json!({ "command": command })
    };
    let hooks = [meet("a", "b"), meet("b", "a")];
    let project = with_hooks(json!({ "SessionStart": [{ "hooks": hooks }] }));
    assert_eq!(project.turn(&ok(), &[]).success().stderr, "");
    assert!(project.exists("a") && project.exists("b"));
}

#[test]
fn a_hook_that_cannot_run_is_named_and_hides_no_other() {
    let handlers = json!([
        { "type": "prompt", "prompt": "Is it done?" },
        { "type": "command" },
        { "command": "true", "timeout": -1 },
        { "command": "touch", "args": ["${CLAUDE_PROJECT_DIR}/a b"], "statusMessage": "Hm" },
    ]);
    let project = with_hooks(json!({
        "PreTool": group("", "true"),
        "PreToolUse": group("Bash(", "true"),
        "stop": [{ "hooks": handlers }],
    }));
    let run = project.turn(&ok(), &[]).success();
    for cause in [
        "Skipped a PreTool hook in the settings: the events are SessionStart, UserPromptSubmit,",
        "its matcher `Bash(` is not a regular expression (unclosed group)",
        "its type is `prompt`, and only `command` is supported",
        "it has no `command`",
        "its `timeout` must be a number of seconds above 0",
    ] {
        assert_contains!(run.stderr, cause);
    }
    assert!(project.exists("a b"));
}

#[test]
fn a_hook_outside_a_group_is_an_error_with_its_place() {
    let project = with_hooks(json!({ "Stop": [{ "type": "command", "command": "true" }] }));
    let run = project.turn(&ok(), &[]).failure(2, "missing field `hooks`");
    assert_contains!(run.stderr, "settings.json");
}
