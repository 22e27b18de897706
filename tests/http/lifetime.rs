//! Sharing sessions with other processes, and how the server ends.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{id_of, model, saying, serve, writing};
use crate::support::{Project, eventually, signal};

#[test]
fn an_idle_thread_can_be_continued_by_another_process_and_then_here() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let named = served.call(&format!("PATCH {thread}/title"), json!({ "title": "T" }));
    named.json(200);
    served.run(&thread, saying("One"));
    project.turn(&model, &["-s", id_of(&thread)]).success();
    assert_eq!(served.get(&thread)["replay"]["messages"], 4);
    served.run(&thread, saying("Three"));
    assert_eq!(model.last_request().messages().len(), 6);
    assert_eq!(served.texts(&thread).len(), 6);
}

#[test]
fn a_session_that_another_process_has_can_be_read_but_not_changed() {
    let (project, model) = (Project::new(), model());
    let (served, holder) = (serve(&project, &model, &[]), serve(&project, &model, &[]));
    let (warm, cold) = (served.thread(), served.thread());
    served.get(&warm);
    for thread in [&warm, &cold] {
        holder.stream(thread, saying("hang")).until("text_delta");
        served.stream(thread, saying("Hi")).refused(409, "locked");
        let delete = served.call(&format!("DELETE {thread}"), Value::Null);
        delete.refused(409, "locked");
        assert_eq!(served.get(thread)["replay"]["messages"], 1);
        holder
            .post(&format!("{thread}/cancel"), Value::Null)
            .json(200);
        assert_eq!(served.run(thread, saying("Hi"))["is_error"], false);
    }
}

#[test]
fn an_idle_thread_keeps_its_mode_and_its_jobs_however_many_others_are_used() {
    let (project, model) = (Project::new(), model());
    let ended = json!([{ "hooks": [{ "type": "command", "command": "cat >> ended" }] }]);
    project.settings(&json!({ "hooks": { "SessionEnd": ended } }));
    let served = serve(&project, &model, &["-y"]);
    let (working, planning) = (served.thread(), served.thread());
    let job = json!({ "command": "sleep 600", "background": true });
    served.run(&working, saying(format!("bash {job}")));
    let mode = served.call(&format!("PATCH {planning}/mode"), json!({ "mode": "plan" }));
    mode.text(204);
    for _ in 0..17 {
        served.get(&served.thread());
    }
    eventually("its engine has closed", || {
        project.exists("ended") && project.read("ended").contains(id_of(&planning))
    });
    served.run(&planning, writing("a"));
    assert!(!project.exists("a"));
    let jobs = served.run(&working, saying(r#"job {"action":"list"}"#));
    crate::assert_contains!(jobs["text"], "running for");
}

#[test]
fn all_that_was_acknowledged_is_there_after_kill_9() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let [empty, added, answered, running, asking] = [(); 5].map(|()| served.thread());
    served.run(&answered, saying("Hi"));
    served.stream(&asking, writing("a")).until("question");
    let texts = Vec::from_iter((0..20).map(|number| format!("Message {number}")));
    for text in &texts {
        served
            .post(&format!("{added}/messages"), saying(&**text))
            .json(201);
    }
    assert_eq!(served.stream(&running, saying("hang")).status, 200);
    drop(served);

    let served = serve(&project, &model, &[]);
    assert_eq!(
        served.get("/threads")["threads"].as_array().unwrap().len(),
        5
    );
    assert!(served.texts(&empty).is_empty());
    assert_eq!(served.texts(&added), texts);
    assert_eq!(served.texts(&answered), ["Hi", "You said: Hi"]);
    assert_eq!(served.texts(&running), ["hang"]);
    crate::assert_contains!(served.run(&asking, Value::Null)["text"], "was cancelled");
}

#[test]
fn sigterm_refuses_new_runs_lets_one_finish_and_cancels_one_that_does_not() {
    let (project, model) = (Project::new(), model());
    let mut served = serve(&project, &model, &[]);
    let [hanging, asking, idle] = [(); 3].map(|()| served.thread());
    let mut hung = served.stream(&hanging, saying("hang"));
    let mut asked = served.stream(&asking, writing("a"));
    let following = served.call(&format!("GET {idle}/events"), Value::Null);
    let approval = format!("{asking}/approvals/{}", asked.until("question")["id"]);
    signal(&served.process, Signal::TERM);
    eventually("it is stopping", || {
        served.call("GET /health", Value::Null).status == 503
    });
    served.stream(&idle, saying("Hi")).refused(503, "stopping");
    served.post(&approval, json!({ "kind": "no" })).text(204);
    assert_eq!(asked.until("result")["stop_reason"], "end_turn");
    assert_eq!(hung.until("result")["stop_reason"], "cancelled");
    assert_eq!(following.count(), 0);
    assert_eq!(served.process.wait().unwrap().code(), Some(0));
}
