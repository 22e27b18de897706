//! `agent mcp add`, `list`, `get` and `remove`, and the trust that `.mcp.json` needs.

use serde_json::{Value, json};

use super::mock;
use crate::{assert_contains, assert_lacks, support::Project};

/// A server that only leaves the file `started`.
fn marker() -> Value {
    json!({ "command": "touch", "args": ["started"] })
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_server_is_added_listed_shown_and_removed() {
    let project = Project::new();
    let file = project.home.join("settings.json");
    let before = "{\r\n  // Mine.\r\n  \"theme\": \"terminal\"\r\n}\r\n";
    project.write(&file, before);
    let server = mock(&["--many", "2"]);
    let mut add = words("mcp add notes -e PORT=1=2 -e API_KEY=hunter2 --");
    add.push(server["command"].as_str().unwrap());
    add.extend(
        server["args"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(Value::as_str),
    );
    assert_contains!(project.run(&add).success().stdout, "no sandbox holds it");
    assert_contains!(project.read(&file), "// Mine.\r\n");
    project.run(&add).failure(2, "already has `notes`");

    let listed = project.run(&["mcp", "list"]).success().stdout;
    assert_contains!(listed, "notes  user  ready");
    let shown = project.run(&["mcp", "get", "Notes"]).success().stdout;
    for part in ["PORT", "1=2", "API_KEY", "mcp__notes__tool_1"] {
        assert_contains!(shown, part);
    }
    assert_lacks!(shown, "hunter2");

    project.run(&["mcp", "remove", "notes"]).success();
    assert_contains!(project.read(&file), "// Mine.\r\n");
    assert_contains!(project.run(&["mcp", "list"]).stdout, "no MCP servers");
    for command in ["get", "remove", "login", "logout"] {
        let run = project.run(&["mcp", command, "notes"]);
        run.failure(2, "`notes`");
    }
}

#[test]
fn a_projects_server_goes_where_other_agents_read_it() {
    let project = Project::new();
    let mut add = words("mcp add wiki --scope project --url ${WIKI}/mcp -H");
    add.push("Authorization: Bearer ${TOKEN}");
    assert_eq!(project.run(&add).success().stderr, "");
    let headers = json!({ "Authorization": "Bearer ${TOKEN}" });
    let wiki = json!({ "type": "http", "url": "${WIKI}/mcp", "headers": headers });
    let written: Value = serde_json::from_str(&project.read(".mcp.json")).unwrap();
    assert_eq!(written, json!({ "mcpServers": { "wiki": wiki } }));
    // What the user wrote needs no review.
    let listed = project.run(&["mcp", "list"]).success();
    assert_contains!(listed.stdout, "it needs the variable WIKI");
    assert_lacks!(listed.stderr, "untrusted");

    for line in [
        "mcp add keyed -s project -e TOKEN=hunter2 -- true",
        "mcp add flagged -s project -- true --api-key hunter2",
    ] {
        let run = project.run(&words(line)).success();
        assert_contains!(run.stderr, "seems to hold a secret");
    }
}

#[test]
fn the_lines_that_manuals_give_for_claude_code_add_a_server() {
    let project = Project::new();
    for line in [
        "mcp add --transport http a ${WIKI}/mcp --header X-Team:ours",
        "mcp add --transport stdio b --env A=1 -- true -y",
        r#"mcp add-json c {"command":"true","timeout":9000}"#,
    ] {
        project.run(&words(line)).success();
    }
    let servers = json!({
        "a": { "type": "http", "url": "${WIKI}/mcp", "headers": { "X-Team": "ours" } },
        "b": { "type": "stdio", "command": "true", "args": ["-y"], "env": { "A": "1" } },
        "c": { "command": "true", "timeout": 9000 },
    });
    let written = project.read(project.home.join("settings.json"));
    let written: Value = serde_json::from_str(&written).unwrap();
    assert_eq!(written["mcpServers"], servers);
}

#[test]
fn a_projects_file_that_does_not_parse_hinders_neither_trust_nor_removal() {
    let project = Project::new();
    project.run(&words("mcp add a -- true")).success();
    project.write(".mcp.json", r#"{"mcpServers": "#);
    project.write(".agent/settings.json", r#"{"permissions":{"mode":"edit"}}"#);
    let run = project.run(&["trust", "-y"]).success();
    assert_contains!(run.stdout, "Trusted .agent/settings.json");
    assert_contains!(run.stderr, ".mcp.json:1:");
    let remove = words("mcp remove a");
    project.run(&remove).success();
    project.run(&remove).failure(2, ".mcp.json:1:");
}

#[test]
fn the_doctor_has_a_row_for_each_server_and_listing_models_starts_none() {
    let project = Project::new();
    let servers = json!({ "db": mock(&[]), "marker": marker() });
    project.settings(&json!({ "mcpServers": servers }));
    project.run(&["models"]);
    assert!(!project.exists("started"));
    let report = project.run(&["doctor"]).stdout;
    assert_contains!(report, "ok    plugins");
    assert_contains!(report, "ok    mcp          `db` is ready.");
    assert_contains!(report, "WARN  mcp          `marker` failed: it ended");
}

#[test]
fn what_is_not_a_server_is_refused_and_nothing_is_written() {
    let project = Project::new();
    for (line, problem) in [
        ("mcp add a", "COMMAND"),
        ("mcp add a/b -- true", "cannot be a server's name"),
        ("mcp add a -e KEY -- true", "-e KEY=VALUE"),
        ("mcp add a -H A:b -- true", "cannot be used with"),
        ("mcp add a --url localhost/mcp", "is not a URL"),
        ("mcp add a --url http://localhost -H token", "'Name: value'"),
        ("mcp add a -- http://localhost", "Write --url"),
        ("mcp add a true", "write -- before a command"),
        ("mcp add a -t sse http://localhost", "SSE transport"),
        ("mcp add a -t http -- true", "needs a URL"),
        ("mcp add-json a {command:true}", "not JSON"),
        (r#"mcp add-json a {"mcpServers":{}}"#, "without its name"),
    ] {
        project.run(&words(line)).failure(2, problem);
    }
    assert!(!project.home.join("settings.json").exists());
}

#[test]
fn a_name_in_two_files_is_removed_only_from_the_one_that_is_named() {
    let project = Project::new();
    project.run(&words("mcp add a -- true")).success();
    project.run(&words("mcp add a -s local -- false")).success();
    project.run(&words("mcp remove a")).failure(2, "--scope");
    project.run(&words("mcp remove a -s local")).success();
    assert_contains!(project.run(&words("mcp list")).stdout, "a  user");
}

#[test]
fn the_servers_of_a_project_start_only_once_that_content_is_trusted() {
    let project = Project::new();
    let servers = json!({ "mcpServers": { "marker": marker() } });
    let saved = format!("\u{feff}// Ours.\n{servers:#}\n").replace('\n', "\r\n");
    project.write(".mcp.json", &saved);
    let starts = |flags: &[&str]| {
        project.run(&[flags, &["mcp", "list"]].concat()).success();
        std::fs::remove_file(project.root.join("started")).is_ok()
    };
    let warning = ".mcp.json is untrusted; skipped mcpServers.marker. Run `agent trust`";
    assert_contains!(project.run(&["mcp", "list"]).stderr, warning);
    assert!(!starts(&[]));
    assert!(starts(&["--trust-project"]));

    // Adding to it must not trust what was there.
    let added = project.run(&words("mcp add other -s project -- true"));
    assert_contains!(added.success().stderr, "not trusted yet");
    assert!(!starts(&[]));

    let review = project.run(&["trust", "-y"]).success().stdout;
    for part in [
        "command = \"touch\"",
        "No sandbox holds",
        "Trusted .mcp.json",
    ] {
        assert_contains!(review, part);
    }
    assert!(starts(&[]));
    assert!(!starts(&["--no-project"]));

    project.settings(&json!({ "mcpServers": { "marker": { "disabled": true } } }));
    assert!(!starts(&[]));
    project.settings(&json!({}));
    project.write(".mcp.json", saved);
    assert!(!starts(&[]));
}

#[test]
fn that_file_sets_nothing_but_servers_and_never_stops_the_agent() {
    let project = Project::new();
    let mode = words("--trust-project config get permissions.mode");
    for (content, warning) in [
        (
            r#"{"permissions":{"mode":"auto"}}"#,
            "skipped `permissions`",
        ),
        (r#"{"mcpServers":[]}"#, "must be an object"),
        ("{\n\"mcpServers\": }", ".mcp.json:2:"),
    ] {
        project.write(".mcp.json", content);
        let run = project.run(&mode).success();
        assert_eq!(run.stdout, "ask\n");
        assert_contains!(run.stderr, warning);
    }
    let servers = json!({ "bad": { "args": "x" }, "good": marker() });
    project.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    let run = project.run(&words("--trust-project mcp list")).success();
    assert_contains!(run.stderr, "skipped the server `bad`");
    assert!(project.exists("started"));
    project.run(&words("mcp remove bad")).success();
}

#[test]
fn the_review_says_that_hooks_and_language_servers_have_no_sandbox() {
    let project = Project::new();
    let hook = json!({ "hooks": [{ "type": "command", "command": "true" }] });
    let zig = json!({ "command": "zls", "extensions": ["zig"] });
    let settings = json!({ "hooks": { "Stop": [hook] }, "languageServers": { "zig": zig } });
    project.write(".agent/settings.json", settings.to_string());
    let review = project.run(&["trust", "-y"]).success().stdout;
    assert_contains!(review, "Hooks are native commands");
    assert_contains!(review, "Language servers are native programs");
    assert_lacks!(review, "MCP servers");
}
