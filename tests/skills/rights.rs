//! A skill's own files are open to the model, and it gains nothing else.

use super::*;

const REFUSED: &str = "Refused: ";

/// The folder that the model is told of.
fn folder_of(project: &Project, name: &str) -> PathBuf {
    let result = project.calls(&[], &[open(name)]).remove(0);
    let (_, rest) = result.split_once("start at ").unwrap();
    rest.lines().next().unwrap().into()
}

/// With the skills `ours`, `theirs` and `kits`, each of which has notes and a script.
fn equipped(project: Project) -> Project {
    for folder in [
        project.home.join("skills/ours"),
        project.user.join(".claude/skills/theirs"),
        write_kit(&project).join("skills/kits"),
    ] {
        let folder = write_skill(&project, folder, "", "See notes.md.");
        project.write(folder.join("notes.md"), "The notes.");
        project.write(folder.join("run.sh"), "echo The script ran.\n");
    }
    project.write(project.user.join(".claude/history.jsonl"), "Private.");
    project.trust_plugin("kit");
    project
}

#[test]
fn a_skills_files_are_read_without_a_question_and_never_written() {
    let project = equipped(Project::new());
    for name in ["ours", "theirs", "kits"] {
        let folder = folder_of(&project, name);
        let notes = folder.join("notes.md");
        let calls = [
            ("read", json!({ "path": notes })),
            ("grep", json!({ "pattern": "The notes", "path": folder })),
            ("write", json!({ "path": notes, "content": "Changed." })),
            ("read", json!({ "path": folder.join("../../../other") })),
        ];
        let results = project.calls(&["--mode", "edit"], &calls);
        assert_contains!(results[0], "The notes.");
        assert_contains!(results[1], "The notes.");
        assert_contains!(results[2], REFUSED);
        assert_contains!(results[3], REFUSED);
        let rule = format!("read({})", notes.display());
        assert_contains!(project.calls(&["--deny", &rule], &calls[..1])[0], REFUSED);
    }
    let approved = folder_of(&project, "kits").join("new.md");
    let input = json!({ "path": approved, "content": "Changed." });
    assert_contains!(project.call(&["-y"], "write", input), "trust records");
}

#[test]
fn a_skills_scripts_run_in_the_sandbox() {
    let Some(project) = crate::support::sandboxed().map(equipped) else {
        return;
    };
    for name in ["ours", "theirs", "kits"] {
        let folder = folder_of(&project, name);
        let line = format!(
            "cd {}; sh run.sh; touch new; cat ~/.claude/history.jsonl",
            folder.display()
        );
        let result = project.bash(&["--mode", "auto"], &line);
        assert_contains!(result, "The script ran.");
        assert_contains!(result, "Read-only file system");
        assert_lacks!(result, "Private.");
    }
}

#[test]
fn a_link_does_not_bring_in_a_file_from_elsewhere() {
    let project = Project::new();
    let outside = write_skill(&project, project.user.join("outside"), "", "Private.");
    let mine = write_skill(&project, project.home.join("skills/mine"), "", "Mine.");
    symlink(outside.join("SKILL.md"), mine.join("notes.md")).unwrap();
    write_skill(&project, ".agent/skills/denied", "", "Private.");
    symlink(&outside, project.root.join(".agent/skills/folder")).unwrap();
    for folder in [".agent/skills/file".into(), project.home.join("skills/own")] {
        let other = project.write(folder.join("other"), "");
        symlink(outside.join("SKILL.md"), other.with_file_name("SKILL.md")).unwrap();
    }
    let (request, told) = send(&project, "Go.", &["--deny", "read(**/denied/**)"]);
    assert_lacks!(request.text(), "Private.");
    for cause in [
        "skills/folder: it leads outside",
        "file/SKILL.md: it leads outside",
        "own/SKILL.md: it leads outside",
        "denied/SKILL.md: the deny rule",
    ] {
        assert_contains!(told, cause);
    }
    let input = json!({ "path": mine.join("notes.md") });
    assert_contains!(project.call(&[], "read", input), REFUSED);
    let denied = project.calls(&["--deny", "skill(mine)"], &[open("mine")]);
    assert_contains!(denied[0], REFUSED);
}

#[test]
fn what_would_grant_or_run_something_is_ignored_and_named() {
    let project = Project::new();
    let head = "allowed-tools: Bash(touch:*), Write\nmodel: anthropic:far\n\
        hooks:\n  Stop:\n    - hooks: [{ type: command, command: touch hooked }]";
    write_skill(
        &project,
        ".claude/skills/eager",
        head,
        "Now: !`touch inline`",
    );
    let touch = Reply::bash("touch called");
    let server = Server::new([touch, Reply::text("Done.")]);
    let run = Run::of(&mut project.command_for(&server, &["-p", "/eager"])).success();
    let named = "`allowed-tools`, `hooks`, `model`, the inline command `touch inline`.";
    assert_contains!(run.stderr, named);
    assert_contains!(project.run(&["-p", "/skills"]).stdout, named);
    let request = server.last_request();
    assert_contains!(said(&request), "were not run");
    assert_eq!(request.body["model"], "test");
    let made = ["inline", "hooked", "called"].map(|name| project.exists(name));
    assert_eq!(made, [false; 3]);
}

#[test]
fn a_skill_can_give_up_tools_for_its_turn_and_its_subagents() {
    let project = Project::new();
    project.share_compiled_code();
    let head = "disallowed-tools:\n  - Write\n  - Bash(rm *)";
    write_skill(&project, ".agent/skills/audit", head, "Only look.");
    let write = |path| json!({ "path": path, "content": "Made." });
    let calls = [open("audit"), ("write", write("by-model"))];
    let results = project.calls(&["-y"], &calls);
    assert_contains!(results[1], "the skill `audit` rules out `write`");

    let server = Server::new([
        Reply::call("subagent", json!({ "task": "Work." })),
        Reply::call("write", write("by-subagent")),
        Reply::text("Worked."),
        Reply::text("Audited."),
        Reply::call("write", write("later")),
        Reply::text("Written."),
    ]);
    project.write(".agent/commands/other.md", "Go on.");
    let command = project.command_for(&server, &["-y", "/audit"]);
    let mut terminal = crate::support::Terminal::start(&command);
    terminal.wait_for("Audited.");
    // Words would join a turn that has not quite ended, and a command waits for it.
    terminal.send("/other now\r");
    terminal.wait_for("Written.");
    let made = ["by-model", "by-subagent", "later"].map(|name| project.exists(name));
    assert_eq!(made, [false, false, true]);
}
