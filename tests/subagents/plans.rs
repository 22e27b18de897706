//! Plan mode ends with a plan that the user can approve.

use super::*;
use crate::{assert_contains, assert_lacks};

const PLAN: &str = "1. Make the file.\n2. Check it.";
const PLANNING: &[&str] = &["--mode", "plan"];
/// The dialog shows this once keys can answer it.
const READY: &str = "Esc declines";

#[test]
fn approving_a_plan_switches_the_mode_and_goes_on() {
    let project = Project::new();
    let server = Server::new([Reply::text(PLAN), write("made"), Reply::text("Made.")]);
    let mut terminal = open(&project, &server, PLANNING);
    let screen = terminal.wait_for(READY);
    assert_contains!(screen, "The plan is ready");
    assert_contains!(screen, "Make the file.");
    terminal.send("\x1b[B\r");
    terminal.wait_for_all(&["Made.", "edit mode"]);
    assert_eq!(project.read("made"), "made");
    let request = server.last_request().text();
    assert_contains!(request, "I approve the plan.");
    assert_contains!(request, "Plan mode has ended.");
}

#[test]
fn a_plan_can_be_sent_back_or_left_and_nothing_changes() {
    let project = Project::new();
    let replies = [PLAN, "The new plan is shorter.", "It is in the root."];
    let server = Server::new(replies.map(Reply::text));
    let mut terminal = open(&project, &server, PLANNING);
    terminal.wait_for(READY);
    terminal.send("Skip the check\r");
    terminal.wait_until("the new plan is put", |screen| {
        screen.contains("is shorter.") && screen.contains(READY)
    });
    assert_contains!(server.last_request().text(), "Skip the check");

    terminal.send("\x1b");
    terminal.wait_until("it closes", |screen| !screen.contains("The plan is ready"));
    terminal.send("Where?\r");
    terminal.wait_for("It is in the root.");
    terminal.send("/status\r");
    let screen = terminal.wait_for("plan: nothing may change");
    assert_lacks!(screen, "The plan is ready");
}

#[test]
fn steps_make_a_plan_without_numbers_or_english() {
    for plan in ["Je propose :\n- Lire\n- Écrire", "1、读取\n2、写入"] {
        let (project, server) = (Project::new(), Server::new([Reply::text(plan)]));
        let terminal = open(&project, &server, PLANNING);
        terminal.wait_for_all(&[READY, "The plan is ready"]);
    }
}

#[test]
fn with_nobody_there_the_plan_is_the_answer_even_under_yes() {
    let server = Server::new([Reply::text(PLAN)]);
    let run = Project::new().turn(&server, &["--mode", "plan", "-y"]);
    assert_eq!(run.success().stdout.trim(), PLAN);
    assert_eq!(server.requests().len(), 1);
}
