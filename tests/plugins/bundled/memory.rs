//! Notes that outlast a session.

use serde_json::json;

use super::project;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

fn command(project: &Project, line: &str) -> Run {
    Run::of(&mut project.command_for(&Server::new([]), &["-p", line]))
}

#[test]
fn a_note_stays_with_its_project_unless_it_is_the_users() {
    let project = project(&json!({}));
    let both = Reply::call("remember", json!({ "text": "Tests run with nextest." })).and_call(
        "remember",
        json!({ "text": "Keep tests short.", "scope": "user" }),
    );
    let server = Server::new([both, Reply::text("Done.")]);
    project.turn(&server, &[]).success();
    let recall = |flags: &[&str]| project.call(flags, "recall", json!({ "query": "test" }));
    let here = recall(&[]);
    assert_contains!(here, "(this project): Tests run with nextest.");
    assert_contains!(here, "(all projects): Keep tests short.");

    project.git(&["init", "-q", "../other"]);
    let elsewhere = recall(&["-C", "../other"]);
    assert_contains!(elsewhere, "Keep tests short.");
    assert_lacks!(elsewhere, "nextest");
}

#[test]
fn the_user_adds_lists_and_forgets_notes() {
    let project = project(&json!({}));
    let output = |line: &str| command(&project, line).success().stdout;
    assert_contains!(output("/memory"), "Nothing is remembered yet");
    let saved = output("/memory add Use tabs");
    assert_contains!(output("/memory add --user Use French"), "all projects");
    assert_eq!(output("/memory").lines().count(), 2);
    assert_lacks!(output("/memory french"), "tabs");

    command(&project, "/forget use").failure(1, "Name one of these");
    command(&project, "/forget spaces").failure(1, "No note has that id");
    let id = saved.trim_end_matches(['.', '\n']).rsplit(' ').next();
    assert_contains!(output(&format!("/forget {}", id.unwrap())), "Use tabs");
    command(&project, "/forget").failure(1, "Name one of these");
    assert_contains!(output("/forget FRENCH"), "Use French");
    assert_contains!(output("/memory"), "Nothing is remembered yet");
}

#[test]
fn neither_web_nor_memory_is_compiled_or_heard_of_until_it_is_called() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    assert_eq!(project.turn(&server, &[]).success().stderr, "");
    let tools = server.last_request().tool_names().join(" ");
    assert_contains!(tools, "remember recall");
    assert_contains!(tools, "web_fetch web_search");
    assert!(!project.home.join("cache/compiled").exists());
}
