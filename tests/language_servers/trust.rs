//! When a server may run.

use serde_json::json;

use super::{added, starts, toy, trusted, untrusted, write};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal, eventually, is_running},
};

fn is_checked(project: &Project, flags: &[&str]) -> bool {
    _ = std::fs::remove_file(project.root.join("a.toy"));
    let before = starts(project).len();
    let results = project.calls(&[flags, &["-y"]].concat(), &[write("a.toy", "bad")]);
    let is_checked = !added(&results[0]).is_empty();
    assert_eq!(starts(project).len() > before, is_checked);
    is_checked
}

#[test]
fn no_server_runs_before_trust_even_where_there_are_no_settings_to_trust() {
    let project = untrusted(&toy(&[]));
    assert!(!is_checked(&project, &[]));
    assert!(is_checked(&project, &["--trust-project"]));
    let declined = project.run(&["trust"]).failure(1, "Did not trust");
    assert_contains!(declined.stdout, "server.py");
    assert_contains!(declined.stdout, "no sandbox holds them");
    assert!(!is_checked(&project, &[]));

    let approved = project.run(&["trust", "-y"]).success().stdout;
    assert_contains!(approved, "Trusted language servers in this project.");
    assert!(is_checked(&project, &[]));
    assert!(!is_checked(&project, &["--no-project"]));
    assert_contains!(project.run(&["trust"]).success().stdout, "Nothing in");
    project.run(&["untrust"]).success();
    assert!(!is_checked(&project, &[]));
}

#[test]
fn a_script_is_told_of_a_server_that_was_skipped_for_want_of_trust() {
    let (tool, input) = write("a.toy", "bad");
    let model = Server::new([Reply::call(tool, input), Reply::text("Done.")]);
    let run = untrusted(&toy(&[])).turn(&model, &["-y"]).success();
    assert_contains!(run.stderr, "`toy` could check edits here");
    assert_contains!(run.stderr, "Run `agent trust`");
}

#[test]
fn a_projects_own_server_needs_its_settings_trusted_too() {
    let project = Project::new();
    let settings = json!({ "languageServers": { "toy": toy(&[]) } }).to_string();
    project.write(".agent/settings.json", &settings);
    project.run(&["trust", "-y"]).success();
    assert!(is_checked(&project, &[]));
    project.write(".agent/settings.json", format!("{settings} "));
    assert!(!is_checked(&project, &[]));
}

#[test]
fn a_setting_turns_one_server_off() {
    let project = trusted(&toy(&[]));
    let turn_off = ["config", "set", "languageServers.toy.disabled", "true"];
    project.run(&turn_off).success();
    assert!(!is_checked(&project, &[]));
}

#[test]
fn a_person_is_told_of_a_server_and_trust_comes_and_goes_while_running() {
    let project = untrusted(&toy(&[]));
    let turn = |file: &str| {
        let (tool, input) = write(file, "bad");
        [
            Reply::call(tool, input),
            Reply::text(format!("Wrote it as {file}.")),
        ]
    };
    let model = Server::new(["a.toy", "b.toy"].into_iter().flat_map(turn));
    let mut terminal = Terminal::start(&project.command_for(&model, &["-y", "Go."]));
    terminal.wait_for("Wrote it as a.toy.");
    terminal.wait_for("could check edits here");
    assert_lacks!(model.last_request().tool_results()[0], "bad word");

    project.run(&["trust", "-y"]).success();
    terminal.send("Again.");
    terminal.wait_for("Again.");
    terminal.send("\r");
    terminal.wait_for("Wrote it as b.toy.");
    let results = model.last_request().tool_results();
    assert_contains!(results[1], "b.toy:1: error: bad word");
    assert_contains!(model.last_request().text(), "It has: lsp");

    let [server] = starts(&project).try_into().unwrap();
    assert!(is_running(&server));
    project.run(&["untrust"]).success();
    eventually("the server ends", || !is_running(&server));
}
