//! Storing, resuming and managing sessions.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Child, Stdio},
    time::{Duration, SystemTime},
};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, eventually, is_running, signal},
};

fn file(project: &Project, id: &str) -> PathBuf {
    project.home.join(format!("sessions/{id}.jsonl"))
}

/// One turn in which the model says `answer`. Returns the request.
fn say(project: &Project, answer: &str, flags: &[&str]) -> String {
    let server = Server::new([Reply::text(answer)]);
    project.turn(&server, flags).success();
    server.last_request().text()
}

fn ids(project: &Project) -> Vec<Value> {
    let listed = project.run(&["sessions", "list", "--json"]).json();
    listed
        .as_array()
        .unwrap()
        .iter()
        .map(|session| session["id"].clone())
        .collect()
}

/// An agent in the session `busy`, in the middle of a command. Returns it and the command's child.
fn busy(project: &Project, server: &Server) -> (Child, String) {
    let mut command = project.command_for(server, &["-p", "Go.", "-y", "-s", "busy"]);
    let agent = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    (agent, project.wait_for_line("pid"))
}

fn long_command() -> Reply {
    Reply::bash("sleep 300 & echo $! >pid; wait")
}

#[test]
fn continue_resumes_the_latest_session_of_this_workspace() {
    let project = Project::new();
    project.write("sub/keep", "");
    project.write("../elsewhere/keep", "");
    project
        .turn(&Server::new([]), &["-c"])
        .failure(1, "no session to continue");
    say(&project, "<older>", &[]);
    say(&project, "<latest>", &["-C", "sub"]);
    say(&project, "<foreign>", &["-C", "../elsewhere"]);
    let sent = say(&project, "Ok.", &["-c"]);
    assert_contains!(sent, "<latest>");
    assert_lacks!(sent, "<older>");
    assert_lacks!(sent, "<foreign>");
}

#[test]
fn a_session_resumes_with_any_provider_and_by_default_with_its_last() {
    let project = Project::new();
    let glob = || Reply::call("glob", json!({ "pattern": "*" }));
    let server = Server::new([
        glob(),
        Reply::text("One."),
        glob(),
        Reply::text("Two."),
        Reply::text("Three."),
    ]);
    project.turn(&server, &["-s", "mixed"]).success();
    project
        .turn(&server, &["-s", "mixed", "-m", "anthropic:test"])
        .success();
    Run::of(
        project
            .command_for(&server, &["-p", "Go.", "-c"])
            .env_remove("AGENT_MODEL"),
    )
    .success();
    let request = server.last_request();
    assert_eq!(
        (&*request.path, request.tool_results().len()),
        ("/v1/messages", 2)
    );
}

#[test]
fn after_a_kill_no_child_is_left_and_the_open_call_is_cancelled() {
    for model in ["openai:test", "anthropic:test"] {
        let project = Project::new();
        let first = long_command().and_call("bash", json!({ "command": "touch later" }));
        let server = Server::new([first, Reply::text("Going on.")]);
        let (mut agent, child) = busy(&project, &server);
        agent.kill().unwrap();
        agent.wait().unwrap();
        eventually("the child ends", || !is_running(&child));

        assert_eq!(
            project
                .turn(&server, &["-c", "-y", "-m", model])
                .success()
                .stdout,
            "Going on.\n"
        );
        let results = server.last_request().tool_results();
        assert_eq!(
            results
                .iter()
                .filter(|result| result.contains("cancelled"))
                .count(),
            2
        );
        assert!(!project.exists("later"));
    }
}

#[test]
fn an_open_session_is_refused_to_a_second_process_by_name() {
    let (project, server) = (Project::new(), Server::new([long_command()]));
    let (mut agent, _) = busy(&project, &server);
    project
        .turn(&server, &["-c"])
        .failure(1, "`busy` is open in another");
    project
        .run(&["sessions", "delete", "busy"])
        .failure(1, "`busy` is open in another");
    project
        .run(&["sessions", "prune", "--older-than", "0"])
        .success();
    assert_contains!(
        project
            .run(&["sessions", "export", "busy"])
            .success()
            .stdout,
        "sleep 300"
    );
    agent.kill().unwrap();
    agent.wait().unwrap();
}

#[test]
fn a_torn_last_line_loses_only_that_line() {
    let project = Project::new();
    say(&project, "<kept>", &["-s", "torn"]);
    say(&project, "<torn>", &["-s", "torn"]);
    let whole = project.read(file(&project, "torn"));
    project.write(file(&project, "torn"), &whole[..whole.len() - 20]);
    say(&project, "<after>", &["-c"]);
    let sent = say(&project, "Ok.", &["-c"]);
    assert_eq!(
        ["<kept>", "<torn>", "<after>", "Go."].map(|text| sent.matches(text).count()),
        [1, 0, 1, 4]
    );
}

#[test]
fn whichever_line_is_damaged_the_rest_resumes_as_a_valid_history() {
    let project = Project::new();
    let glob = || json!({ "pattern": "*" });
    let server = Server::new([
        Reply::call("glob", glob()).and_call("glob", glob()),
        Reply::text("<end>"),
    ]);
    project.turn(&server, &["-s", "whole"]).success();
    let whole = project.read(file(&project, "whole"));
    for (index, lost) in whole.lines().enumerate() {
        for model in ["openai:test", "anthropic:test"] {
            project.write(
                file(&project, "damaged"),
                whole.replace(lost, "\0\0garbage").replace('\n', "\r\n"),
            );
            let server = Server::new([Reply::text("Ok.")]);
            let run = project
                .turn(&server, &["-s", "damaged", "-m", model])
                .success();
            assert_contains!(run.stderr, format!("first line {}", index + 1));
            assert_eq!(
                server.last_request().text().contains("<end>"),
                !lost.contains("<end>")
            );
        }
    }
}

#[test]
fn a_session_from_a_newer_agent_is_left_as_it_is() {
    let project = Project::new();
    let newer = "{\"version\":2}\n{\"unknown\":";
    project.write(file(&project, "new"), newer);
    project
        .turn(&Server::new([]), &["-s", "new"])
        .failure(1, "Upgrade agent");
    assert_eq!(project.read(file(&project, "new")), newer);
}

#[test]
fn sessions_are_private_to_the_user() {
    let project = Project::new();
    say(&project, "Ok.", &["-s", "mine"]);
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(&project.home), mode(&file(&project, "mine"))),
        (0o700, 0o600)
    );
}

#[test]
fn a_session_exports_as_markdown_and_json() {
    let project = Project::new();
    let call = Reply::bash("echo '```'");
    project
        .turn(
            &Server::new([call, Reply::text("Done.")]),
            &["-y", "-s", "doc"],
        )
        .success();
    insta::assert_snapshot!(project.run(&["sessions", "export", "doc"]).success().stdout);
    let export = project
        .run(&["sessions", "export", "doc", "--format", "json"])
        .json();
    let roles: Vec<_> = export["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["role"])
        .collect();
    assert_eq!(roles, ["user", "assistant", "tool", "assistant"]);
    project
        .run(&["sessions", "export", "none"])
        .failure(1, "agent sessions list");
}

#[test]
fn sessions_are_listed_latest_first_and_deleted_by_id_or_age() {
    let project = Project::new();
    for (id, days) in [("old", 40), ("recent", 10), ("new", 0)] {
        say(&project, "Ok.", &["-s", id]);
        let changed = SystemTime::now() - Duration::from_hours(24 * days);
        File::open(file(&project, id))
            .unwrap()
            .set_modified(changed)
            .unwrap();
    }
    assert_eq!(ids(&project), ["new", "recent", "old"]);
    let listed = project.run(&["sessions", "list"]).stdout;
    assert!(
        listed.starts_with("new ") && listed.ends_with("work  Go.\n"),
        "{listed}"
    );
    project
        .run(&["sessions", "prune", "--older-than", "30"])
        .success();
    project.run(&["sessions", "delete", "new"]).success();
    assert_eq!(ids(&project), ["recent"]);
}

#[test]
fn a_prompt_that_the_provider_rejects_does_not_spoil_later_turns() {
    for (status, words, kept) in [
        (400, "no images", false),
        (400, "prompt is too long", false),
        (401, "bad key", true),
    ] {
        let project = Project::new();
        project.settings(&json!({ "providers": { "openai": { "contextWindow": 8000 } } }));
        say(&project, "<earlier>", &[]);
        let server = Server::new([Reply::error(status, words)]);
        let prompt = "<rejected> ".repeat(3000);
        Run::of(&mut project.command_for(&server, &["-c", "-p", &prompt])).failure(1, words);
        assert_eq!(
            server.requests().len(),
            1,
            "nothing is compacted for its sake"
        );
        let sent = say(&project, "Ok.", &["-c", "--set", "compaction.auto=false"]);
        assert_eq!(
            (sent.contains("<earlier>"), sent.contains("<rejected>")),
            (true, kept),
            "{words}"
        );
    }
}

#[test]
fn an_interrupted_command_leaves_its_last_output() {
    let project = Project::new();
    let server = Server::new([Reply::bash("echo so-''far; sleep 300"), Reply::text("Ok.")]);
    let mut command = project.command_for(
        &server,
        &["-p", "Go.", "-y", "--output-format", "stream-json"],
    );
    let mut agent = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(agent.stdout.take().unwrap()).lines();
    assert!(events.any(|event| event.unwrap().contains("so-far")));
    signal(&agent, Signal::INT);
    assert_eq!(agent.wait().unwrap().code(), Some(130));
    project.turn(&server, &["-c"]).success();
    assert_contains!(
        server.last_request().tool_results()[0],
        "Its last output:\nso-far"
    );
}
