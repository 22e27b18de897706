//! `AGENT_LOG`.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

#[test]
fn it_tells_what_happened_with_no_secret_and_none_of_the_conversation() {
    let project = Project::new();
    project.write("a.txt", "the file's words");
    let token = format!("ghp_{}", "A1".repeat(18));
    let echo = format!("Bad openai-key, {token}, hunter2-horse and ftp://me:p4ss@example.com/x");
    let server = Server::new([
        Reply::call("read", json!({ "path": "a.txt" })),
        Reply::error(400, format!("{echo}\nforged line")),
    ]);
    let path = project.user.join("run.log");
    let mut command = project.command_for(&server, &["-p", "my private prompt"]);
    command.env("AGENT_LOG", &path);
    Run::of(command.env("DB_PASSWORD", "hunter2-horse")).failure(1, "answered 400");

    let log = project.read(&path);
    let told = ["/v1/chat/completions", "status=400", "name=\"read\"", "Bad"];
    told.iter().for_each(|text| assert_contains!(log, text));
    let secrets = ["openai-key", &token, "hunter2", "p4ss"];
    for text in secrets.iter().chain(&["private prompt", "file's words"]) {
        assert_lacks!(log, text);
    }
    assert!(log.lines().all(|line| line.starts_with("20")), "{log}");
    let mode = fs::metadata(&path).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_switch_or_a_level_names_no_file_and_a_bad_path_is_explained() {
    let project = Project::new();
    let run = |value| Run::of(project.command(&["plugin", "list"]).env("AGENT_LOG", value));
    let usual = project.home.join("debug.log");
    run("0").success();
    assert!(!usual.exists());
    run("1").success();
    run("Debug").success();
    assert_eq!(project.read(&usual).matches("started").count(), 2);
    assert!(!["0", "1", "Debug"].iter().any(|it| project.exists(it)));
    run("no/such/run.log").failure(2, "AGENT_LOG=no/such/run.log");
}
