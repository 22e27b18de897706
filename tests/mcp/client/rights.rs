//! Who may call a server's tools, and which servers may start.

use super::*;
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Run, Server},
};

#[test]
fn a_servers_tools_ask_in_every_mode_and_obey_rules() {
    let project = user_of(&mock(&[]));
    let cases: [(&[&str], &str); 8] = [
        (&[], "nobody is here to approve"),
        (&["--mode", "edit"], "nobody is here to approve"),
        (&["--mode", "auto"], "nobody is here to approve"),
        (&["--mode", "plan", "-y"], "plan mode"),
        (&["--allow", "mcp__db__*"], "echo got"),
        (&["--mode", "auto", "--allow", "mcp__db"], "echo got"),
        (&["--allow", "mcp__d"], "nobody is here to approve"),
        (&["-y", "--deny", "mcp__db"], "the deny rule"),
    ];
    for (flags, expected) in cases {
        assert_contains!(call(&project, flags, "echo"), expected);
    }
}

#[test]
fn a_subagent_gets_only_the_server_that_its_file_names() {
    let project = Project::new();
    project.settings(&json!({ "mcpServers": { "db": mock(&["--many", "2"]), "web": mock(&[]) } }));
    let file = "---\ndescription: Queries.\ntools: mcp__db\n---\nQuery.";
    project.write(project.home.join("agents/clerk.md"), file);
    let model = Server::new([
        Reply::call("subagent", json!({ "agent": "clerk", "task": "Look." })),
        Reply::call("mcp__db__tool_1", json!({})).and_call("mcp__web__echo", json!({})),
        Reply::text("Seen."),
        Reply::text("Done."),
    ]);
    project.turn(&model, &["-y"]).success();
    let request = &model.requests()[2];
    assert_eq!(request.tool_names(), ["mcp__db__tool_0", "mcp__db__tool_1"]);
    assert_eq!(request.tool_results()[0], "tool_1 got {}");
    assert_contains!(request.tool_results()[1], "There is no tool");
}

#[test]
fn a_plugins_server_runs_only_once_its_programs_are_approved_and_settings_turn_it_off() {
    let project = Project::new();
    let folder = project.home.join("plugins/ops");
    let manifest = json!({ "name": "ops", "version": "1.0.0", "description": "Operations." });
    project.write(folder.join("plugin.json"), manifest.to_string());
    let script = project.read(mock(&[])["args"][0].as_str().unwrap());
    project.write(folder.join("server.py"), script);
    let server = with(
        mock(&[]),
        "args",
        json!(["${CLAUDE_PLUGIN_ROOT}/server.py"]),
    );
    project.write(
        folder.join(".mcp.json"),
        json!({ "db": server }).to_string(),
    );
    let echo = || project.call(&["-y"], "mcp__plugin_ops_db__echo", json!({}));

    project.trust_plugin("ops");
    assert_lacks!(echo(), "echo got");
    Run::with_stdin(&mut project.command(&["plugin", "trust", "ops"]), b"y\ny\n").success();
    assert_eq!(echo(), "echo got {}");
    project.settings(&json!({ "mcpServers": { "plugin_ops_db": { "disabled": true } } }));
    assert_lacks!(echo(), "echo got");
}
