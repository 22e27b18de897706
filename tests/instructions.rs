//! The system prompt and the `AGENTS.md` files.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

/// The system prompt of one turn, and what the run printed on standard error.
fn system_prompt(project: &Project, flags: &[&str]) -> (String, String) {
    let server = Server::new([Reply::text("Ok.")]);
    let run = project.turn(&server, flags).success();
    (server.last_request().system(), run.stderr)
}

#[test]
fn instructions_run_from_the_user_down_to_the_current_directory() {
    let project = Project::new();
    project.write(project.home.join("AGENTS.md"), "<user>");
    project.write(project.user.join("AGENTS.md"), "<above>");
    project.write("AGENTS.md", "<root>");
    project.write("CLAUDE.md", "<shadowed>");
    project.write("a/CLAUDE.md", "<fallback>");
    project.write("a/b/agents.md", "<lower case>");
    project.write("a/b/c/AGENTS.md", "<deeper>");
    let marks = |flags: &[&str]| {
        let (prompt, _) = system_prompt(&project, flags);
        prompt
            .lines()
            .filter(|line| line.starts_with('<'))
            .collect::<String>()
    };
    assert_eq!(marks(&["-C", "a/b"]), "<user><root><fallback><lower case>");
    assert_eq!(marks(&["-C", "a/b", "--no-project"]), "<user>");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_prompt() {
    let project = Project::new();
    project.write("AGENTS.md", "One.\nTwo.\n");
    let clean = system_prompt(&project, &[]);
    project.write("AGENTS.md", "\u{feff}\r\nOne.\r\nTwo.\r\n\r\n");
    assert_eq!(system_prompt(&project, &[]), clean);
}

#[test]
fn instructions_are_reread_each_turn_behind_the_same_prefix() {
    let project = Project::new();
    project.write("AGENTS.md", "Old rule.");
    let (before, _) = system_prompt(&project, &[]);
    project.write("AGENTS.md", "New rule.");
    let (after, _) = system_prompt(&project, &["-c"]);
    assert_eq!(after, before.replace("Old rule.", "New rule."));
    assert!(before.len() < 1200, "{before}");
}

#[test]
fn a_deeper_file_is_added_once_when_a_file_under_it_is_first_touched() {
    let project = Project::new();
    project.write("lib/AGENTS.md", "Use tabs in lib.");
    project.write("lib/deep/a.txt", "a");
    project.write("top.txt", "top");
    let read = |path: &str| json!({ "path": path });
    let server = Server::new([
        Reply::call("read", read("top.txt")),
        Reply::call("read", read("lib/deep/a.txt")).and_call("read", read("lib/deep/a.txt")),
        Reply::text("Ok."),
        Reply::call("read", read("lib/deep/a.txt")),
        Reply::text("Ok."),
    ]);
    project.turn(&server, &[]).success();
    project.turn(&server, &["-c"]).success();
    let requests = server.requests();
    let counts: Vec<_> = requests
        .iter()
        .map(|request| request.text().matches("Use tabs").count())
        .collect();
    assert_eq!(counts, [0, 0, 1, 1, 1]);
    assert!(
        requests
            .iter()
            .all(|request| request.system() == requests[0].system())
    );
}

#[test]
fn the_prompt_settings_replace_and_add() {
    let project = Project::new();
    project.write("docs/rules.md", "From a file.");
    project.write("sub/keep", "");
    project.settings(&json!({
        "prompt": { "base": "Be a poet.", "append": "In French.", "files": ["docs/rules.md"] },
    }));
    let (prompt, _) = system_prompt(&project, &["-C", "sub"]);
    assert!(prompt.starts_with("Be a poet.\n"), "{prompt}");
    assert!(prompt.ends_with("From a file.\n\nIn French."), "{prompt}");
    assert_lacks!(prompt, "coding agent");
}

#[test]
fn a_file_that_may_not_or_cannot_load_is_named_and_left_out() {
    let project = Project::new();
    let secret = project.write(project.user.join("secret"), "hunter2");
    symlink(secret, project.root.join("AGENTS.md")).unwrap();
    project.write("denied.md", "hunter2");
    project.write("utf16.md", b"\xff\xfeh\0i\0");
    let files = ["denied.md", "../secret", "missing.md", "utf16.md"];
    project.settings(&json!({ "prompt": { "files": files } }));
    let (prompt, warnings) = system_prompt(&project, &["--deny", "read(denied.md)"]);
    assert_lacks!(prompt, "hunter2");
    for cause in [
        "AGENTS.md: it leads outside",
        "denied.md: the deny rule",
        "secret: it leads outside",
        "missing.md: No such file",
        "utf16.md: it is not UTF-8",
    ] {
        assert_contains!(warnings, cause);
    }
}

#[test]
fn a_repository_in_the_home_folder_is_no_workspace_for_what_is_below_it() {
    let project = Project::new();
    project.git(&["init", "-q", project.user.to_str().unwrap()]);
    project.write(project.user.join("notes/keep"), "");
    let (prompt, _) = system_prompt(&project, &["-C", "../notes"]);
    assert_contains!(
        prompt,
        format!("Workspace: {}/notes\n", project.user.display())
    );
}

#[test]
fn the_model_is_told_when_plan_mode_starts_and_ends() {
    let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("Ok.")));
    for flags in [
        &["--mode", "plan"][..],
        &["-c", "--mode", "plan"],
        &["-c"],
        &["-c"],
    ] {
        project.turn(&server, flags).success();
    }
    let sent = server.last_request().text();
    assert_eq!(
        (
            sent.matches("Plan mode is on").count(),
            sent.matches("Plan mode has ended").count()
        ),
        (1, 1)
    );
}
