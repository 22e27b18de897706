//! The lists that the agent's own commands open.

use serde_json::json;

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

#[test]
fn a_model_is_found_by_some_of_its_letters_or_typed_whole() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hello.")]));
    project.turn(&server, &["-m", "openai:old-large"]).success();
    let mut terminal = open(&project, &server, &["/model"]);
    let screen = terminal.wait_for("› openai:test  ");
    assert_contains!(screen, "current");
    terminal.send("oldlrg\r");
    settled(&terminal, "ask mode · openai:old-large");

    terminal.send("/model\r");
    terminal.wait_for("Type to filter");
    terminal.send("openai:Brand-New");
    terminal.wait_for("› Use “openai:Brand-New”");
    terminal.send("\r");
    settled(&terminal, "ask mode · openai:Brand-New");
}

#[test]
fn an_earlier_session_is_found_by_its_title_and_redrawn() {
    let project = Project::new();
    let server = Server::new([Reply::text("Plums are ripe."), Reply::text("Figs are not.")]);
    for prompt in ["About plums", "About figs"] {
        let mut command = project.command_for(&server, &["-p", prompt]);
        assert!(command.output().unwrap().status.success());
    }
    let mut terminal = open(&project, &server, &["/sessions"]);
    terminal.wait_for("About plums");
    terminal.send("plm");
    assert_lacks!(terminal.wait_for("│ › plm"), "About figs");
    terminal.send("\r");
    settled(&terminal, "Plums are ripe.");
}

#[test]
fn a_plugin_is_shown_and_disabled() {
    let widget = json!({"name": "note", "details": {"slot": "status"}, "run": reply("alive")});
    let (mut terminal, _project, _server) = open_probe(&json!({"widgets": [widget]}));
    terminal.wait_for("alive");
    terminal.send("/plugins\r");
    terminal.wait_for("╭ Plugins");
    terminal.send("probe\r");
    let page = dialog(&terminal.wait_for("Disable"));
    let steps = page.lines().skip_while(|row| !row.starts_with("│ › "));
    let steps = steps.take_while(|row| !row.contains("Disable")).count();
    terminal.send(&(DOWN.repeat(steps) + "\r"));
    terminal.wait_until("its widget goes", |text| {
        text.contains("is disabled") && !text.contains("alive")
    });
}

#[test]
fn closing_a_picker_leaves_the_turn_running() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hm").hang()]));
    let mut terminal = open(&project, &server, &["Go."]);
    for key in [ESC, CTRL_C] {
        terminal.wait_for("Working");
        terminal.send("/mode\r");
        terminal.wait_for("Choose a mode ─");
        terminal.send(key);
        assert_lacks!(terminal.wait_for("Working"), "Interrupted");
    }
}
