//! The agent's own slash commands, where no person is there. `tui/` has their pickers.

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

/// A project whose session `first` has had one turn.
fn after_a_turn() -> (Project, Server) {
    let project = Project::new();
    project.write("notes.txt", "word ".repeat(3000));
    let server = Server::new([
        Reply::call("read", json!({ "path": "notes.txt", "limit": 1 })),
        Reply::text("Read it.").input_tokens(6400),
    ]);
    project.turn(&server, &["-s", "first"]).success();
    (project, server)
}

fn command(project: &Project, server: &Server, line: &str, flags: &[&str]) -> Run {
    let mut agent = project.command_for(server, &["-s", "first", "-p", line]);
    Run::of(agent.args(flags))
}

/// The words of the line that has `part`.
#[track_caller]
fn row(text: &str, part: &str) -> String {
    let line = text.lines().find(|line| line.contains(part));
    let line = line.unwrap_or_else(|| panic!("no {part:?} in:\n{text}"));
    Vec::from_iter(line.split_whitespace()).join(" ")
}

fn titles(project: &Project) -> Vec<Value> {
    let listed = project.run(&["sessions", "list", "--json"]).json();
    let sessions = listed.as_array().unwrap().iter();
    sessions.map(|session| session["title"].clone()).collect()
}

#[test]
fn settings_shows_the_layer_of_each_value() {
    let (project, server) = after_a_turn();
    project.settings(&json!({
        "theme": "dark",
        "permissions": { "deny": ["read(.env)"] },
        "providers": { "lab": { "headers": { "Key": "hunter2", "Team": "${TEAM}" } } },
    }));
    let shared = json!({ "theme": "light", "permissions": { "deny": ["bash(rm *)"] } });
    project.write(".agent/settings.json", shared.to_string());
    let flags = ["--mode", "plan", "--allow", "bash(ls)"];
    let shown = command(&project, &server, "/settings", &flags)
        .success()
        .stdout;

    for expected in [
        r#"project theme = "light""#,
        r#"user + project permissions.deny = ["read(.env)","bash(rm *)"]"#,
        r#"environment model = "openai:test""#,
        r#"flags permissions.mode = "plan""#,
        r#"flags permissions.allow = ["bash(ls)"]"#,
        r#"default compaction.strategy = "summary""#,
        r#"user providers.lab.headers.Team = "${TEAM}""#,
    ] {
        let key = expected.split(" = ").next().unwrap().rsplit(' ').next();
        assert_eq!(row(&shown, &format!(" {} =", key.unwrap())), expected);
    }
    assert_lacks!(shown, "hunter2");
}

#[test]
fn context_divides_the_providers_count_among_its_causes() {
    let (project, server) = after_a_turn();
    let shown = command(&project, &server, "/context", &[]).success().stdout;
    assert_contains!(shown, "6.4k of 128k tokens (5%)");
    let bar = |kind| row(&shown, kind).matches('█').count();
    assert!(bar("Results of read") > 10, "{shown}");
    assert_eq!(bar("Your messages"), 1);
}

#[test]
fn a_renamed_session_shows_its_title_in_lists_and_in_its_status() {
    let (project, server) = after_a_turn();
    command(&project, &server, "/rename Notes \x1b[31mreview", &[]).success();
    assert_eq!(titles(&project), ["Notes review"]);
    let status = command(&project, &server, "/status", &[]).success().stdout;
    assert_eq!(row(&status, "Title"), "Title Notes review");
    assert_eq!(row(&status, "Branch"), "Branch main");
    command(&project, &server, "/rename", &[]).failure(1, "Write /rename TITLE");
}

#[test]
fn a_fork_has_the_conversation_and_leaves_the_original() {
    let (project, server) = after_a_turn();
    let original = project.read(project.home.join("sessions/first.jsonl"));
    let run = command(&project, &server, "/fork", &["--output-format", "json"]).success();
    let fork = run.json()["session_id"].as_str().unwrap().to_owned();

    assert_eq!(
        project.read(project.home.join("sessions/first.jsonl")),
        original
    );
    assert_eq!(titles(&project), ["Fork of Go.", "Go."]);
    assert_contains!(
        project.run(&["sessions", "export", &fork]).stdout,
        "Read it."
    );
}

#[test]
fn export_writes_either_format_and_replaces_no_file() {
    let (project, server) = after_a_turn();
    command(&project, &server, "/export", &[]).success();
    assert_contains!(project.read("session-first.md"), "Read it.");
    command(&project, &server, "/export out/talk.JSON", &[]).success();
    let export: Value = serde_json::from_str(&project.read("out/talk.JSON")).unwrap();
    assert_eq!(export["messages"].as_array().unwrap().len(), 4);

    command(&project, &server, "/export ../typo/x.md", &[]).failure(1, "There is no folder");
    command(&project, &server, "/export notes.txt", &[]).failure(1, "Name another file");
    assert!(project.read("notes.txt").starts_with("word"));
}

#[test]
fn a_picker_that_nobody_can_answer_lists_its_options() {
    let (project, server) = after_a_turn();
    let other = Server::new([Reply::text("Hello.")]);
    project.turn(&other, &["-s", "second"]).success();
    for (line, part, expected) in [
        ("/sessions", "second", "Go. just now · second"),
        ("/model", "openai:test", "openai:test 128k window"),
        (
            "/provider",
            "openrouter",
            "openrouter needs OPENROUTER_API_KEY",
        ),
        ("/mode", "plan", "plan nothing may change"),
        ("/tools", "glob", "glob built in"),
        ("/tools", "todo", "todo plugin todo"),
        ("/plugins", "guard", "guard trusted · bundled"),
        (
            "/plugins guard",
            "block",
            "- sees tool calls, and can block them",
        ),
    ] {
        let shown = command(&project, &server, line, &[]).success().stdout;
        assert_contains!(row(&shown, part), expected);
    }
}

#[test]
fn a_wrong_argument_says_what_there_is() {
    let (project, server) = after_a_turn();
    for (line, advice) in [
        ("/resume nothing", "there is no session `nothing`"),
        ("/model nobody:x", "There is no provider \"nobody\""),
        (
            "/provider nobody",
            "Choose from anthropic, openai, gemini, ollama, openrouter",
        ),
        ("/mode wild", "use one of ask, edit"),
        ("/tools hammer", "there is no tool `hammer`"),
        ("/plugins nothing", "See /plugins"),
    ] {
        command(&project, &server, line, &[]).failure(1, advice);
    }
}
