use std::fs;

use serde_json::json;

use super::{events, spill_path};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

#[test]
fn the_result_is_the_output_as_a_terminal_would_leave_it_and_any_failure() {
    let cases = [
        ("echo a; echo b >&2; echo c", "a\nb\nc"),
        ("true", "[No output.]"),
        ("echo a; exit 3", "a\n[Exit status 3.]"),
        ("kill -9 $$", "[Killed by signal 9.]"),
        (
            r"printf '1%%\r9%%\n\033[31mred\033[0m \351'",
            "9%\nred \u{fffd}",
        ),
        ("cd .git; A=1; [[ $PWD == */.git ]] && echo bash", "bash"),
        ("echo \"${PWD##*/} $A.\"", "work ."),
        ("yes | head -n 1", "y"),
    ];
    let calls = cases.map(|(command, _)| ("bash", json!({ "command": command })));
    assert_eq!(
        Project::new().calls(&["-y"], &calls),
        cases.map(|(_, result)| result)
    );
}

#[test]
fn a_command_starts_in_the_current_directory() {
    let project = Project::new();
    project.write("sub/f", "here");
    assert_eq!(project.bash(&["-y", "-C", "sub"], "cat f"), "here");
}

#[test]
fn nothing_waits_for_a_terminal_a_pager_or_an_editor() {
    let project = Project::new();
    project.git(&["commit", "--allow-empty", "-m", "First"]);
    project.git(&["config", "core.pager", "sleep 300"]);
    project.git(&["config", "core.editor", "sleep 300;:"]);
    let commit = "git -c user.name=A -c user.email=a@example.com commit --allow-empty";
    let cases = [
        ("read x </dev/tty", "Exit status 1"),
        ("cat; echo over", "over"),
        ("git --paginate log", "First"),
        (commit, "empty commit message"),
        (
            "echo url=https://example.com | git -c credential.helper= credential fill",
            "prompts disabled",
        ),
    ];
    let calls = cases.map(|(command, _)| ("bash", json!({ "command": command })));
    for (result, (_, expected)) in project.calls(&["-y"], &calls).iter().zip(cases) {
        assert_contains!(result, expected);
    }
}

#[test]
fn commands_inherit_the_environment_but_no_provider_key() {
    let project = Project::new();
    let lab = json!({ "api": "chat", "baseUrl": "http://127.0.0.1:1/v1", "apiKeyEnv": "LAB_KEY" });
    project.settings(&json!({ "providers": { "lab": lab } }));
    let server = Server::new([Reply::bash("env"), Reply::text("Ok")]);
    let mut agent = project.command_for(&server, &["-p", "Go.", "-y"]);
    Run::of(agent.env("LAB_KEY", "lab-key").env("OTHER", "kept")).success();
    let environment = &server.last_request().tool_results()[0];
    assert_contains!(environment, "OTHER=kept");
    for key in ["openai-key", "anthropic-key", "lab-key"] {
        assert_lacks!(environment, key);
    }
}

#[test]
fn a_shell_that_is_uninstalled_gives_way_to_the_next() {
    let project = Project::new();
    let folder = project.user.join("bin");
    project.write_program(folder.join("bash"), "#!/bin/sh\nrm \"$0\" && echo gone\n");
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let server = Server::new([
        Reply::bash("true"),
        Reply::bash("echo a"),
        Reply::text("Ok"),
    ]);
    let mut agent = project.command_for(&server, &["-p", "Go.", "-y"]);
    Run::of(agent.env("PATH", path)).success();
    assert_eq!(server.last_request().tool_results(), ["gone", "a"]);
}

#[test]
fn the_project_cannot_supply_the_shell() {
    let project = Project::new();
    project.write_program("bin/bash", "#!/bin/sh\necho impostor\n");
    let path = format!(
        "{}/bin:bin:{}",
        project.root.display(),
        std::env::var("PATH").unwrap()
    );
    let server = Server::new([Reply::bash("echo a"), Reply::text("Ok")]);
    Run::of(
        project
            .command_for(&server, &["-p", "Go.", "-y"])
            .env("PATH", path),
    )
    .success();
    assert_eq!(server.last_request().tool_results(), ["a"]);
}

#[test]
fn long_output_keeps_its_head_and_tail_and_the_rest_can_be_read() {
    let project = Project::new();
    let result = project.bash(&["-y", "-s", "one"], "seq 100000");
    assert!(result.starts_with("1\n2\n") && result.ends_with("\n100000"));
    let path = spill_path(&result);
    let whole: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
    assert!(project.read(path) == whole);
    let found = project.call(
        &["-s", "one"],
        "grep",
        json!({ "pattern": "^54321$", "path": path }),
    );
    assert_contains!(found, ":54321:54321");
}

#[test]
fn a_gigabyte_of_output_fills_neither_memory_nor_disk() {
    let project = Project::new();
    let command = "echo first; yes | head -c 1000000000; ps -o rss= -p $PPID";
    let result = project.bash(&["-y"], command);
    assert!(result.starts_with("first\ny\n") && result.len() < 50_000);
    let kilobytes: u64 = result.lines().last().unwrap().trim().parse().unwrap();
    assert!(kilobytes < 150_000, "{kilobytes}");
    assert!(fs::metadata(spill_path(&result)).unwrap().len() <= 16_000_000);
}

#[test]
fn a_failing_command_is_an_error_result() {
    let reply = Reply::bash("true").and_call("bash", json!({ "command": "false" }));
    let events = events(&Project::new(), reply);
    let finished = events
        .iter()
        .filter(|event| event["type"] == "tool_finished");
    assert_eq!(
        Vec::from_iter(finished.map(|event| &event["is_error"])),
        [false, true]
    );
}
