//! What each kind of rewind does to the conversation and to the files.

use serde_json::json;

use super::{exported, rewind, slash, turn};
use crate::{assert_contains, assert_lacks, support::Project};

/// The second turn changes nothing.
fn three_turns() -> Project {
    let project = Project::new();
    project.write("f", "zero\n");
    turn(&project, "Alpha", "echo one > f");
    turn(&project, "Beta", "");
    turn(&project, "Gamma", "echo three > f; echo new > g");
    project
}

#[test]
fn a_rewind_takes_back_both_and_the_session_goes_on_from_there() {
    let project = three_turns();
    assert_eq!(
        rewind(&project, &["2"]).success().stdout,
        "Took the conversation and the files back to before turn 2, \"Beta\":\n  \
         restored      f\n  deleted       g\nTo undo this: agent sessions rewind work undo\n"
    );
    assert_eq!(project.read("f"), "one\n");
    assert!(!project.exists("g"));

    let sent = turn(&project, "Delta", "").1.last_request().text();
    assert_contains!(sent, "Answered: Alpha");
    assert_lacks!(sent, "Beta");
    assert_eq!(rewind(&project, &[]).stdout, "1  Alpha\n2  Delta\n");
}

#[test]
fn every_rewind_can_be_undone_even_after_more_work() {
    let project = three_turns();
    let whole = exported(&project);
    slash(&project, "/undo").success();
    rewind(&project, &["1"]).success();
    assert_eq!(project.read("f"), "zero\n");
    assert_lacks!(exported(&project), "Alpha");
    turn(&project, "Delta", "echo four > f");

    slash(&project, "/rewind Undo 2").success();
    assert_eq!(
        (project.read("f"), exported(&project)),
        ("three\n".into(), whole)
    );
    rewind(&project, &["undo"]).success();
    assert_eq!(project.read("f"), "four\n");
    assert_contains!(exported(&project), "Answered: Delta");
}

#[test]
fn the_files_can_follow_after_the_conversation_alone_went_back() {
    let project = three_turns();
    slash(&project, "/rename Kept").success();
    slash(&project, "/undo conversation").success();
    assert_eq!(project.read("f"), "three\n");
    assert_lacks!(exported(&project), "Gamma");
    assert_contains!(slash(&project, "/status").stdout, "Kept");

    slash(&project, "/undo").success();
    assert_eq!(project.read("f"), "one\n");
}

#[test]
fn the_model_is_told_when_only_the_files_went_back() {
    let project = three_turns();
    slash(&project, "/rewind 3 files").success();
    let sent = turn(&project, "Delta", "").1.last_request().text();
    assert_contains!(sent, "Answered: Gamma");
    assert_contains!(sent, "The user took the files back to before turn 3");
}

#[test]
fn a_rewind_reaches_past_a_compaction() {
    let project = three_turns();
    let file = project.home.join("sessions/work.jsonl");
    let summary = json!({ "role": "user", "content": [{ "type": "text", "text": "Summed up." }] });
    let entry = json!({ "id": 100, "parent": 99, "type": "compaction", "messages": [summary] });
    project.write(&file, format!("{}{entry}\n", project.read(&file)));
    let sent = turn(&project, "Go on.", "").1.last_request().text();
    assert_lacks!(sent, "Answered: Beta");

    rewind(&project, &["3"]).success();
    let sent = turn(&project, "Delta", "").1.last_request().text();
    assert_contains!(sent, "Answered: Beta");
    assert_lacks!(sent, "Gamma");
}

#[test]
fn a_dry_run_shows_the_changes_and_makes_none() {
    let project = three_turns();
    let shown = rewind(&project, &["1", "--dry-run"]).success().stdout;
    assert_contains!(shown, "  restore     f\n  delete      g");
    assert_eq!(project.read("f"), "three\n");
    assert_contains!(exported(&project), "Gamma");
}

#[test]
fn diff_shows_what_changed_in_the_session_or_since_a_turn() {
    let project = three_turns();
    let whole = slash(&project, "/diff").success().stdout;
    assert_contains!(whole, "changed  f\n  created  g");
    assert_contains!(whole, "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-zero\n+three\n");
    assert_contains!(slash(&project, "/diff 3").stdout, "-one\n+three\n");
    rewind(&project, &["1"]).success();
    assert_eq!(slash(&project, "/diff").stdout, "No file has changed.\n");
}

#[test]
fn it_restores_the_sessions_workspace_from_any_folder() {
    let mut project = three_turns();
    let file = project.root.join("f");
    project.root = project.user.clone();
    assert_contains!(rewind(&project, &["1"]).success().stdout, "/work back to");
    assert_eq!(project.read(file), "zero\n");
}

#[test]
fn a_turn_that_does_not_exist_is_refused() {
    let project = three_turns();
    for (typed, message) in [
        ("0", "There is no turn 0. Give one from 1 to 3."),
        ("4", "There is no turn 4."),
        ("last", "`last` is not a turn."),
        ("undo", "This session has no rewind to take back."),
    ] {
        rewind(&project, &[typed]).failure(2, message);
    }
    let run = project.run(&["sessions", "rewind", "other", "1"]);
    run.failure(1, "there is no session `other`");
    assert_eq!(project.read("f"), "three\n");
}
