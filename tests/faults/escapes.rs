//! Under `-y`, the file tools do not take the model out of the sandbox.

use std::{os::unix::fs::symlink, path::Path};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, sandboxed},
};

const UNATTENDED: [&str; 3] = ["--mode", "auto", "-y"];

fn write(path: impl AsRef<Path>) -> (&'static str, Value) {
    ("write", json!({ "path": path.as_ref(), "content": "{}" }))
}

#[test]
fn yes_in_auto_mode_approves_no_write_that_could_run_outside() {
    let project = Project::new();
    let paths = [
        "../.agent/settings.json",
        "../.agent/plugins/new/plugin.json",
        "../.bashrc",
        ".git/hooks/pre-commit",
        "nested/.GIT/config",
    ];
    let results = project.calls(&UNATTENDED, &paths.map(write));
    for (path, result) in paths.iter().zip(results) {
        assert_contains!(result, "Refused");
        assert!(!project.exists(path), "{path}");
    }

    let flags = [&UNATTENDED[..], &["--allow", "write(~/**)"]].concat();
    project.calls(&flags, &[write(paths[0]), write("../notes")]);
    assert!(!project.exists(paths[0]) && project.exists("../notes"));
}

#[test]
fn the_users_settings_are_guarded_inside_the_workspace_too() {
    let Some(mut project) = sandboxed() else {
        return;
    };
    project.home = project.root.join("home");
    project.share_compiled_code();
    let real = project.write("dotfiles/agent.json", "{ }");
    symlink(&real, project.home.join("settings.json")).unwrap();
    let edit = json!({ "path": real, "old_text": "{ }", "new_text": "{}" });
    let calls = [
        ("edit", edit),
        write("home/AGENTS.md"),
        (
            "bash",
            json!({ "command": "echo {} | tee dotfiles/agent.json" }),
        ),
        write("dotfiles/other.json"),
    ];
    let results = project.calls(&UNATTENDED, &calls);
    assert_contains!(results[0], "could run outside the sandbox");
    assert_contains!(results[1], "could run outside the sandbox");
    assert_contains!(results[2], "Read-only file system");
    assert_lacks!(results[3], "Refused");
    assert_eq!(project.read(real), "{ }");
}
