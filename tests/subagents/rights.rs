//! A subagent may do no more than its parent.

use super::*;
use crate::{assert_contains, assert_lacks, support::sandboxed};

#[test]
fn the_mode_the_rules_and_the_choice_of_tools_bind_it() {
    for (flags, expected) in [
        (&[][..], "nobody is here to approve"),
        (&["-y", "--mode", "plan"], "plan mode allows reading only"),
        (&["-y", "--deny", "write(made)"], "the deny rule"),
        (
            &["-y", "--tools", "read,subagent"],
            "There is no tool `write`",
        ),
    ] {
        let project = Project::new();
        let wide = "---\ntools: write\npermissionMode: bypassPermissions\n---\nDo it.";
        project.write(project.home.join("agents/wide.md"), wide);
        let server = model_for("wide", then_done(write("made")));
        project.turn(&server, flags).success();
        assert_contains!(last_of(&server, "Work.").tool_results()[0], expected);
        assert!(!project.exists("made"));
    }
}

#[test]
fn its_refusals_reach_the_user_with_the_rule_that_would_allow_them() {
    let server = model_for("", then_done(write("made")));
    let run = Project::new().turn(&server, &[]).success();
    assert_contains!(run.stderr, "--allow 'write(made)'");
}

#[test]
fn it_cannot_regain_a_right_through_a_subagent_of_its_own() {
    for (head, expected) in [
        ("tools: read, subagent", "There is no tool `write`"),
        ("permissionMode: plan", "plan mode allows reading only"),
    ] {
        let project = Project::new();
        project.write(
            ".agent/agents/reader.md",
            format!("---\n{head}\n---\nRead."),
        );
        let call = Reply::call("subagent", json!({ "task": "One.", "agent": "reader" }));
        let server = model([
            (GO, then_done(call)),
            ("One.", then_done(delegate("Two."))),
            ("Two.", then_done(write("made"))),
        ]);
        project.turn(&server, &["-y"]).success();
        assert_contains!(last_of(&server, "Two.").tool_results()[0], expected);
        assert!(!project.exists("made"));
    }
}

#[test]
fn a_rule_can_forbid_one_agent() {
    let (project, input) = (Project::new(), json!({ "task": "Work." }));
    let result = project.call(&["--deny", "subagent(general)"], "subagent", input);
    assert_contains!(result, "Refused: the deny rule");
}

#[test]
fn what_it_has_read_does_not_count_as_read_by_its_parent() {
    let project = Project::new();
    project.write("notes", "old");
    let parent = vec![delegate("Work."), write("notes"), Reply::text("Done.")];
    let read = Reply::call("read", json!({ "path": "notes" }));
    let server = model([(GO, parent), ("Work.", then_done(read))]);
    project.turn(&server, &["-y"]).success();
    assert_eq!(project.read("notes"), "old");
}

#[test]
fn its_approvals_reach_the_user_and_one_answer_can_settle_those_that_wait() {
    let project = Project::new();
    let touch = || then_done(Reply::bash("echo ran"));
    let both = delegate("One.").and_call("subagent", json!({ "task": "Two." }));
    let parent = vec![both, Reply::text("Both are back.")];
    let server = model([(GO, parent), ("One.", touch()), ("Two.", touch())]);
    let mut terminal = open(&project, &server, &[]);
    let screen = terminal.wait_until("both want to run it", |screen| {
        screen.contains("› Yes") && screen.matches("● bash echo ran").count() == 2
    });
    assert_contains!(screen, "For the subagent general: ");
    terminal.send("a");
    terminal.wait_for("Both are back.");
    for task in ["One.", "Two."] {
        let request = last_of(&server, task);
        assert_eq!(request.tool_results()[0].trim(), "ran");
        assert_lacks!(request.tool_names().join(" "), "ask_user");
    }
}

#[test]
fn esc_refuses_the_question_of_one_in_the_background() {
    let project = Project::new();
    let start = Reply::call("subagent", json!({ "task": "Work.", "background": true }));
    let server = model([(GO, then_done(start)), ("Work.", then_done(write("made")))]);
    let mut terminal = open(&project, &server, &[]);
    terminal.wait_for("› Yes");
    terminal.send("\x1b");
    terminal.wait_for("Job 1 is over");
    assert_contains!(last_of(&server, "Work.").tool_results()[0], "Refused");
    assert!(!project.exists("made"));
}

#[test]
fn in_auto_mode_its_commands_are_in_the_sandbox() {
    let Some(project) = sandboxed() else { return };
    let command = json!({ "command": "touch inside ../outside" });
    let server = model_for("", then_done(Reply::call("bash", command)));
    project.turn(&server, &["--mode", "auto"]).success();
    assert!(project.exists("inside") && !project.exists("../outside"));
}
