//! Threads, their messages and their titles.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{PNG, id_of, is_for_a_title, model, saying, serve};
use crate::{
    assert_contains,
    support::{Project, Reply, Server, eventually},
};

#[test]
fn a_message_is_added_without_the_model_and_a_bare_run_answers_it() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let added = served.post(&format!("{thread}/messages"), saying("Hello"));
    assert_eq!(added.json(201), json!({ "message_count": 1 }));
    assert!(model.requests().is_empty());

    let expected = json!({
        "type": "result",
        "text": "You said: Hello",
        "session_id": id_of(&thread),
        "is_error": false,
        "stop_reason": "end_turn",
        "refused": [],
        "usage": {
            "input_tokens": 10,
            "output_tokens": 5,
            "cache_read_tokens": 0,
            "cache_write_tokens": 0,
        },
    });
    assert_eq!(served.run(&thread, Value::Null), expected);
    assert_eq!(served.texts(&thread), ["Hello", "You said: Hello"]);
    let exported = served.call(&format!("GET {thread}/export"), Value::Null);
    let printed = project.run(&["sessions", "export", id_of(&thread)]);
    assert_eq!(exported.text(200), printed.stdout);
}

#[test]
fn a_hook_can_block_a_message() {
    let (project, model) = (Project::new(), model());
    let block = json!({ "op": "reply", "value": { "block": "Not today." } });
    project.trusted_probe(
        "censor",
        json!({ "capabilities": { "hooks": ["user_prompt"] } }),
        json!({ "hooks": [{ "name": "user_prompt", "run": block }] }),
    );
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let added = served.post(&format!("{thread}/messages"), saying("Hello"));
    assert_contains!(added.refused(422, "rejected"), "Not today.");
    assert_contains!(served.run(&thread, saying("Hi"))["text"], "Not today.");
    assert!(served.texts(&thread).is_empty());
}

#[test]
fn pages_hold_each_item_once_even_when_threads_come_between_them() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let walk = |path: &str, key: &str| {
        let (mut items, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(at) = cursor {
            let page = served.get(&format!("{path}?limit=2&cursor={at}"));
            assert!(page[key].as_array().unwrap().len() <= 2);
            items.extend(page[key].as_array().unwrap().clone());
            cursor = page["next"].as_str().map(str::to_owned);
            served.thread();
        }
        items
    };
    let made = Vec::from_iter((0..5).map(|_| served.thread()));
    let listed = walk("/threads", "threads");
    for thread in &made {
        assert_eq!(
            listed.iter().filter(|it| it["id"] == id_of(thread)).count(),
            1
        );
    }

    let messages = format!("{}/messages", made[0]);
    for text in ["a", "b", "c", "d", "e"] {
        served.post(&messages, saying(text)).json(201);
    }
    assert_eq!(
        json!(walk(&messages, "messages")),
        served.get(&messages)["messages"]
    );
    assert_eq!(served.texts(&made[0]), ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_title_comes_from_the_first_message_and_then_once_from_the_model() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let added = served.post(&format!("{thread}/messages"), saying("Mend it\nsoon"));
    added.json(201);
    assert_eq!(served.get(&thread)["title"], "Mend it");
    let mut events = served.attach(&format!("{thread}/events"), 0);
    served.run(&thread, Value::Null);
    assert_eq!(events.until("title")["title"], "A fine title");

    drop(served);
    let served = serve(&project, &model, &[]);
    let mut events = served.attach(&format!("{thread}/events"), 0);
    served.run(&thread, saying("More"));
    assert_eq!(events.until("title")["title"], "A fine title");
    assert_eq!(
        model
            .requests()
            .iter()
            .filter(|it| is_for_a_title(it))
            .count(),
        1
    );
}

#[test]
fn a_title_set_by_hand_beats_one_that_the_model_is_still_writing() {
    let (asked, is_asked) = std::sync::mpsc::channel();
    let (release, released) = std::sync::mpsc::channel();
    let model = Server::scripted(move |request| {
        if is_for_a_title(request) {
            asked.send(()).unwrap();
            released.recv().unwrap()
        }
        Reply::text("The model's").input_tokens(100)
    });
    let project = Project::new();
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    served.run(&thread, saying("Hello"));
    is_asked.recv().unwrap();
    let title = json!({ "title": " My\u{7}\n own " });
    let named = served
        .call(&format!("PATCH {thread}/title"), title)
        .json(200);
    release.send(()).unwrap();

    // The title's tokens count in the first turn that ends after it.
    eventually("the model's title has come", || {
        served.run(&thread, saying("More"))["usage"]["input_tokens"] == 200
    });
    assert_eq!(served.get(&thread)["title"], named["title"]);
    assert!(named["title"].as_str().unwrap().ends_with(" own"));
    assert!(!named["title"].as_str().unwrap().contains(char::is_control));
}

#[test]
fn images_reach_the_model_as_uploads_and_as_parts() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let (thread, data) = (served.thread(), BASE64_STANDARD.encode(PNG));
    let upload = |bytes: &[u8]| served.send(&format!("POST {thread}/images"), &[], bytes);
    upload(PNG).json(201);
    upload(&[PNG, &[0; 3_750_000]].concat()).refused(413, "too_large");
    let parts = json!([{ "type": "text", "text": "And?" }, { "type": "image", "data": data }]);
    served.run(&thread, saying(parts));
    let url = format!("data:image/png;base64,{data}");
    assert_eq!(model.requests()[0].text().matches(&url).count(), 2);
}

#[test]
fn a_deleted_thread_is_gone_and_its_streams_end() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    served.run(&thread, saying("Hello"));
    let events = served.attach(&format!("{thread}/events"), 0);
    let delete = || served.call(&format!("DELETE {thread}"), Value::Null);
    delete().text(204);
    assert!(events.count() > 0);
    delete().refused(404, "not_found");
    assert_eq!(
        served.get("/threads"),
        json!({ "threads": [], "next": null })
    );
}
