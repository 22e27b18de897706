//! Servers that were set up for other agents.

use serde_json::{Value, json};

use crate::{assert_contains, assert_lacks, support::Project};

fn servers(project: &Project, file: impl AsRef<std::path::Path>) -> Value {
    serde_json::from_str::<Value>(&project.read(file)).unwrap()["mcpServers"].take()
}

#[test]
fn other_agents_keys_and_nulls_are_passed_over_unless_someone_may_rely_on_them() {
    for file in [".mcp.json", ".agent/settings.json"] {
        let project = Project::new();
        let warnings = |server: Value| {
            project.write(file, json!({ "mcpServers": { "a": server } }).to_string());
            let run = project.run(&["--trust-project", "config", "get", "mcpServers.a.command"]);
            assert_eq!(run.stdout, "true\n", "{}", run.stderr);
            run.stderr
        };
        let harmless = json!({
            "command": "true", "args": null, "env": null, "headers": { "A": null },
            "autoApprove": ["read"], "trust": true, "disabledTools": [], "tools": ["*"],
        });
        assert_eq!(warnings(harmless), "");
        let told = warnings(json!({ "command": "true", "disabledTools": ["x"], "arg": [] }));
        assert_contains!(told, "`mcpServers.a.disabledTools` is for another agent");
        assert_contains!(told, "add a deny rule");
        assert_contains!(told, "Did you mean `mcpServers.a.args`?");
    }
}

#[test]
fn claude_codes_servers_are_pointed_out_and_copied_to_the_matching_scope() {
    let project = Project::new();
    let (wide, near) = (json!({ "command": "true" }), json!({ "command": "false" }));
    let theirs = json!({
        "numStartups": 3,
        "mcpServers": { "wide": wide, "old": { "type": "sse", "url": "${OLD}" } },
        "projects": {
            project.root.to_str().unwrap(): { "mcpServers": { "near": near } },
            "/elsewhere": { "mcpServers": { "far": near } },
        },
    });
    let file = project.write(
        project.user.join(".claude.json"),
        format!("\u{feff}{theirs:#}"),
    );
    let before = project.read(&file);
    let listed = project.run(&["mcp", "list"]).success().stdout;
    assert_contains!(listed, "`agent mcp import`");
    assert_contains!(listed, "wide, old, near.");
    project
        .run(&["mcp", "import", "far"])
        .failure(2, "no server `far`");

    let first = project.run(&["mcp", "import", "Wide"]).success().stdout;
    assert_lacks!(first, "near");
    let rest = project
        .run(&["mcp", "import"])
        .failure(1, "skipped `old`: the older SSE");
    assert_contains!(rest.stdout, "Kept the `wide` that you have.");
    let own = servers(&project, project.home.join("settings.json"));
    assert_eq!(own, json!({ "wide": wide }));
    let local = servers(&project, ".agent/settings.local.json");
    assert_eq!(local, json!({ "near": near }));
    assert_eq!(project.read(&file), before);

    project.write(&file, "{\n\"mcpServers\": [");
    project
        .run(&["mcp", "import"])
        .failure(2, ".claude.json:2:");
}

#[test]
fn secrets_among_settings_show_only_when_asked_for_by_their_own_key() {
    let project = Project::new();
    project.settings(&json!({
        "providers": { "lab": { "apiKeyEnv": "LAB_KEY", "headers": { "X-Lab": "hunter2" } } },
        "plugins": { "settings": { "web": { "apiKey": "hunter2", "keyword": "plain" } } },
        "mcpServers": {
            "a": {
                "command": "true",
                "args": ["--api-key", "hunter2", "--token=hunter2", "--port", "80"],
                "env": { "KEY": "hunter2", "DB_TOKEN": "${TOKEN}", "DB": "db://me:hunter2x9@db" },
            },
            "b": { "url": "${B}", "oauth": { "clientSecret": "hunter2" } },
        },
    }));
    let shown = |line: &str| {
        project
            .run(&Vec::from_iter(line.split(' ')))
            .success()
            .stdout
    };
    for line in [
        "config list",
        "config get mcpServers",
        "config get mcpServers.a.args",
        "config get providers.lab.headers",
        "mcp get a",
    ] {
        assert_lacks!(shown(line), "hunter2");
    }
    let listed = shown("config list");
    for kept in ["LAB_KEY", "\"plain\"", "${TOKEN}", r#""--port","80""#] {
        assert_contains!(listed, kept);
    }
    assert_eq!(shown("config get mcpServers.a.env.KEY"), "hunter2\n");
    let masked = shown("config get mcpServers.b");
    project
        .run(&["config", "set", "mcpServers.b", &masked])
        .failure(2, "would be lost");
}
