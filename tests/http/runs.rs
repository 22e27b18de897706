//! Runs: their events, their questions, and how many there can be.

use serde_json::{Value, json};

use super::{id_of, model, saying, serve, writing};
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

#[test]
fn a_run_outlives_its_client_who_attaches_again_and_misses_nothing() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let stream = format!("{thread}/run/stream");
    let mut seen = Vec::from_iter(served.stream(&thread, writing("a")).take(2));
    let mut rest = served.attach(&stream, seen[1].0);
    while seen.last().unwrap().1["type"] != "question" {
        seen.push(rest.next().unwrap());
    }
    drop(rest);

    let (last, question) = seen.last().unwrap().clone();
    let state = served.get(&thread);
    assert_eq!(state["question"]["question"], question["question"]);
    assert_eq!(state["replay"]["messages"], 0);
    assert_eq!(served.texts(&thread).len(), 2, "an open call has no result");
    let approval = format!("{thread}/approvals/{}", question["id"]);
    let unfit = served.post(&approval, json!({ "kind": "text", "text": "yes" }));
    unfit.refused(400, "invalid");
    served.post(&approval, json!({ "kind": "yes" })).text(204);
    let again = served.post(&approval, json!({ "kind": "yes" }));
    again.refused(404, "not_found");
    seen.extend(served.attach(&stream, last));

    assert!(seen.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0));
    assert_eq!(seen.last().unwrap().1["stop_reason"], "end_turn");
    assert_eq!(project.read("a"), "hi\n");
    let replayed = served.call(&format!("GET {stream}"), Value::Null);
    assert_eq!(Vec::from_iter(replayed), seen);
    let messages = served.get(&format!("{thread}/messages"));
    assert_contains!(messages["messages"][2]["diff"], "+hi");

    drop(served);
    let served = serve(&project, &model, &[]);
    served.attach(&stream, last).refused(410, "gone");
}

#[test]
fn a_plain_run_declines_a_question_unless_a_client_is_attached() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let result = served.run(&thread, writing("a"));
    assert_contains!(result["refused"][0]["reason"], "no client was attached");
    assert!(!project.exists("a"));

    let mut events = served.call(&format!("GET {thread}/events"), Value::Null);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| served.run(&thread, writing("b")));
        let approval = format!("{thread}/approvals/{}", events.until("question")["id"]);
        served.post(&approval, json!({ "kind": "yes" })).text(204);
        assert_eq!(run.join().unwrap()["refused"], json!([]));

        let run = scope.spawn(|| served.run(&thread, writing("c")));
        events.until("question");
        drop(events);
        assert_eq!(run.join().unwrap()["refused"][0]["tool"], "write");
    });
    assert_eq!((project.exists("b"), project.exists("c")), (true, false));
}

#[test]
fn a_busy_thread_gets_409_and_a_full_server_429_until_the_run_is_cancelled() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &["--max-runs", "1"]);
    let (thread, other) = (served.thread(), served.thread());
    let mut events = served.stream(&thread, saying("hang"));
    events.until("text_delta");
    for route in ["run", "run/stream", "messages"] {
        let second = served.post(&format!("{thread}/{route}"), saying("Hi"));
        second.refused(409, "busy");
    }
    let delete = served.call(&format!("DELETE {thread}"), Value::Null);
    delete.refused(409, "busy");
    let full = served.stream(&other, saying("Hi"));
    assert_contains!(full.head, "retry-after");
    full.refused(429, "too_many_runs");
    let named = served.call(&format!("PATCH {thread}/title"), json!({ "title": "T" }));
    assert_eq!(named.json(200)["running"], true);

    let cancel = || {
        served
            .post(&format!("{thread}/cancel"), Value::Null)
            .json(200)
    };
    assert_eq!(cancel(), json!({ "cancelled": true }));
    assert_eq!(served.run(&other, saying("Hi"))["text"], "You said: Hi");
    assert_eq!(events.until("result")["stop_reason"], "cancelled");
    assert_eq!(events.next(), None);
    assert_eq!(cancel(), json!({ "cancelled": false }));
}

#[test]
fn a_message_sent_during_a_run_joins_it() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let mut events = served.stream(&thread, writing("a"));
    let approval = format!("{thread}/approvals/{}", events.until("question")["id"]);
    let queued = served.post(&format!("{thread}/interject"), saying("Also this"));
    let id = queued.json(202)["id"].take();
    served.post(&approval, json!({ "kind": "no" })).text(204);
    let dequeued = json!({ "type": "dequeued", "id": id, "sent": true });
    assert_eq!(events.until("dequeued"), dequeued);
    assert_eq!(events.until("result")["text"], "You said: Also this");
}

#[test]
fn a_plan_and_the_work_that_its_approval_starts_are_one_run() {
    let write = Reply::call("write", json!({ "path": "a", "content": "hi" }));
    let model = Server::new([
        Reply::text("1. Look\n2. Write"),
        write,
        Reply::text("Done."),
    ]);
    let project = Project::new();
    let served = serve(&project, &model, &["--mode", "edit"]);
    let thread = served.thread();
    let mode = served.call(&format!("PATCH {thread}/mode"), json!({ "mode": "plan" }));
    mode.text(204);
    let mut events = served.stream(&thread, saying("Go"));
    let question = events.until("question");
    assert_eq!(question["question"]["asker"], "plan");
    let approval = format!("{thread}/approvals/{}", question["id"]);
    served
        .post(&approval, json!({ "kind": "choice", "index": 0 }))
        .text(204);
    assert_eq!(events.until("result")["text"], "Done.");
    assert!(project.exists("a"));
}

#[test]
fn commands_run_only_as_commands_and_a_fork_is_another_thread_in_the_same_mode() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let command = |line| served.run(&thread, json!({ "command": line }));
    assert_eq!(
        served.run(&thread, saying("/new"))["text"],
        "You said: /new"
    );
    assert_eq!(command("/nonsense")["is_error"], true);
    let mode = served.call(&format!("PATCH {thread}/mode"), json!({ "mode": "plan" }));
    mode.text(204);

    for (line, count) in [("/fork", 2), ("/new", 0)] {
        let other = format!("/threads/{}", command(line)["session_id"].as_str().unwrap());
        assert_ne!(other, thread);
        assert_eq!(served.get(&other)["status"]["mode"], "plan");
        served.run(&other, saying("Hi"));
        let texts = served.texts(&other);
        assert_eq!(texts.iter().position(|text| text == "Hi"), Some(count));
    }
    assert_eq!(
        served.run(&thread, saying("Back"))["session_id"],
        id_of(&thread)
    );
    assert_eq!(
        served.texts(&thread)[..3],
        ["/new", "You said: /new", "Back"]
    );
}

#[test]
fn a_rewind_asks_first_and_so_fails_where_no_client_can_answer() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &["-y"]);
    let (thread, rewind) = (served.thread(), json!({ "command": "/rewind 1" }));
    served.run(&thread, writing("a"));
    let job = json!({ "command": "sleep 600", "background": true });
    served.run(&thread, saying(format!("bash {job}")));
    let unanswered = served.run(&thread, rewind.clone());
    assert_eq!(unanswered["is_error"], true);
    assert_contains!(unanswered["text"], "run/stream");
    assert!(project.exists("a"));

    let mut events = served.stream(&thread, rewind);
    let approval = format!("{thread}/approvals/{}", events.until("question")["id"]);
    let first = json!({ "kind": "choice", "index": 0 });
    served.post(&approval, first).text(204);
    assert_eq!(events.until("result")["is_error"], false);
    assert!(!project.exists("a"));
    assert_eq!(served.get(&thread)["replay"]["messages"], 0);
    let jobs = served.run(&thread, saying(r#"job {"action":"list"}"#));
    assert_contains!(jobs["text"], "running for");
}

#[test]
fn compaction_shrinks_what_the_model_is_sent_and_keeps_the_messages() {
    let model = Server::scripted(|_| Reply::text("Short."));
    let project = Project::new();
    project.share_compiled_code();
    let served = serve(&project, &model, &[]);
    let thread = served
        .post("/threads", json!({ "title": "Long" }))
        .json(201);
    let thread = format!("/threads/{}", thread["id"].as_str().unwrap());
    for _ in 0..4 {
        served.run(&thread, saying("Many words. ".repeat(3000)));
    }
    let before = model.last_request().text().len();
    let result = served.post(&format!("{thread}/compact"), Value::Null);
    assert_eq!(result.json(200)["is_error"], false);
    served.run(&thread, saying("Go on"));
    assert!(model.last_request().text().len() < before);
    assert_eq!(served.texts(&thread).len(), 10);
}

#[test]
fn threads_that_run_at_once_get_their_own_events_while_a_plugin_spins_in_another() {
    let (project, model) = (Project::new(), model());
    project.trusted_probe(
        "probe",
        json!({ "limits": { "timeoutMs": 300_000 } }),
        json!({}),
    );
    let served = serve(&project, &model, &[]);
    let slow = served.thread();
    let mut spinning = served.stream(&slow, saying(r#"probe {"op":"loop"}"#));
    spinning.until("tool_started");

    let threads = Vec::from_iter((0..20).map(|_| served.thread()));
    let streams = Vec::from_iter(threads.iter().map(|thread| {
        let call = json!({ "op": "echo", "text": thread });
        served.stream(thread, saying(format!("probe {call}")))
    }));
    for (thread, mut events) in threads.iter().zip(streams) {
        assert_eq!(
            events.until("tool_finished")["content"][0]["text"],
            **thread
        );
        assert_eq!(events.until("result")["text"], format!("Got: {thread}"));
    }
    assert_eq!(served.get(&slow)["running"], true);
}
