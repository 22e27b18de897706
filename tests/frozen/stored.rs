//! Each stored format, as release 0.1 wrote it. The gateway's test is among Telegram's.

use std::fs;

use serde_json::json;

use super::restore;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal},
};

fn user(replies: impl IntoIterator<Item = Reply>) -> (Project, Server) {
    let (project, server) = (Project::new(), Server::new(replies));
    restore(&project, &server);
    (project, server)
}

#[test]
fn settings_trust_and_a_saved_key_apply_with_no_warning() {
    let (project, server) = user([Reply::text("Done.")]);
    let run = project.run(&["-p", "/team-review"]).success();
    assert_eq!((&*run.stdout, &*run.stderr), ("Done.\n", ""));
    let request = server.last_request();
    assert_eq!(
        request.headers["authorization"],
        "Bearer saved-provider-key"
    );
    assert_eq!(request.headers["x-team"], "frozen");
    assert_contains!(request.system(), "The project is trusted.");
    assert_contains!(request.system(), "Answer briefly.");
    assert_contains!(request.text(), "Review the change.");
}

#[test]
fn an_installed_plugin_keeps_its_approval_its_data_and_its_secret() {
    let calls = Reply::call("kept", json!({})).and_call("page", json!({}));
    let (project, server) = user([calls, Reply::text("Done.")]);
    server.route("/page", |request| {
        Reply::raw((request.headers["x-key"] == "saved-plugin-secret").to_string())
    });
    project.run(&["-s", "edit", "-y", "-p", "Go."]).success();
    let results = server.last_request().tool_results();
    let kept = "for the user, for the project, for the session";
    assert_eq!(results[results.len() - 2..], [kept, "true"]);
}

#[test]
fn sessions_are_listed_and_resume_as_they_were_left() {
    let (project, server) = user([Reply::text("One."), Reply::text("Two.")]);
    assert_contains!(project.run(&["sessions", "list"]).stdout, "The notes");

    let run = project.run(&["-s", "edit", "-p", "Go."]).success();
    assert_eq!(run.stderr, "");
    let sent = server.last_request().text();
    for part in [
        "Change the notes.",
        "iVBORw0KGgo",
        "Edited notes.txt",
        "Changed it.",
    ] {
        assert_contains!(sent, part);
    }
    assert_lacks!(sent, "Taken back.");

    project.run(&["-s", "compacted", "-p", "Go."]).success();
    assert_contains!(server.last_request().text(), "All is forgotten.");
    assert_lacks!(server.last_request().text(), "Long ago.");
}

#[test]
fn a_snapshot_restores_the_files() {
    let (project, _server) = user([]);
    assert_eq!(project.read("notes.txt"), "tea\n");
    project.run(&["sessions", "rewind", "edit", "1"]).success();
    assert_eq!(project.read("notes.txt"), "milk\n");
}

#[test]
fn a_lock_and_a_marketplace_give_the_same_plugins() {
    let (project, _server) = user([]);
    let lock = project.read(".agent/plugins.lock");
    fs::remove_dir_all(project.root.join(".agent/plugins")).unwrap();
    project.run(&["plugin", "sync", "-y"]).success();
    assert!(project.exists(".agent/plugins/team/commands/team-review.md"));
    assert_eq!(project.read(".agent/plugins.lock"), lock);
    project.run(&["marketplace", "update"]).success();
    let found = project.run(&["plugin", "search", "team"]).success();
    assert_contains!(found.stdout, "A command for the team.");
}

#[test]
fn a_sign_in_is_still_known() {
    let (project, _server) = user([]);
    let tokens = || project.read(project.home.join("keys/mcp.json"));
    assert_contains!(tokens(), "access_token");
    project.run(&["mcp", "logout", "notes"]).success();
    assert_lacks!(tokens(), "access_token");
}

#[test]
fn scripted_replies_play() {
    let (project, _server) = user([]);
    project.write("notes.txt", "milk\n");
    let run = project.run(&["-y", "-m", "script:../replies.json", "-p", "Go."]);
    assert_eq!(run.success().stdout, "Changed it.\n");
    assert_eq!(project.read("notes.txt"), "tea\n");
}

#[test]
fn an_earlier_prompt_comes_back() {
    let (project, _server) = user([]);
    let mut terminal = Terminal::start(&project.command(&[]));
    terminal.wait_for("lab:test");
    terminal.send("\x12earlier");
    terminal.wait_for("An earlier prompt.");
}
