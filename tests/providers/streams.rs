//! Replies in each of the shapes in which servers really send them.

use serde_json::{Value, json};

use super::{CHAT, DONE, MESSAGES, chat, chunk, events, messages, turn_with};
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

const A: &str = r#"{"path":"a"}"#;
const B: &str = r#"{"path":"b"}"#;

/// A delta with one fragment of a call. `labels` holds its index and id, if any.
fn fragment(labels: Value, name: impl Into<Value>, arguments: impl Into<Value>) -> Value {
    let mut call = labels;
    call["function"] = json!({ "name": name.into(), "arguments": arguments.into() });
    json!({ "tool_calls": [call] })
}

/// Asserts that these deltas make the agent read the file `a` and then the file `b`.
#[track_caller]
fn assert_reads_both(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) {
    let project = Project::new();
    project.write("a", "alpha");
    project.write("b", "beta");
    let server = Server::new([chat(deltas, finish_reason), Reply::text("Done.")]);
    project.turn(&server, &[]).success();
    let results = server.last_request().tool_results();
    assert_eq!(results.len(), 2, "{results:?}");
    assert_contains!(results[0], "alpha");
    assert_contains!(results[1], "beta");
}

#[test]
fn two_calls_are_two_calls_however_they_are_labelled() {
    let both = |index, id| json!({ "index": index, "id": id });
    for (first, second) in [
        (json!({}), json!({})),
        (json!({ "id": "x" }), json!({ "id": "y" })),
        (json!({ "index": 0 }), json!({ "index": 1 })),
        (json!({ "index": 0 }), json!({ "index": 0 })),
        (both(0, "x"), both(0, "y")),
        (both(0, "x"), both(1, "x")),
        (both(0, "functions.read:0"), both(1, "functions.read:1")),
    ] {
        let deltas = [fragment(first, "read", A), fragment(second, "read", B)];
        assert_reads_both(deltas, "tool_calls");
    }
}

#[test]
fn null_blank_and_repeated_fields_of_interleaved_calls_change_nothing() {
    let deltas = [
        fragment(json!({ "index": 0, "id": "x" }), "read", Value::Null),
        fragment(json!({ "index": 1, "id": "y" }), "read", &B[..4]),
        fragment(json!({ "index": 0, "id": "" }), "", &A[..4]),
        fragment(json!({ "index": 1, "id": null }), Value::Null, &B[4..]),
        fragment(json!({ "index": 0, "id": "x" }), "read", &A[4..]),
        fragment(json!({ "index": 0, "id": "" }), "read", Value::Null),
        fragment(json!({ "index": 1, "id": "y" }), "read", B),
        fragment(json!({ "index": 2, "id": "" }), "", ""),
        json!({ "content": null, "tool_calls": null }),
    ];
    assert_reads_both(deltas, "tool_calls");
}

#[test]
fn calls_run_whatever_the_finish_reason_and_with_arguments_already_parsed() {
    for reason in ["stop", "a_new_reason", ""] {
        let deltas = [
            fragment(json!({ "index": 0 }), "read", A),
            fragment(json!({ "index": 1 }), "read", json!({ "path": "b" })),
        ];
        assert_reads_both(deltas, reason);
    }
}

#[test]
fn blank_arguments_are_an_empty_object() {
    let tool_use = json!({ "type": "tool_use", "id": "x", "name": "glob" });
    for (model, reply) in [
        (CHAT, chat([fragment(json!({}), "glob", "")], "tool_calls")),
        (MESSAGES, messages(&[&[tool_use]], "tool_use")),
    ] {
        let (run, _) = turn_with(reply, &["-m", model, "--output-format", "stream-json"]);
        assert_contains!(run.success().stdout, r#""name":"glob","input":{}"#);
    }
}

#[test]
fn a_call_that_was_cut_short_never_runs() {
    let cut = r#"{"command": "rm -r build"#;
    let in_chat = |reason| chat([fragment(json!({}), "bash", cut)], reason);
    let tool_use = [
        json!({ "type": "tool_use", "id": "x", "name": "bash", "input": {} }),
        json!({ "type": "input_json_delta", "partial_json": cut }),
    ];
    for (model, reply) in [
        (CHAT, in_chat("length")),
        (CHAT, in_chat("tool_calls")),
        (MESSAGES, messages(&[&tool_use], "max_tokens")),
    ] {
        let project = Project::new();
        project.write("build/kept", "");
        let server = Server::new([reply, Reply::text("Done.")]);
        project.turn(&server, &["-y", "-m", model]).success();
        assert!(project.exists("build/kept"));
        assert_contains!(server.last_request().tool_results()[0], "JSON");
    }
}

#[test]
fn a_call_of_a_tool_with_an_impossible_name_does_not_spoil_the_session() {
    for model in [CHAT, MESSAGES] {
        let (run, server) = turn_with(Reply::call("read a.txt", json!({})), &["-m", model]);
        run.success();
        assert_contains!(server.last_request().tool_results()[0], "no tool");
    }
}

#[test]
fn comments_and_unknown_events_are_skipped_and_reading_stops_at_the_last_event() {
    let in_chat = events(&[json!({ "ad": 1 }), chunk(json!({ "content": "Hi." }))]) + DONE;
    let block = |index, start| {
        json!({
            "type": "content_block_start",
            "index": index,
            "content_block": start,
        })
    };
    let in_messages = events(&[
        json!({ "type": "novelty" }),
        block(0, json!({ "type": "server_tool_use", "name": "bash" })),
        block(1, json!({ "type": "text", "text": "Hi." })),
        json!({ "type": "message_stop" }),
    ]);
    for (model, stream) in [(CHAT, in_chat), (MESSAGES, in_messages)] {
        let reply = Reply::raw(format!(": PROCESSING\n\n{stream}")).hang();
        let (run, _) = turn_with(reply, &["-m", model]);
        assert_eq!(run.success().stdout, "Hi.\n");
    }
}

#[test]
fn a_reply_that_the_provider_ended_early_says_why() {
    let delta = [json!({ "content": "Half" })];
    let text = [json!({ "type": "text", "text": "Half" })];
    for (model, reply, reason) in [
        (CHAT, chat(delta.clone(), "length"), "max_tokens"),
        (CHAT, chat(delta, "content_filter"), "refusal"),
        (CHAT, chat([json!({ "refusal": "No" })], "stop"), "refusal"),
        (MESSAGES, messages(&[&text], "max_tokens"), "max_tokens"),
        (MESSAGES, messages(&[&text], "refusal"), "refusal"),
    ] {
        let (run, _) = turn_with(reply, &["-m", model, "--output-format", "json"]);
        assert_eq!(run.code, Some(1));
        assert_eq!(run.json()["stop_reason"], reason);
    }
}

#[test]
fn usage_counts_the_cache_as_input_on_both_protocols() {
    let in_chat = json!({ "choices": [{ "delta": { "content": "Hi." } }], "usage": {
        "prompt_tokens": 100,
        "completion_tokens": 7,
        "prompt_tokens_details": { "cached_tokens": 60, "cache_write_tokens": 30 },
    } });
    let text = json!({ "type": "text", "text": "Hi." });
    let in_messages = [
        json!({ "type": "message_start", "message": { "usage": {
            "input_tokens": 10,
            "output_tokens": 1,
            "cache_read_input_tokens": 60,
            "cache_creation_input_tokens": 30,
        } } }),
        json!({ "type": "content_block_start", "content_block": text }),
        json!({ "type": "message_delta", "usage": { "input_tokens": null, "output_tokens": 7 } }),
        json!({ "type": "message_stop" }),
    ];
    let expected = json!({
        "input_tokens": 100,
        "output_tokens": 7,
        "cache_read_tokens": 60,
        "cache_write_tokens": 30,
    });
    for (model, stream) in [
        (CHAT, events(&[in_chat]) + DONE),
        (MESSAGES, events(&in_messages)),
    ] {
        let flags = ["-m", model, "--output-format", "json"];
        let (run, _) = turn_with(Reply::raw(stream), &flags);
        assert_eq!(run.json()["usage"], expected, "{model}");
    }
}

#[test]
fn the_system_prompt_and_the_last_two_user_turns_are_marked_for_the_cache() {
    let call = |pattern| Reply::call("glob", json!({ "pattern": pattern }));
    let server = Server::new([call("a"), call("b"), Reply::text("Done.")]);
    Project::new().turn(&server, &["-m", MESSAGES]).success();
    let request = server.last_request();
    let is_marked = |blocks: &Value| blocks[0]["cache_control"]["type"] == "ephemeral";
    let turns = request.messages().iter();
    let marked = Vec::from_iter(turns.map(|turn| is_marked(&turn["content"])));
    assert!(is_marked(&request.body["system"]));
    assert_eq!(marked, [false, false, true, false, true]);
}

#[test]
fn requests_share_connections() {
    for model in [CHAT, MESSAGES] {
        let calls = (0..20).map(|n| Reply::call("glob", json!({ "pattern": format!("{n}*") })));
        let server = Server::new(calls.chain([Reply::text("Done.")]));
        Project::new().turn(&server, &["-m", model]).success();
        assert!(server.connections() < 10, "{}", server.connections());
    }
}

#[test]
fn a_turns_usage_is_the_sum_over_its_requests() {
    for model in [CHAT, MESSAGES] {
        let call = Reply::call("glob", json!({ "pattern": "*" })).input_tokens(300);
        let (run, _) = turn_with(call, &["-m", model, "--output-format", "json"]);
        assert_eq!(run.json()["usage"]["input_tokens"], 310);
    }
}
