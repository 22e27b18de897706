//! The question that `load_plugin` puts to a person.

use serde_json::json;

use super::{SHOUT, load, manifest, project_with, shout};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal},
};

const DOWN: &str = "\x1b[B";

/// Has the model load the plugin and call it. `choose` is given the question, and says which of the
/// answers to take. Returns the two results.
fn answer(project: &Project, choose: impl FnOnce(&str) -> usize) -> Vec<String> {
    let server = Server::new([
        Reply::call(load().0, load().1),
        Reply::call(shout().0, shout().1),
        Reply::text("All done."),
    ]);
    let mut terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 110, 50);
    let question = terminal.wait_for("› Load it for now");
    terminal.send(&(DOWN.repeat(choose(&question)) + "\r"));
    terminal.wait_for("All done.");
    server.last_request().tool_results()
}

fn shouts_in_a_later_run(project: &Project) -> bool {
    project.calls(&[], &[shout()])[0] == "HEY"
}

#[test]
fn the_question_shows_the_source_and_the_capabilities() {
    let project = project_with(json!({ "capabilities": { "read": ["docs/**"] } }));
    let results = answer(&project, |question| {
        assert_contains!(question, "reads your files that match docs/**");
        assert_contains!(question, "run: ({ text }) => text.toUpperCase(),");
        0
    });
    assert_eq!(results[1], "HEY");
    assert!(!shouts_in_a_later_run(&project));
}

#[test]
fn a_kept_plugin_is_trusted_in_later_runs() {
    for (choice, folder) in [(1, ".agent/plugins/loud"), (2, "../.agent/plugins/loud")] {
        let project = project_with(json!({}));
        assert_eq!(answer(&project, |_| choice)[1], "HEY");
        assert_eq!(project.read(format!("{folder}/plugin.js")), SHOUT);
        assert!(shouts_in_a_later_run(&project));
    }
}

#[test]
fn a_refused_plugin_does_not_run() {
    let project = project_with(json!({}));
    let results = answer(&project, |_| 3);
    assert_contains!(results[0], "the user said no");
    assert_contains!(results[1], "no tool `shout`");
}

#[test]
fn a_refusal_can_have_a_reason() {
    let project = project_with(json!({}));
    let server = Server::new([Reply::call(load().0, load().1), Reply::text("All done.")]);
    let mut terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 60, 15);
    terminal.wait_for("› Load it for now");
    terminal.send(&(DOWN.repeat(4) + "\rtoo loud\r"));
    terminal.wait_for("All done.");
    assert_contains!(server.last_request().tool_results()[0], "said no: too loud");
}

#[test]
fn what_was_shown_is_what_loads() {
    let project = project_with(json!({}));
    let results = answer(&project, |_| {
        project.write("loud/plugin.js", SHOUT.replace("Upper", "Lower"));
        1
    });
    assert_eq!(results[1], "HEY");
    assert_eq!(project.read(".agent/plugins/loud/plugin.js"), SHOUT);
}

#[test]
fn keeping_again_replaces_the_kept_copy() {
    let project = project_with(json!({}));
    answer(&project, |_| 1);
    project.write(
        "loud/plugin.js",
        SHOUT.replace("toUpperCase()", "repeat(2)"),
    );
    let results = answer(&project, |question| {
        assert_contains!(question, "takes the place of the project plugin `loud`");
        1
    });
    assert_eq!(results[1], "heyhey");
    assert_eq!(project.calls(&[], &[shout()])[0], "heyhey");
}

#[test]
fn keeping_is_not_offered_where_it_would_destroy_files() {
    let project = project_with(json!({}));
    project.write(".agent/plugins/loud/plugin.json", manifest(json!({})));
    project.write(".agent/plugins/loud/plugin.js", "// Work in progress.");
    answer(&project, |question| {
        assert_lacks!(question, "in this project");
        assert_contains!(question, "for all my projects");
        0
    });
}
