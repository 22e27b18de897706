//! What `auto` mode asks about.

use serde_json::json;

use super::{AUTO, bash, expect, path_without_sandbox, sandboxed, turn};
use crate::{assert_contains, assert_lacks, support::Project};

#[test]
fn edits_run_but_what_is_outside_protected_or_denied_does_not() {
    let project = Project::new();
    let write = |path| ("write", json!({ "path": path, "content": "" }));
    let calls = [write("f"), write("../f"), write(".git/f"), bash("rm f")];
    let results = project.calls(&["--mode", "auto", "--deny", "bash(rm *)"], &calls);
    let is_refused = Vec::from_iter(results.iter().map(|it| it.starts_with("Refused")));
    assert_eq!(is_refused, [false, true, true, true]);
    assert!(project.exists("f"));
}

#[test]
fn no_flag_and_no_rule_approves_leaving() {
    let Some(project) = sandboxed() else { return };
    let flags = [&AUTO[..], &["-y", "--allow", "bash"]].concat();
    let leave = json!({ "command": "touch ../made", "outside": true });
    let results = project.calls(&flags, &[bash("touch ../made"), ("bash", leave)]);
    assert_contains!(results[0], r#"again with "outside": true"#);
    assert_contains!(results[1], "Refused: it would run outside the sandbox");
    assert!(!project.exists("../made"));
}

#[test]
fn a_line_runs_outside_if_the_settings_list_all_of_its_commands() {
    let Some(project) = sandboxed() else { return };
    project.settings(&json!({ "sandbox": { "outside": ["touch *", "Bash(echo *)"] } }));
    let cases = [
        ("touch ../a && echo made", "made"),
        ("touch ../b && true", "Read-only file system"),
        ("touch ../c $(true)", "Read-only file system"),
        ("echo > ../d", "outside the workspace"),
    ];
    expect(&project, &[], &cases);
    let made = ["../a", "../b", "../c", "../d"].map(|path| project.exists(path));
    assert_eq!(made, [true, false, false, false]);
}

#[test]
fn yes_does_not_let_a_listed_command_redirect_past_the_fence() {
    let Some(project) = sandboxed() else { return };
    project.settings(&json!({ "sandbox": { "outside": ["echo *"] } }));
    let cases = [
        ("echo > ../a", "outside the workspace"),
        ("echo > .mcp.json", "Refused"),
        ("echo > b", "[No output.]"),
    ];
    expect(&project, &["-y"], &cases);
    let made = ["../a", ".mcp.json", "b"].map(|path| project.exists(path));
    assert_eq!(made, [false, false, true]);
}

#[test]
fn an_untrusted_project_cannot_widen_the_sandbox() {
    let Some(project) = sandboxed() else { return };
    let wide = json!({ "sandbox": { "write": ["~"], "outside": ["*"] } });
    project.write(".agent/settings.json", wide.to_string());
    expect(&project, &[], &[("touch ~/f", "Read-only file system")]);
}

#[test]
fn with_no_sandbox_it_says_why_and_asks_in_spite_of_yes() {
    let broken = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    for (bwrap, why) in [
        (None, "apt install bubblewrap"),
        (Some(broken), "uid map: Permission denied. It needs"),
    ] {
        let project = Project::new();
        let path = path_without_sandbox(&project, bwrap);
        let (results, run) = turn(&project, vec![bash("printf x > f"), bash("pwd")], |agent| {
            agent
                .args(["-y", "--allow", "bash(pwd)"])
                .env("PATH", &path);
        });
        assert_contains!(results[0], "Refused: there is no sandbox here");
        assert_lacks!(results[1], "Refused");
        assert_eq!(run.stderr.matches(why).count(), 1, "{}", run.stderr);
        assert!(!project.exists("f"));
        let doctor = project.command(&["doctor"]).env("PATH", &path).output();
        assert_contains!(String::from_utf8(doctor.unwrap().stdout).unwrap(), "bwrap");
    }
}
