//! Servers in the terminal interface.

use super::*;
use crate::support::{Reply, Server, Terminal, eventually, is_running};

fn open(project: &Project, model: &Server) -> Terminal {
    let terminal = Terminal::sized(&project.command_for(model, &["-y"]), 120, 60);
    terminal.wait_for("openai:test");
    terminal
}

fn calling(tool: &str) -> [Reply; 2] {
    [Reply::call(tool, json!({})), Reply::text("All done.")]
}

#[test]
fn the_first_screen_does_not_wait_and_mcp_shows_the_state_tools_and_log() {
    let (project, model) = (
        user_of(&mock(&["--after", "go"])),
        Server::new(calling("mcp__db__echo")),
    );
    let mut terminal = open(&project, &model);
    terminal.send("/mcp\r");
    terminal.wait_for("db  starting");
    project.write("go", "");
    terminal.send("Go.\r");
    terminal.wait_for("All done.");
    assert_eq!(model.last_request().tool_results(), ["echo got {}"]);
    terminal.send("/mcp db\r");
    terminal.wait_for_all(&["Warming up", "db  ready  8 tools", "mcp__db__structured"]);
}

#[test]
fn mcp_says_that_a_projects_servers_wait_for_trust() {
    let (project, model) = (Project::new(), Server::new([]));
    let servers = json!({ "mcpServers": { "db": mock(&[]) } });
    project.write(".mcp.json", servers.to_string());
    let mut terminal = open(&project, &model);
    terminal.send("/mcp\r");
    terminal.wait_for("once you have reviewed it with `/trust`");
}

#[test]
fn a_failure_is_told_while_the_agent_is_idle() {
    let (project, model) = (user_of(&mock(&["--crash"])), Server::new([]));
    let terminal = open(&project, &model);
    terminal.wait_for("Error: no database");
}

#[test]
fn progress_shows_and_an_interruption_cancels_the_call_at_the_server() {
    let (project, model) = (user_of(&mock(&[])), Server::new(calling("mcp__db__hang")));
    let mut terminal = open(&project, &model);
    terminal.send("Go.\r");
    terminal.wait_for("Digging (1 of 4)");
    terminal.send("\x1b");
    eventually("the server is told", || project.exists("cancelled"));
}

#[test]
fn a_servers_form_is_asked_field_by_field_until_the_answers_fit() {
    for flags in [&[][..], &["--modern"]] {
        let (project, model) = (user_of(&mock(flags)), Server::new(calling("mcp__db__ask")));
        let mut terminal = open(&project, &model);
        terminal.send("Go.\r");
        for (question, keys) in [
            ("age (1 of 3)", "old\r"),
            ("Try again", "7\r"),
            ("colour (2 of 3)", "\x1b[B\r"),
            ("note (3 of 3)", "\r"),
        ] {
            terminal.wait_for_all(&[question, "The MCP server db asks", "Esc declines"]);
            terminal.send(keys);
        }
        terminal.wait_for("All done.");
        let answer = r#"{"action": "accept", "content": {"age": 7, "colour": "blue"}}"#;
        assert_eq!(model.last_request().tool_results(), [answer]);
    }
}

#[test]
fn a_new_session_keeps_the_server_and_turning_it_off_ends_it() {
    let project = user_of(&mock(&[]));
    let model = Server::new(
        [calling("mcp__db__about"), calling("mcp__db__about")]
            .into_iter()
            .flatten(),
    );
    let mut terminal = open(&project, &model);
    let mut pids = Vec::new();
    for requests in [2, 4] {
        terminal.send("Go.\r");
        eventually("the call is answered", || {
            model.requests().len() == requests
        });
        terminal.wait_for("All done.");
        let about: Value = serde_json::from_str(&model.last_request().tool_results()[0]).unwrap();
        pids.push(about["pid"].to_string());
        terminal.send("/new\r");
        terminal.wait_until("the session is new", |screen| !screen.contains("All done."));
    }
    assert_eq!(pids[0], pids[1]);
    terminal.send("/mcp disable db\r");
    terminal.wait_for("`db` is off in this project.");
    eventually("the server ends", || !is_running(&pids[0]));
}
