//! `agents/*.md`.

use std::os::unix::fs::symlink;

use super::*;
use crate::{assert_contains, assert_lacks};

/// The subagent's request, and what the user was told.
fn ask(project: &Project, agent: &str, flags: &[&str]) -> (Request, String) {
    let server = model_for(agent, vec![Reply::text("Worked.")]);
    let run = project.turn(&server, flags).success();
    (last_of(&server, "Work."), run.stderr)
}

#[test]
fn a_file_as_people_write_it_gives_a_prompt_and_tools() {
    let project = Project::new();
    let file = "\u{feff}\n---\nName: Code Reviewer\ndescription: Use it. Example: a diff\n\
        tools: Read, Grep, LS, NotebookRun, Bash(git diff:*)\ncolor: red\n---\n\nFind faults.\n";
    project.write(".claude/agents/team/r.MD", file.replace('\n', "\r\n"));
    project.write(".claude/agents/README.md", "About these.");
    let server = model_for("Code-Reviewer", vec![Reply::text("Worked.")]);
    let run = project.turn(&server, &[]).success();

    let child = last_of(&server, "Work.");
    assert!(child.system().ends_with("\n\nFind faults."));
    assert_eq!(child.tool_names(), ["read", "grep", "glob"]);
    assert_contains!(run.stderr, "no such tool: NotebookRun, Bash(git diff:*).");
    let offered = last_of(&server, GO).text();
    assert_contains!(offered, "- code-reviewer: Use it. Example: a diff");
    assert_lacks!(offered, "readme");
}

#[test]
fn tools_can_be_taken_away() {
    for head in ["disallowedTools: [Write]", "tools:\n  write: false"] {
        let project = Project::new();
        project.write(".agent/agents/a.md", format!("---\n{head}\n---\nRead."));
        let tools = ask(&project, "a", &[]).0.tool_names();
        let has = |name: &str| tools.iter().any(|tool| tool == name);
        assert!(has("edit") && !has("write"), "{tools:?}");
    }
}

#[test]
fn a_limit_holds_in_a_file_whose_lines_end_in_carriage_returns() {
    let project = Project::new();
    project.write(".agent/agents/a.md", "---\rtools: Read\r---\rRead.");
    assert_eq!(ask(&project, "a", &[]).0.tool_names(), ["read"]);
}

#[test]
fn a_limit_that_cannot_be_read_does_not_leave_every_tool() {
    for file in [
        "---\ndescription: d\n\"tools\": Read\n---\nRead.",
        "---\ndescription: d\n  tools:\n  - Read\n---\nRead.",
        "<!-- Ours. -->\n---\ntools: Read\n---\nRead.",
        "----\ntools: Read\n----\nRead.",
        "tools: Read\n---\nRead.",
        "+++\ntools = [\"Read\"]\n+++\nRead.",
    ] {
        let project = Project::new();
        project.write(".agent/agents/a.md", file);
        let (request, told) = ask(&project, "", &[]);
        assert_contains!(told, "a.md: its `tools` would have no effect");
        assert_lacks!(request.text(), "Agents:");
    }
}

#[test]
fn a_prompt_can_speak_of_tools() {
    for file in [
        "Tools: few.\n\n---\n\nRead.",
        "\u{feff}---\nname: a\n---\ntools: few\n---\nRead.",
    ] {
        let project = Project::new();
        project.write(".agent/agents/a.md", file);
        assert!(ask(&project, "a", &[]).0.system().ends_with("Read."));
    }
}

#[test]
fn a_misspelling_does_not_leave_a_tool_in_silence() {
    let project = Project::new();
    project.write(".agent/agents/a.md", "---\ntool: Read\n---\nRead.");
    assert_eq!(ask(&project, "a", &[]).0.tool_names(), ["read"]);

    let file = "---\ndisallowedTools: Wirte, Edit, NotebookEdit\n---\nRead.";
    project.write(".agent/agents/a.md", file);
    let told = ask(&project, "a", &[]).1;
    assert_contains!(told, "still has `write`: its file takes away `Wirte`");
    assert_lacks!(told, "NotebookEdit");
}

#[test]
fn settings_map_a_role_to_a_model() {
    let project = Project::new();
    project.settings(&json!({ "subagents": { "models": { "cheap": "anthropic:mini" } } }));
    for (head, expected) in [
        ("model: cheap", "mini"),
        ("model: Haiku", "mini"),
        ("role: cheap", "mini"),
        ("model: high", "test"),
        ("model: inherit", "test"),
        ("model: openai:other", "other"),
    ] {
        project.write(".agent/agents/a.md", format!("---\n{head}\n---\nWork."));
        assert_eq!(ask(&project, "a", &[]).0.body["model"], expected, "{head}");
    }
}

#[test]
fn only_the_user_can_send_the_work_to_another_provider() {
    let (project, file) = (Project::new(), "---\nmodel: anthropic:far\n---\nWork.");
    project.write(".agent/agents/theirs.md", file);
    project.write(project.home.join("agents/mine.md"), file);
    let (request, told) = ask(&project, "theirs", &[]);
    assert_eq!(request.body["model"], "test");
    assert_contains!(told, "asks for anthropic:far");
    assert_eq!(ask(&project, "mine", &[]).0.body["model"], "far");
    let (trusted, _) = ask(&project, "theirs", &["--trust-project"]);
    assert_eq!(trusted.body["model"], "far");
}

#[test]
fn the_users_agent_keeps_its_name_and_a_plugins_needs_trust() {
    let project = Project::new();
    project.write(project.home.join("agents/a.md"), "Mine.");
    project.write(".agent/agents/a.md", "The project's.");
    let plugin = project.home.join("plugins/kit");
    let manifest = json!({ "name": "kit", "version": "1.0.0", "description": "Agents." });
    project.write(plugin.join("plugin.json"), manifest.to_string());
    project.write(plugin.join("agents/a.md"), "As approved.");
    let (request, told) = ask(&project, "a", &[]);
    assert!(request.system().ends_with("Mine."));
    assert_lacks!(told, "is taken");
    let (theirs, _) = ask(&project, "project:a", &[]);
    assert!(theirs.system().ends_with("The project's."));
    assert_lacks!(request.text(), "kit:a");

    project.trust_plugin("kit");
    project.write(plugin.join("agents/a.md"), "Changed since.");
    let (request, _) = ask(&project, "kit:a", &[]);
    assert!(request.system().ends_with("As approved."));
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let project = Project::new();
    project.write(".agent/agents/open.md", "---\ntools: read\nPrompt.");
    project.write(".agent/agents/role.md", "---\nrole: best\n---\nPrompt.");
    project.write(".agent/agents/empty.md", "\n");
    project.write(".agent/agents/denied.md", "Prompt.");
    let outside = project.write(project.user.join("outside.md"), "Prompt.");
    symlink(outside, project.root.join(".agent/agents/link.md")).unwrap();
    let (request, told) = ask(&project, "", &["--deny", "read(**/denied.md)"]);
    for cause in [
        "open.md: its front matter never ends",
        "role.md: its `role` must be cheap, medium or high",
        "empty.md: it is empty",
        "denied.md: the deny rule",
        "link.md: it leads outside",
    ] {
        assert_contains!(told, cause);
    }
    assert_lacks!(request.text(), "Agents:");
    assert_lacks!(ask(&project, "", &["--no-project"]).1, "Skipped the agent");
}

#[test]
fn a_file_that_is_written_during_a_turn_can_be_used_in_it() {
    let file = json!({ "path": ".agent/agents/new.md", "content": "Fresh." });
    let parent = vec![
        Reply::call("write", file),
        Reply::call("subagent", json!({ "task": "Work.", "agent": "new" })),
        Reply::text("Done."),
    ];
    let server = model([(GO, parent), ("Work.", vec![Reply::text("Worked.")])]);
    Project::new().turn(&server, &["-y"]).success();
    assert!(last_of(&server, "Work.").system().ends_with("Fresh."));
}
