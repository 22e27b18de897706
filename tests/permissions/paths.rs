//! Where a path leads, and the rules about that.

use std::os::unix::fs::symlink;

use super::{
    Fate::{Asks, Denied, Runs},
    assert_all, bash, edit, glob, grep, read, write,
};
use crate::{assert_contains, assert_lacks, support::Project};

fn link(project: &Project, name: &str, target: &str) {
    symlink(target, project.root.join(name)).unwrap();
}

#[test]
fn a_path_is_judged_and_shown_where_it_leads() {
    let project = Project::new();
    project.write("../outside/f", "old");
    project.write("../work-too/f", "old");
    link(&project, "v", "../outside");
    link(&project, "dangling", "../outside/later");
    let calls = [
        read("v/f"),
        write("v/new"),
        write("dangling"),
        edit("v/f"),
        grep("v"),
        glob("v/*"),
        glob("../outside/*"),
        glob(&format!("{}/outside/**", project.user.display())),
        read("~/outside/f"),
        read("missing/../v/f"),
        read("v/../outside/f"),
    ];
    for result in project.calls(&["--mode", "edit"], &calls) {
        assert_contains!(
            result,
            format!("Refused: {}/outside", project.user.display())
        );
    }
    assert_all(&project, &[], &[read("../work-too/f"), glob("..")], Asks);
    assert_all(
        &project,
        &["--allow", "write(**)", "--allow", "write(v/**)"],
        &calls,
        Asks,
    );
    assert!(!project.exists("v/new") && !project.exists("dangling"));

    assert_all(&project, &["-y"], &calls, Runs);
    assert_eq!(project.read("../outside/later"), "new");
}

#[test]
fn an_added_folder_is_part_of_the_workspace() {
    let project = Project::new();
    project.write("../other/f", "old");
    let flags = ["--add-dir", "../other", "--mode", "edit"];
    assert_all(
        &project,
        &flags,
        &[read("../other/f"), grep("../other"), edit("../other/f")],
        Runs,
    );
    assert_all(
        &project,
        &flags,
        &[write("../f"), write("../other/.git/config")],
        Asks,
    );
    assert_all(&project, &flags[..2], &[write("../other/g")], Asks);
    assert_eq!(project.read("../other/f"), "new");
}

#[test]
fn a_protected_path_asks_whatever_the_mode_and_the_rules() {
    let project = Project::new();
    link(&project, "innocent", ".git/hooks");
    link(&project, ".claude", "settings");
    let calls = [
        ".git/hooks/pre-commit",
        ".GIT/x",
        "vendor/lib/.git",
        ".agent/x",
        ".Agents/x",
        ".claude/x",
        ".MCP.json",
        "innocent/pre-push",
        "settings/y",
    ]
    .map(write);
    let flags = [
        "--mode",
        "edit",
        "--allow",
        "write",
        "--allow",
        "write(.git/**)",
    ];
    assert_all(&project, &flags, &calls, Asks);
    assert_all(
        &project,
        &flags,
        &[write(".gitignore"), write(".github/x"), read(".git/HEAD")],
        Runs,
    );
    assert!(!project.exists(".git/hooks/pre-commit"));
    assert_all(&project, &["-y"], &calls[..1], Runs);
    assert!(project.exists(".git/hooks/pre-commit"));
}

#[test]
fn the_agents_private_folders_are_out_of_reach_even_from_the_home_folder() {
    let project = Project::new();
    project.write("../.agent/keys/lab", "old secret");
    project.write("../notes", "no secret");
    link(&project, "k", "../.agent/keys");
    let flags = ["-C", "..", "-y", "--allow", "*"];
    let calls = [
        read(".agent/keys/lab"),
        read(".agent/KEYS/lab"),
        read("work/k/lab"),
        edit(".agent/keys/lab"),
        write(".agent/trust/new"),
        write(".agent/cache/new"),
        grep(".agent/keys"),
        glob(".agent/keys/*"),
        bash("cat < .agent/keys/lab"),
        read("/proc/self/environ"),
    ];
    assert_all(&project, &flags, &calls, Denied);
    let results = project.calls(&flags, &[grep("."), glob("lab")]);
    assert_contains!(results[1], "No matches");
    assert_lacks!(results[0], "old secret");
    assert_contains!(project.calls(&flags, &[grep("notes")])[0], "no secret");
}

#[test]
fn a_deny_rule_about_reading_covers_every_tool() {
    let project = Project::new();
    for path in [".env", "sub/.ENV", "secrets/deep/key", "certs/a.pem"] {
        project.write(path, "old hidden");
    }
    project.write("certs/a.txt", "shown");
    link(&project, "alias", ".env");
    let rules = ["read(.env)", "read(secrets/**)", "read(certs/*.pem)"];
    project.settings(&serde_json::json!({ "permissions": { "deny": rules } }));
    let calls = [
        read(".env"),
        read("sub/../.env"),
        read("sub/.ENV"),
        read("alias"),
        read("secrets/deep/key"),
        edit(".env"),
        grep(".env"),
        grep("secrets"),
        glob("secrets/**"),
    ];
    assert_all(&project, &["-y", "--allow", "read"], &calls, Denied);
    let note = "[Files that you may not read were left out.]";
    assert_eq!(
        project.calls(&["-y"], &[grep("."), glob("*")]),
        [
            format!("certs/a.txt:1:shown\n{note}"),
            format!("alias\ncerts/a.txt\n{note}")
        ]
    );
}

#[test]
fn a_deny_rule_about_writing_covers_every_tool() {
    let project = Project::new();
    project.write("Cargo.lock", "old");
    let calls = [
        edit("Cargo.lock"),
        write("sub/new.lock"),
        bash("ls >> Cargo.lock"),
    ];
    for rule in ["write(*.lock)", "edit(*.lock)"] {
        let flags = ["-y", "--deny", rule];
        assert_all(&project, &flags, &calls, Denied);
        assert_all(&project, &flags, &[read("Cargo.lock"), write("f")], Runs);
    }
    assert_eq!(project.read("Cargo.lock"), "old");
}

#[test]
fn rules_start_at_the_root_and_tools_at_the_current_directory() {
    let project = Project::new();
    project.write("src/private/f", "old");
    project.write("top", "old");
    let flags = [
        "-C",
        "src",
        "--allow",
        "write(src/*.rs)",
        "--deny",
        "read(src/private)",
    ];
    assert_all(&project, &flags, &[write("a.rs"), read("../top")], Runs);
    assert_all(
        &project,
        &flags,
        &[write("src/a.rs"), write("../a.rs"), write("a.md")],
        Asks,
    );
    assert_all(&project, &flags, &[read("private/f")], Denied);
    assert!(project.exists("src/a.rs"));
}

#[test]
fn a_deny_rule_for_any_depth_holds_in_added_folders_and_outside() {
    let project = Project::new();
    let calls = ["a/keys/x.pem", "../added/keys/x.pem", "../far/keys/x.pem"].map(read);
    for pattern in ["x.pem", "**/*.pem", "**/keys/**", "**/keys/", "**/keys/x.*"] {
        project.write("../added/f", "old");
        let rule = format!("read({pattern})");
        let flags = ["-y", "--add-dir", "../added", "--deny", &rule];
        assert_all(&project, &flags, &calls, Denied);
        assert_all(&project, &flags, &[read("../added/f")], Runs);
    }
}

#[test]
fn a_deny_rule_may_be_quoted_or_hold_alternatives() {
    let project = Project::new();
    for (rule, path) in [
        (r#"read(".env")"#, ".env"),
        ("Read( './.env' )", ".env"),
        ("read({.env,*.pem})", "sub/a.pem"),
        ("read(a[,]b)", "a,b"),
        (r"read(a\,b)", "a,b"),
        ("read((a)/(b))", "(a)/(b)"),
        ("read($id.tsx)", "$id.tsx"),
        ("read(**)", "../f"),
    ] {
        assert_all(&project, &["-y", "--deny", rule], &[read(path)], Denied);
    }
}
