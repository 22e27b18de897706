//! A plugin that changes while the interface is open.

use serde_json::{Value, json};

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

/// One of each kind, all named for the version.
fn version(name: &str) -> Value {
    json!({
        "tools": [{"name": name, "run": reply(format!("the {name} tool"))}],
        "commands": [{"name": name, "run": reply(format!("the {name} command"))}],
        "themes": [{"name": name, "details": {"colors": {}, "logo": [format!("the {name} logo")]}}],
        "widgets": [{"name": name, "run": reply(format!("the {name} widget"))}],
    })
}

fn change(project: &Project) {
    let script = project.home.join("plugins/probe/probe.json");
    project.write(script, version("next").to_string());
}

fn approve_here(terminal: &mut Terminal, _: &Project) {
    terminal.send("/trust\r");
    assert_contains!(asked(terminal), "╭ ◆ agent asks ─");
    terminal.send("y");
}

fn approve_elsewhere(_: &mut Terminal, project: &Project) {
    project.trust_plugin("probe");
}

#[test]
fn a_changed_plugin_runs_once_it_is_approved_with_no_restart() {
    for approve in [approve_here, approve_elsewhere] {
        let project = with_probe(&version("old"));
        let server = Server::new([Reply::call("next", json!({})), Reply::text("Done.")]);
        let mut terminal = Terminal::sized(&project.command_for(&server, &[]), 110, 50);
        terminal.wait_for("the old widget");

        change(&project);
        terminal.wait_for_all(&["/trust", "probe"]);
        terminal.send("/old\r");
        assert_lacks!(settled(&terminal, "the old command"), "the next widget");

        approve(&mut terminal, &project);
        assert_lacks!(settled(&terminal, "the next widget"), "the old widget");
        for (keys, shown) in [
            ("/next\r", "the next command"),
            ("/theme next\r", "the next logo"),
            ("Go.\r", "the next tool"),
            ("/old\r", "No command /old"),
        ] {
            terminal.send(keys);
            settled(&terminal, shown);
        }
    }
}

#[test]
fn a_declined_change_leaves_the_approved_version_running() {
    let (mut terminal, project, _server) = open_probe(&version("old"));
    terminal.wait_for("the old widget");
    change(&project);
    terminal.wait_for("/trust");
    terminal.send("/trust\r");
    asked(&terminal);
    terminal.send("n");
    settled(&terminal, EMPTY_PROMPT);
    terminal.send("/reload\r/old\r");
    settled_with(&terminal, &["the old command", "the old widget"]);
}
