//! A task goes in, and an answer comes out.

use super::*;
use crate::{
    assert_contains, assert_lacks,
    support::{eventually, is_running},
};

#[test]
fn a_subagent_starts_empty_and_only_its_answer_comes_back() {
    let project = Project::new();
    project.write("notes", "the long text");
    project.write("AGENTS.md", "Be kind.");
    let read = Reply::call("read", json!({ "path": "notes" }));
    let server = model_for("", vec![read, Reply::text("It is long.")]);
    let run = project
        .turn(&server, &["--output-format", "json"])
        .success();

    let child = last_of(&server, "Work.");
    assert_lacks!(json!(child.messages()[1..]), GO);
    assert_contains!(child.system(), "You are a subagent.");
    assert_contains!(child.system(), "Be kind.");
    assert_contains!(child.tool_results()[0], "the long text");
    let parent = last_of(&server, GO);
    assert_eq!(parent.tool_results(), ["It is long."]);
    assert_lacks!(parent.text(), "the long text");

    let usage = &run.json()["usage"];
    assert_eq!([&usage["input_tokens"], &usage["output_tokens"]], [40, 20]);
    assert_contains!(project.run(&["-c", "-p", "/status"]).stdout, "40 in");
}

#[test]
fn the_calls_of_one_reply_run_at_once() {
    let project = Project::new();
    let reply = (1..8).fold(delegate("0"), |reply, task| {
        reply.and_call("subagent", json!({ "task": task.to_string() }))
    });
    let meet = "until [ $(ls here-* | wc -l) -eq 8 ]; do sleep 0.05; done";
    let server = Server::scripted(move |request| {
        match (&*task_of(request), request.tool_results().is_empty()) {
            (GO, true) => reply.clone(),
            (task, true) => {
                let command = format!("touch here-{task}; {meet}; echo met");
                Reply::call("bash", json!({ "command": command, "timeout": 60 }))
            }
            (task, false) => Reply::text(format!("{task} {}", request.tool_results()[0].trim())),
        }
    });
    project.turn(&server, &["-y"]).success();
    let expected = Vec::from_iter((0..8).map(|task| format!("{task} met")));
    assert_eq!(last_of(&server, GO).tool_results(), expected);
}

#[test]
fn one_in_the_background_is_a_job() {
    let start = json!({ "task": "Work.", "background": true });
    let parent = vec![
        Reply::call("subagent", start),
        Reply::call("job", json!({ "action": "wait", "id": 1 })),
        Reply::text("Done."),
    ];
    let server = model([(GO, parent), ("Work.", vec![Reply::text("Found it.")])]);
    Project::new().turn(&server, &[]).success();
    let results = last_of(&server, GO).tool_results();
    assert_contains!(results[0], "Started job 1.");
    assert_contains!(results[1], "Found it.");
}

#[test]
fn one_in_the_background_ends_with_the_session() {
    let start = Reply::call("subagent", json!({ "task": "Work.", "background": true }));
    let endless = vec![Reply::text("Never").hang()];
    let server = model([(GO, then_done(start)), ("Work.", endless)]);
    let flags = ["--output-format", "stream-json"];
    let run = Project::new().turn(&server, &flags).success();
    let ended = json!({ "type": "subagent_ended", "id": 1, "stop_reason": "cancelled" });
    assert!(run.events().contains(&ended), "{}", run.stdout);
}

#[test]
fn a_subagents_jobs_end_with_it() {
    let project = Project::new();
    let job = json!({ "command": "echo $$ >pid; exec sleep 600", "background": true });
    let wait = json!({ "command": "until [ -s pid ]; do sleep 0.05; done" });
    let child = Reply::call("bash", job).and_call("bash", wait);
    let server = model_for("", then_done(child));
    let terminal = open(&project, &server, &["-y"]);
    terminal.wait_for("Its job ended with it");
    eventually("the job has gone", || !is_running(&project.read("pid")));
}

#[test]
fn the_depth_is_bounded() {
    let server = model([
        (GO, then_done(delegate("One."))),
        ("One.", then_done(delegate("Two."))),
        ("Two.", then_done(delegate("Three."))),
    ]);
    Project::new().turn(&server, &[]).success();
    let results = last_of(&server, "Two.").tool_results();
    assert_contains!(results[0], "There is no tool `subagent`");

    let (project, input) = (Project::new(), json!({ "task": "One." }));
    let result = project.call(&["--set", "subagents.maxDepth=0"], "subagent", input);
    assert_contains!(result, "There is no tool `subagent`");
}

#[test]
fn a_failure_or_a_limit_is_told_to_the_parent() {
    let project = Project::new();
    project.write(".agent/agents/brief.md", "---\nmaxTurns: 1\n---\nHurry.");
    let glob = Reply::call("glob", json!({ "pattern": "*" }));
    for (agent, replies, expected) in [
        ("", vec![Reply::error(400, "No luck.")], "No luck."),
        (
            "brief",
            then_done(glob),
            "Done.\n[The subagent is unfinished",
        ),
        (
            "other",
            vec![],
            "no agent `other`. Leave `agent` out, or name one of these: brief.",
        ),
    ] {
        let server = model_for(agent, replies);
        project.turn(&server, &[]).success();
        assert_contains!(last_of(&server, GO).tool_results()[0], expected);
    }
    let blank = project.call(&[], "subagent", json!({ "task": " " }));
    assert_contains!(blank, "The task is empty.");
}

#[test]
fn a_call_in_another_agents_words_works() {
    let input =
        json!({ "description": "x", "prompt": "Work.", "subagent_type": "general-purpose" });
    let answer = vec![Reply::text("Worked.")];
    let server = model([
        (GO, then_done(Reply::call("Task", input))),
        ("Work.", answer),
    ]);
    Project::new().turn(&server, &[]).success();
    assert_eq!(last_of(&server, GO).tool_results(), ["Worked."]);
}

#[test]
fn scripts_see_each_step_and_can_tell_whose_it_is() {
    let (project, server) = (Project::new(), model_for("", then_done(write("a"))));
    let flags = ["-y", "--output-format", "stream-json"];
    let events = project.turn(&server, &flags).success().events();
    let calls = events.iter().flat_map(|event| {
        let own = (event["type"] == "tool_started").then(|| event["name"].clone());
        let nested = &event["event"];
        own.or((nested["type"] == "tool_started").then(|| json!([event["id"], nested["name"]])))
    });
    assert_eq!(Value::from_iter(calls), json!(["subagent", [1, "write"]]));

    let server = model_for("", then_done(write("b")));
    let run = project.turn(&server, &["-y"]).success();
    assert_contains!(
        run.stderr,
        "• subagent Work.\n  ◆ 1: general on openai:test\n"
    );
    assert_contains!(run.stderr, "  • 1: write b\n");
    assert_eq!(run.stdout, "Done.\n");
}
