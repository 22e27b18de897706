//! Skills and Markdown files as slash commands.

use super::*;
use crate::support::Terminal;

#[test]
fn a_command_sends_its_file_with_the_arguments_in_place() {
    let project = Project::new();
    let file = "\u{feff}---\r\ndescription: Fix: an issue\r\n---\r\nFix $1 by $2 ($ARGUMENTS).\r\n";
    project.write(".claude/commands/fix.md", file);
    project.write(".agent/commands/git/commit.md", "Commit it.");
    project.write(project.user.join(".claude/commands/status.md"), "Sum up.");
    let kit = write_kit(&project);
    project.write(kit.join("commands/fix.md"), "The kit's fix.");
    project.trust_plugin("kit");
    for (line, expected) in [
        ("/fix #12 'a test'", "Fix #12 by a test (#12 'a test')."),
        ("/git:commit soon", "Commit it.\n\nARGUMENTS: soon"),
        ("/commit", "Commit it."),
        ("/user:status", "Sum up."),
        ("/kit:fix", "The kit's fix."),
    ] {
        let (request, told) = send(&project, line, &[]);
        assert_contains!(said(&request), expected);
        assert_lacks!(said(&request), "description");
        assert_eq!(told, "");
    }
    assert_lacks!(send(&project, "Go.", &[]).0.text(), "Fix: an issue");
}

#[test]
fn front_matter_says_who_can_start_a_skill() {
    let project = Project::new();
    let head = "description: Ships it.\ndisable-model-invocation: True";
    write_skill(&project, ".agent/skills/ship", head, "Ship to $1.");
    write_skill(
        &project,
        ".agent/skills/lore",
        "user-invocable: no",
        "Lore.",
    );
    assert_lacks!(send(&project, "Go.", &[]).0.text(), "Ships it.");
    let search = ("tool_search", json!({ "query": "ship" }));
    let results = project.calls(&[], &[open("ship"), search, open("lore")]);
    assert_contains!(results[0], "Only the user can start /ship.");
    assert_contains!(results[1], "No tool matches");
    assert_contains!(results[2], "Lore.");

    assert_contains!(said(&send(&project, "/ship prod", &[]).0), "Ship to prod.");
    assert_eq!(said(&send(&project, "/lore", &[]).0), "/lore");
}

#[test]
fn a_command_attaches_only_the_workspaces_files_that_rules_allow() {
    let project = Project::new();
    for path in ["style.md", "typed.md", "denied.md", "../outside.md"] {
        project.write(path, format!("Text of {path}"));
    }
    let file = "Check $1 by @style.md, @denied.md and @../outside.md. Ask @someone.";
    project.write(".agent/commands/check.md", file);
    let flags = ["-y", "--deny", "read(denied.md)"];
    let said = said(&send(&project, "/check @typed.md", &flags).0);
    assert_contains!(said, "Text of style.md");
    assert_contains!(said, "Text of typed.md");
    assert_eq!(said.matches("Text of").count(), 2);
}

#[test]
fn a_new_command_comes_up_in_the_menu_and_shows_as_it_was_typed() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Answered.")]));
    project.share_compiled_code();
    project.write(".claude/commands/git/old.md", "Old.");
    let mut terminal = Terminal::start(&project.command_for(&server, &[]));
    terminal.wait_for("openai:test");
    terminal.send("/git:");
    terminal.wait_for("/git:old");
    let file = "---\ndescription: Tags it\nargument-hint: [version]\n---\nTag as $1.";
    project.write(".claude/commands/git/tag.md", file);
    terminal.wait_for("[version] · Tags it");
    terminal.send("tag v2\r");
    let screen = terminal.wait_for("Answered.");
    assert_eq!(screen.matches("/git:tag v2").count(), 1, "{screen}");
    assert_lacks!(screen, "Tag as");
    assert_contains!(said(&server.last_request()), "Tag as v2.");
}
