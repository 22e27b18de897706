//! The plugins that come with `agent`.

mod compaction;
mod memory;
mod web;

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal},
};

fn project(settings: &Value) -> Project {
    let project = Project::new();
    project.share_compiled_code();
    project.settings(settings);
    project
}

/// What the model is told of a `git reset --hard` under `-y`, and whether the work survived.
fn reset(settings: &Value) -> (String, bool) {
    let project = project(settings);
    project.write("a.txt", "committed");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Start"]);
    project.write("a.txt", "work");
    let result = project.bash(&["-y"], "git status && git reset --hard");
    (result, project.read("a.txt") == "work")
}

#[test]
fn the_guard_holds_under_yes_until_it_is_disabled() {
    let (result, survived) = reset(&json!({}));
    assert_contains!(result, "`guard`");
    assert_contains!(result, "discards all uncommitted changes");
    assert!(survived);
    assert!(!reset(&json!({ "plugins": { "disabled": ["guard"] } })).1);
}

fn with_patterns(patterns: Value) -> Project {
    project(&json!({ "plugins": { "settings": { "guard": { "patterns": patterns } } } }))
}

#[test]
fn the_guard_asks_about_the_users_patterns_and_passes_ordinary_work() {
    let project = with_patterns(json!(["touch +prod"]));
    project.write("target/a", "");
    let lines = ["touch  prod", "rm -rf target && echo 'git push --force'"];
    let calls = lines.map(|line| ("bash", json!({ "command": line })));
    let results = project.calls(&["-y"], &calls);
    assert_contains!(results[0], "matches your pattern `touch +prod`");
    assert_eq!(results[1].trim(), "git push --force");
    assert!(!project.exists("prod") && !project.exists("target"));
}

#[test]
fn a_bad_pattern_blocks_commands_and_names_the_setting() {
    let project = with_patterns(json!(["deploy("]));
    let result = project.bash(&["-y"], "touch ran");
    assert_contains!(result, "`deploy(` is not a regular expression");
    assert_contains!(result, "plugins.settings.guard.patterns");
    assert!(!project.exists("ran"));
}

fn todo_list() -> Value {
    json!({ "items": [
        { "text": "Read the code", "status": "done" },
        { "text": "Fix the bug", "status": "active" },
    ] })
}

#[test]
fn the_todo_list_follows_its_session() {
    let project = project(&json!({}));
    let saved = project.call(&["-s", "first"], "todo", todo_list());
    assert_eq!(saved, "Saved: 1 of 2 done.");
    let server = Server::new([]);
    let show = |session| {
        let mut command = project.command_for(&server, &["-p", "/todo", "-s", session]);
        Run::of(&mut command).success().stdout
    };
    assert_contains!(show("first"), "✓ Read the code\n● Fix the bug");
    assert_contains!(show("second"), "The todo list is empty.");
}

#[test]
fn the_todo_widget_is_back_after_resuming() {
    let project = project(&json!({}));
    project.call(&[], "todo", todo_list());
    let server = Server::new([]);
    let terminal = Terminal::sized(&project.command_for(&server, &["-c"]), 140, 30);
    terminal.wait_for("● Fix the bug");
}

#[test]
fn a_disabled_todo_is_not_offered() {
    for (disabled, offered) in [(json!([]), true), (json!(["todo"]), false)] {
        let project = project(&json!({ "plugins": { "disabled": disabled } }));
        let server = Server::new([Reply::text("Ok.")]);
        project.turn(&server, &[]).success();
        let tools = server.last_request().tool_names();
        assert_eq!(tools.contains(&"todo".to_owned()), offered);
    }
}

#[test]
fn the_themes_are_offered_unless_they_are_disabled() {
    let choices = |settings| {
        let (project, server) = (project(&settings), Server::new([]));
        let mut terminal = Terminal::sized(&project.command_for(&server, &[]), 100, 40);
        terminal.wait_for("openai:test");
        terminal.send("/theme\r");
        terminal.wait_for("╭ Choose a theme")
    };
    let offered = choices(json!({}));
    for name in [
        "dark", "light", "contrast", "dusk", "ember", "fjord", "moss",
    ] {
        assert_contains!(offered, name);
    }
    assert_lacks!(
        choices(json!({ "plugins": { "disabled": ["themes"] } })),
        "fjord"
    );
}
