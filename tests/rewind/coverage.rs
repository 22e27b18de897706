//! Whose changes a snapshot covers, and which files.

use serde_json::json;

use super::{SESSION, rewind, snapshots, tree, turn};
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

#[test]
fn only_a_turns_first_change_takes_a_snapshot() {
    let project = Project::new();
    project.write("f", "text");
    project.call(&SESSION, "read", json!({ "path": "f" }));
    project.bash(&["-s", "work", "--mode", "plan"], "touch refused");
    assert!(!project.home.join("checkpoints").exists());

    let touch = |name| ("bash", json!({ "command": format!("touch {name}") }));
    project.calls(&SESSION, &[touch("a"), touch("b"), touch("c")]);
    assert_eq!(snapshots(&project), 1);
}

#[test]
fn ignored_files_are_neither_saved_nor_touched() {
    let project = Project::new();
    project.write(".gitignore", "\u{feff}*.log\r\n!kept.log\r\n/target/\r\n");
    project.write("deep/.ignore", "/here");
    project.write(".git/info/exclude", "excluded");
    project.write(project.user.join(".config/git/ignore"), "global");
    let ignored = ["a.log", "target/out", "deep/here", "excluded", "global"];
    let saved = ["kept.log", "deep/target/out", "here"];
    let all = [&ignored[..], &saved].concat();
    for path in &all {
        project.write(path, "old");
    }
    turn(
        &project,
        "Go.",
        &format!("printf new | tee {}", all.join(" ")),
    );

    assert_contains!(
        rewind(&project, &["1"]).success().stdout,
        "Not covered, being ignored, too large or unreadable: a.log, deep/here, excluded, global\n"
    );
    assert_eq!(ignored.map(|path| project.read(path)), ["new"; 5]);
    assert_eq!(saved.map(|path| project.read(path)), ["old"; 3]);
}

#[test]
fn the_ignored_folders_are_named_since_a_change_in_them_goes_unseen() {
    let project = Project::new();
    project.write(".gitignore", "data/\n");
    project.write("data/f", "old");
    project.git(&["init", "-q", "nested"]);
    turn(&project, "Go.", "echo new > data/f");
    assert_contains!(
        rewind(&project, &["1"]).success().stdout,
        "\nNot looked into, being ignored or unreadable: data\n"
    );
}

#[test]
fn a_long_preview_still_shows_a_file_of_the_users_own() {
    let project = Project::new();
    turn(&project, "Go.", "touch $(seq 60)");
    project.write("notes", "mine");
    let shown = rewind(&project, &["1", "--dry-run"]).success().stdout;
    assert!(shown.starts_with("Any edits of your own"), "{shown}");
    assert_contains!(shown, "delete      notes");
}

#[test]
fn a_change_to_an_ignore_file_loses_nothing() {
    let project = Project::new();
    project.write(".gitignore", ".env\nvendor/\n");
    project.write(".env", "secret");
    project.write("vendor/lib", "fetched");
    project.write("src/main", "old");
    let before = tree(&project.root);
    turn(
        &project,
        "Go.",
        "echo src > .gitignore; echo new > src/main",
    );
    let after = tree(&project.root);

    rewind(&project, &["1"]).success();
    assert_eq!(tree(&project.root), before);
    rewind(&project, &["undo"]).success();
    assert_eq!(tree(&project.root), after);
}

#[test]
fn a_nested_repositorys_files_are_restored_and_its_history_stays() {
    let project = Project::new();
    project.git(&["init", "-q", "nested"]);
    project.write("nested/f", "old");
    let command = "echo new > nested/f; git init -q cloned; touch cloned/f";
    turn(&project, "Go.", command);
    assert_contains!(rewind(&project, &["1"]).success().stdout, "cloned/.git");
    assert_eq!(project.read("nested/f"), "old");
    assert!(project.exists("cloned/.git/HEAD") && !project.exists("cloned/f"));
}

#[test]
fn a_restore_does_not_follow_a_link_that_took_a_folders_place() {
    let project = Project::new();
    project.write("folder/f", "inside");
    let outside = project.write("../outside/f", "outside");
    turn(&project, "Go.", "rm -r folder; ln -s ../outside folder");
    rewind(&project, &["1"]).success();
    assert_eq!(project.read("folder/f"), "inside");
    assert_eq!(project.read(outside), "outside");
}

#[test]
fn what_a_plugins_hook_writes_for_a_prompt_goes_back_with_that_turn() {
    let project = Project::new();
    let fields = json!({ "capabilities": { "write": ["last"], "hooks": ["user_prompt"] } });
    let script = r#"
        import { workspace } from "agent";
        export const hooks = { async user_prompt({ text }) { await workspace.write("last", text) } }
    "#;
    project.script_at(project.home.join("plugins/stamp"), fields, script);
    project.trust_plugin("stamp");
    turn(&project, "Alpha", "");
    turn(&project, "Beta", "");
    assert_eq!(project.read("last"), "Beta");

    rewind(&project, &["2"]).success();
    assert_eq!(project.read("last"), "Alpha");
    rewind(&project, &["1"]).success();
    assert!(!project.exists("last"));
}

#[test]
fn a_subagents_changes_go_back_with_its_parents_turn() {
    let project = Project::new();
    let server = Server::new([
        Reply::call("subagent", json!({ "task": "Make a file." })),
        Reply::call("write", json!({ "path": "f", "content": "made" })),
        Reply::text("Made it."),
        Reply::text("Done."),
    ]);
    project.turn(&server, &SESSION).success();
    assert_eq!(project.read("f"), "made");
    rewind(&project, &["1"]).success();
    assert!(!project.exists("f"));
}

#[test]
fn no_tool_can_read_the_snapshots() {
    let project = Project::new();
    turn(&project, "Go.", "touch f");
    let path = super::store(&project).join("HEAD");
    assert_contains!(
        project.call(&SESSION, "read", json!({ "path": path })),
        "Refused"
    );
}
