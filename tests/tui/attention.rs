//! Notifications, for a user who is looking elsewhere.

use serde_json::json;

use super::*;
use crate::{assert_lacks, support::Reply};

const FOCUS: &str = "\x1b[I";
const BLUR: &str = "\x1b[O";
const NOTICE: &str = "\x1b]9;";

/// Runs a turn that needs an approval, after `report` of the focus.
fn turn(project: &Project, variables: &[(&str, &str)], report: &str) -> Terminal {
    let server = Server::scripted(|request| match request.tool_results()[..] {
        [] => Reply::bash("touch made"),
        _ => Reply::text("All \x1b]0;x\x07good.\nMore."),
    });
    let mut command = project.command_for(&server, &[]);
    let mut terminal = Terminal::start(command.envs(variables.iter().copied()));
    terminal.wait_for("openai:test");
    terminal.send(&format!("{report}Go.\r"));
    asked(&terminal);
    terminal.send("y");
    settled(&terminal, "More.");
    terminal
}

#[test]
fn a_question_and_the_end_of_a_turn_call_a_user_who_is_away() {
    let terminal = turn(&Project::new(), &[], BLUR);
    terminal.wait_for_output("\x1b]9;agent: Allow bash? touch made\x07\x07");
    terminal.wait_for_output("\x1b]9;agent: Done. All good.\x07\x07");
}

#[test]
fn tmux_is_asked_to_pass_the_notice_on() {
    let terminal = turn(&Project::new(), &[("TMUX", "none,1,0")], BLUR);
    terminal.wait_for_output("\x1bPtmux;\x1b\x1b]9;agent: Done. All good.\x07\x1b\\\x07");
}

#[test]
fn a_user_who_is_there_is_left_alone() {
    for report in ["", &format!("{BLUR}{FOCUS}")] {
        assert_lacks!(turn(&Project::new(), &[], report).output(), NOTICE);
    }
}

#[test]
fn the_settings_choose_the_occasions() {
    let project = Project::new();
    project.settings(&json!({"notify": ["turn_end"]}));
    let terminal = turn(&project, &[], BLUR);
    terminal.wait_for_output("agent: Done.");
    assert_eq!(terminal.output().matches(NOTICE).count(), 1);
}
