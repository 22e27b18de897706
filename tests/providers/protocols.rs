//! What holds on all five protocols, and when a conversation moves from one to another.

use serde_json::{Value, json};

use super::{APIS, events, project_with};
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Request, Server, Step},
};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_BASE64: &str = "iVBORw0KGgo=";

/// A turn in which the model thinks, makes two calls at once, thinks again and answers.
fn turn_of(api: &str) -> [Reply; 2] {
    let calls = Reply::text("I will look.")
        .and_call("gallery", json!({ "folder": "shots" }))
        .and_call("read", json!({ "path": "notes.txt" }));
    let thought = format!("A thought of {api}.");
    [calls, Reply::text("Seen.")].map(|reply| reply.reasoning(&thought))
}

fn count(request: &Request, matches: impl Fn(&Step) -> bool) -> usize {
    request.steps().into_iter().filter(matches).count()
}

/// Three turns: with `first`, with `second`, and with `first` again.
fn pass_between(first: &str, second: &str) {
    let order = [first, second, first];
    let server = Server::new(order.into_iter().flat_map(turn_of));
    let project = project_with(&server, &json!({}));
    project.add_plugin("plugins/examples/gallery");
    project.trust_plugin("gallery");
    project.write("dot.png", PNG);
    project.write("shots/dot.png", PNG);
    project.write("notes.txt", "Buy milk.");
    for (index, api) in order.into_iter().enumerate() {
        let (model, turns) = (format!("{api}-lab:test"), index + 1);
        let mut flags = vec!["-m", &model, "--image", "dot.png", "--set", "effort=high"];
        flags.extend((index > 0).then_some("-c"));
        assert_eq!(project.turn(&server, &flags).success().stdout, "Seen.\n");

        let case = format!("{first} to {second}, turn {turns}");
        assert_eq!(server.requests().len(), 2 * turns, "refused: {case}");
        let request = server.last_request();
        let own_turns = order[..turns].iter().filter(|&&other| other == api).count();
        let own_thought = Step::Thought(format!("A thought of {api}."));
        let found = [
            count(&request, |step| *step == Step::Image(PNG_BASE64.into())),
            count(&request, |step| matches!(step, Step::Call { .. })),
            count(
                &request,
                |step| matches!(step, Step::Result { text, .. } if text.contains("milk")),
            ),
            count(&request, |step| matches!(step, Step::Answer(_))),
            count(&request, |step| *step == own_thought),
            request.text().matches("A thought of").count(),
        ];
        let thoughts = 2 * own_turns - 1;
        let expected = [
            2 * turns,
            2 * turns,
            turns,
            2 * turns - 1,
            thoughts,
            thoughts,
        ];
        assert_eq!(found, expected, "{case}");
    }
}

#[test]
fn reasoning_images_and_parallel_calls_pass_through_every_ordered_pair_of_protocols() {
    for first in APIS {
        for second in APIS {
            pass_between(first, second);
        }
    }
}

#[test]
fn a_stream_that_breaks_off_is_retried_and_only_the_whole_one_counts() {
    for api in APIS {
        let whole = Reply::text("Whole.").input_tokens(70);
        let server = Server::new([Reply::text("Broken off.").cut(), whole]);
        let flags = ["-m", &format!("{api}-lab:test"), "--output-format", "json"];
        let project = project_with(&server, &json!({}));
        let outcome = project.turn(&server, &flags).success().json();
        let usage = &outcome["usage"];
        let found = json!([
            outcome["text"],
            usage["input_tokens"],
            usage["output_tokens"]
        ]);
        assert_eq!(found, json!(["Whole.", 70, 5]), "{api}");
    }
}

#[test]
fn an_effort_goes_out_in_the_form_that_the_model_takes() {
    let budget = json!({ "type": "enabled", "budget_tokens": 8192 });
    let summarised = json!({ "effort": "low", "summary": "auto" });
    let level = "/generation_config/thinking_level";
    for (model, effort, place, expected) in [
        ("chat-lab:x", "max", "/reasoning_effort", json!("high")),
        ("responses-lab:x", "low", "/reasoning", summarised),
        (
            "responses-lab:gpt-6-luna",
            "max",
            "/reasoning/effort",
            json!("max"),
        ),
        (
            "responses-lab:x",
            "off",
            "/reasoning",
            json!({ "effort": "none" }),
        ),
        (
            "anthropic:claude-opus-5-6",
            "xhigh",
            "/output_config/effort",
            json!("xhigh"),
        ),
        (
            "anthropic:claude-opus-5-6",
            "low",
            "/thinking/type",
            json!("adaptive"),
        ),
        (
            "anthropic:claude-opus-4-20250514",
            "medium",
            "/thinking",
            budget,
        ),
        ("messages-lab:x", "off", "/thinking/type", json!("disabled")),
        ("gemini-lab:x", "off", level, json!("minimal")),
        ("ollama-lab:qwen3", "high", "/think", json!(true)),
        ("ollama-lab:qwen3", "off", "/think", json!(false)),
        ("ollama-lab:gpt-oss:20b", "max", "/think", json!("high")),
    ] {
        let server = Server::scripted(|_| Reply::text("Done."));
        let project = project_with(&server, &json!({}));
        let flags = ["-m", model, "--set", &format!("effort={effort}")];
        project.turn(&server, &flags).success();
        assert_eq!(
            server.last_request().body.pointer(place),
            Some(&expected),
            "{model}"
        );
        project.turn(&server, &flags[..2]).success();
        assert_eq!(server.last_request().body.pointer(place), None, "{model}");
    }
}

#[test]
fn an_effort_that_the_server_refuses_is_given_up_once_and_openly() {
    let server = Server::new([
        Reply::json(json!({ "error": "\"test\" does not support thinking" })).status(400),
        Reply::call("glob", json!({ "pattern": "*" })),
        Reply::text("Done."),
    ]);
    let flags = ["-m", "ollama-lab:test", "--set", "effort=high"];
    let run = project_with(&server, &json!({}))
        .turn(&server, &flags)
        .success();
    assert_contains!(run.stderr, "Going on without the effort `high`.");
    let thinks = server
        .requests()
        .into_iter()
        .map(|request| request.body["think"] == true);
    assert_eq!(Vec::from_iter(thinks), [true, false, false]);
}

#[test]
fn reasoning_that_the_server_cannot_read_is_given_up_and_later_reasoning_is_not() {
    for api in ["responses", "messages", "gemini"] {
        let think = |text: &str| Reply::call("glob", json!({ "pattern": text })).reasoning(text);
        let refusal = Reply::error(400, "The signature is from another organisation.");
        let (old, new) = (think("old"), think("new"));
        let server = Server::new([old, refusal, new, Reply::text("Done.")]);
        let project = project_with(&server, &json!({}));
        let run = project
            .turn(&server, &["-m", &format!("{api}-lab:test")])
            .success();
        assert_contains!(run.stderr, "Going on without the earlier reasoning.");
        let mut thoughts = server.last_request().steps();
        thoughts.retain(|step| matches!(step, Step::Thought(_)));
        assert_eq!(thoughts, [Step::Thought("new".into())], "{api}");
    }
}

#[test]
fn an_overflow_in_each_vendors_words_is_recognised() {
    let error = json!({ "code": "context_length_exceeded", "message": "Too long." });
    let failed = json!({ "type": "response.failed", "response": { "error": error } });
    let google = "The input token count (9) exceeds the maximum number of tokens allowed (8).";
    let ollama = json!({ "error": "the input length exceeds the context length" });
    for (api, reply) in [
        (
            "chat",
            Reply::error(400, "The maximum context length is 8."),
        ),
        ("responses", Reply::raw(events(&[failed]))),
        ("messages", Reply::error(400, "prompt is too long: 9 > 8")),
        ("gemini", Reply::error(400, google)),
        ("ollama", Reply::json(ollama).status(400)),
        ("ollama", Reply::text("Of a cut prompt.").input_tokens(9000)),
    ] {
        let server = Server::new([reply]);
        let project = project_with(&server, &json!({ "contextWindow": 9000 }));
        let run = project.turn(&server, &["-m", &format!("{api}-lab:test")]);
        run.failure(1, "does not fit the model's context window");
    }
}

#[test]
fn a_front_end_can_tell_a_refused_key_from_another_refusal() {
    for (api, status, words, expected) in [
        ("responses", 401, "Incorrect API key.", json!(true)),
        ("gemini", 400, "API key not valid.", json!(true)),
        ("chat", 403, "Not in your region.", Value::Null),
    ] {
        let server = Server::new([Reply::error(status, words)]);
        let flags = ["-m", &format!("{api}-lab:test"), "--output-format", "json"];
        let run = project_with(&server, &json!({})).turn(&server, &flags);
        assert_eq!(run.json()["key_rejected"], expected, "{api}");
    }
}

#[test]
fn a_web_page_is_not_taken_for_a_reply() {
    for api in APIS {
        let page = Reply::raw("<html>\nSign in\n</html>").header("content-type", "text/html");
        let server = Server::new([page]);
        let project = project_with(&server, &json!({}));
        let run = project.turn(&server, &["-m", &format!("{api}-lab:test")]);
        assert_lacks!(run.stdout, "Sign in");
        run.failure(1, "sent no event stream");
    }
}
