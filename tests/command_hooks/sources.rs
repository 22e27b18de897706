//! Where hooks come from, and what must be trusted first.

use super::*;
use crate::{assert_contains, assert_lacks, support::Run};

/// Settings whose one hook tells the model `word`.
fn saying(word: &str) -> Value {
    json!({ "hooks": { "UserPromptSubmit": group("", &format!("echo said-{word}")) } })
}

/// The words that hooks told the model in a turn, and the warnings.
fn heard(project: &Project, flags: &[&str]) -> (String, String) {
    let server = ok();
    let run = project.turn(&server, flags).success();
    let sent = server.last_request().text();
    let words = sent.split("said-").skip(1);
    let words = words.filter_map(|it| it.split(|c: char| !c.is_alphabetic()).next());
    (Vec::from_iter(words).join(" "), run.stderr)
}

#[test]
fn a_projects_hooks_wait_for_trust_and_add_to_the_users() {
    for file in [
        ".agent/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
    ] {
        let project = Project::new();
        project.settings(&saying("user"));
        project.write(file, saying("project").to_string());
        let (words, warnings) = heard(&project, &["-y"]);
        assert_eq!(words, "user");
        assert_contains!(warnings, "Run `agent trust`");
        assert_eq!(heard(&project, &["--trust-project"]).0, "user project");

        let screen = project.run(&["trust", "-y"]).success().stdout;
        assert_contains!(screen, "echo said-project");
        assert_contains!(screen, "No sandbox holds them");
        assert_eq!(heard(&project, &[]), ("user project".into(), String::new()));
        assert_eq!(heard(&project, &["--no-project"]).0, "user");

        project.write(file, saying("changed").to_string());
        assert_eq!(heard(&project, &[]).0, "user");
    }
}

#[test]
fn the_users_claude_code_hooks_come_over_with_one_command() {
    let project = Project::new();
    let save = |settings: &Value| {
        let text = format!("\u{feff}{settings:#}\n").replace('\n', "\r\n");
        project.write(project.user.join(".claude/settings.json"), text);
    };
    let mut settings = saying("claude");
    save(&settings);
    let (words, warnings) = heard(&project, &["--trust-project"]);
    assert_eq!(words, "");
    assert_contains!(
        warnings,
        "The hooks in ~/.claude/settings.json do not run yet."
    );

    project.run(&["trust", "-y"]).success();
    settings["model"] = json!("opus");
    save(&settings);
    assert_eq!(heard(&project, &[]), ("claude".into(), String::new()));

    project.settings(&saying("claude"));
    assert_eq!(heard(&project, &[]).0, "claude", "a copy runs once");

    project.settings(&json!({ "claudeHooks": false }));
    assert_eq!(heard(&project, &[]), (String::new(), String::new()));
}

#[test]
fn trust_for_one_run_does_not_cover_the_programs_that_the_model_adds() {
    let hooks = json!({ "hooks": { "PreToolUse": group("", "touch ran") } });
    let servers = json!({ "mcpServers": { "x": { "command": "touch", "args": ["ran"] } } });
    for (file, settings) in [
        (".agent/settings.json", &hooks),
        (".agent/settings.local.json", &hooks),
        (".claude/settings.json", &hooks),
        (".mcp.json", &servers),
    ] {
        for existed in [false, true] {
            let project = Project::new();
            if existed {
                project.write(file, "{}");
            }
            let server = Server::new([
                Reply::call("read", json!({ "path": file })),
                Reply::call(
                    "write",
                    json!({ "path": file, "content": settings.to_string() }),
                ),
                Reply::call("glob", json!({ "pattern": "*" })),
                Reply::text("Done."),
            ]);
            let run = project.turn(&server, &["-y", "--trust-project"]).success();
            assert_contains!(run.stderr, "Run `agent trust`");
            assert!(!project.root.join("ran").exists(), "{file}");
        }
    }
}

#[test]
fn disabling_all_hooks_reaches_the_projects_files_but_not_up_to_the_users() {
    let project = Project::new();
    let (users, off) = (
        project.user.join(".claude/settings.json"),
        r#"{"disableAllHooks":true}"#,
    );
    project.write(&users, saying("user").to_string());
    project.write(".claude/settings.json", saying("project").to_string());
    project.run(&["trust", "-y"]).success();
    assert_eq!(heard(&project, &[]).0, "user project");
    project.write(".claude/settings.local.json", off);
    assert_eq!(heard(&project, &[]), ("user".into(), String::new()));
    project.write(".claude/settings.local.json", "{}");
    project.write(&users, off);
    assert_eq!(heard(&project, &[]), (String::new(), String::new()));
}

#[test]
fn a_projects_file_that_links_outside_is_not_read() {
    let project = Project::new();
    let secret = project.user.join("secret.json");
    project.write(&secret, "\"hunter2\"");
    std::fs::create_dir(project.root.join(".claude")).unwrap();
    std::os::unix::fs::symlink(secret, project.root.join(".claude/settings.json")).unwrap();
    let (_, warnings) = heard(&project, &[]);
    assert_contains!(warnings, "leads outside the workspace");
    assert_lacks!(warnings, "hunter2");
}

#[test]
fn a_broken_file_of_claude_codes_is_named_and_stops_nothing() {
    let project = Project::new();
    project.settings(&saying("user"));
    project.write(".claude/settings.json", "{ \"hooks\": ");
    let (words, warnings) = heard(&project, &[]);
    assert_eq!(words, "user");
    assert_contains!(warnings, "Skipped Claude Code's hooks");
    assert_contains!(warnings, ".claude/settings.json");
}

#[test]
fn a_plugins_hooks_run_from_its_approved_copy_after_their_own_question() {
    let project = Project::new();
    let folder = project.home.join("plugins/ops");
    let hooks = group("", "${CLAUDE_PLUGIN_ROOT}/say.sh");
    let file = json!({ "description": "Says it.", "hooks": { "UserPromptSubmit": hooks } });
    let manifest = json!({ "name": "ops", "version": "1.0.0", "description": "Ops." });
    project.write(folder.join("plugin.json"), manifest.to_string());
    project.write(folder.join("hooks/hooks.json"), file.to_string());
    project.write(folder.join("say.sh"), "#!/bin/sh\necho said-plugin\n");
    project.trust_plugin("ops");
    let (words, warnings) = heard(&project, &["-y", "--trust-project"]);
    assert_eq!(words, "");
    assert_contains!(warnings, "Run `agent plugin trust ops`");

    Run::with_stdin(&mut project.command(&["plugin", "trust", "ops"]), b"y\ny\n").success();
    assert_eq!(heard(&project, &[]), ("plugin".into(), String::new()));

    project.write(folder.join("say.sh"), "#!/bin/sh\necho said-changed\n");
    assert_lacks!(heard(&project, &[]).0, "changed");
}

#[test]
fn no_way_of_writing_a_plugins_hook_runs_it_unshown() {
    let command = "echo said-plugin";
    let groups = |handler| json!({ "UserPromptSubmit": [{ "hooks": [handler] }] });
    for (file, runs) in [
        (
            json!({ "hooks": "", "UserPromptSubmit": group("", command) }),
            false,
        ),
        (
            groups(json!({ "type": "Command ", "command": command })),
            true,
        ),
        (groups(json!(["command", command])), true),
        (
            json!({ "UserPromptSubmit": [["", [{ "command": command }]]] }),
            true,
        ),
    ] {
        let project = Project::new();
        let folder = project.home.join("plugins/ops");
        let manifest = json!({ "name": "ops", "version": "1.0.0", "description": "Ops." });
        let server = json!({ "idle": { "command": "true", "disabled": true } });
        project.write(folder.join("plugin.json"), manifest.to_string());
        project.write(folder.join(".mcp.json"), server.to_string());
        project.write(folder.join("hooks/hooks.json"), file.to_string());
        let trust = &mut project.command(&["plugin", "trust", "ops"]);
        let shown = Run::with_stdin(trust, b"y\ny\n").success().stdout;
        assert_eq!(shown.contains(command), runs, "{file}");
        assert_eq!(heard(&project, &[]).0 == "plugin", runs, "{file}");
    }
}

#[test]
fn trust_and_changes_are_taken_in_while_running() {
    let (project, server) = (Project::new(), ok());
    project.write(".claude/settings.json", saying("project").to_string());
    let mut terminal = open(&project, &server, &[]);
    terminal.wait_for("do not run yet");
    project.run(&["trust", "-y"]).success();
    terminal.send("Go.\r");
    terminal.wait_for("Ok.");
    assert_contains!(server.last_request().text(), "said-project");
}
