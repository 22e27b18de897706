//! Whole requests for histories that take compaction or many providers to come about.

use std::sync::Arc;

use agent_core::{FoundTool, ToolSpec};
use agent_protocol::{Message, Part, ToolCall, ToolResult};
use serde_json::json;

use super::*;

pub(crate) fn model() -> Model {
    Model {
        origin: Origin {
            provider: "lab".into(),
            model: "test".into(),
        },
        vendor: None,
        context_window: 8000,
        max_output_tokens: None,
        facts: crate::Facts::default(),
        extra_fields: Map::new(),
    }
}

fn request(messages: &[Arc<Message>]) -> ModelRequest<'_> {
    ModelRequest::new("s1", "", messages)
}

fn encode(api: Api, messages: &[Arc<Message>]) -> Value {
    let body = protocol(api)
        .encode(&mut Earlier::default(), &model(), request(messages))
        .unwrap();
    serde_json::from_slice(&body).unwrap()
}

#[test]
fn a_request_is_the_same_whatever_was_encoded_before_it() {
    let mut history = [awkward_history(), awkward_history()].concat();
    let mut earlier = Earlier::default();
    let mut check = |messages: &[Arc<Message>]| {
        let (chat, model) = (protocol(Api::Chat), model());
        let body = chat.encode(&mut earlier, &model, request(messages));
        let anew = chat.encode(&mut Earlier::default(), &model, request(messages));
        assert_eq!(body.unwrap(), anew.unwrap());
    };
    for length in (0..=history.len()).chain([3, 9]) {
        check(&history[..length]);
    }
    check(&history[5..]);
    check(&history);
    *Arc::make_mut(&mut history[0]) = Message::user("Changed in place.");
    check(&history);
}

#[test]
fn a_tool_that_has_changed_is_encoded_anew() {
    let mut earlier = Earlier::default();
    for kind in ["string", "string", "number"] {
        let schema = json!({ "type": "object", "properties": { "to": { "type": kind } } });
        let tool = ToolSpec::new("count", "Counts.", schema);
        let (mut request, tools) = (request(&[]), [Arc::new(tool.clone())]);
        request.tools = &tools;
        let body = protocol(Api::Chat).encode(&mut earlier, &model(), request);
        let body: Value = serde_json::from_slice(&body.unwrap()).unwrap();
        assert_eq!(body["tools"][0]["function"]["parameters"], tool.parameters);
    }
}

fn reply(content: Vec<Block>) -> Message {
    Message::Assistant(Reply::new(content, model().origin, Default::default()))
}

/// Has every kind of part, and a call with a bad id, name and input.
fn awkward_history() -> [Arc<Message>; 5] {
    let image = Part::Image {
        media_type: "image/png".into(),
        data: "AAAA".into(),
    };
    let context = Part::Context {
        source: "AGENTS.md".into(),
        text: "Be brief.".into(),
    };
    let call = ToolCall::new("abc".repeat(14), "files.read", "{\"pa".into());
    let mut result = ToolResult::new(&call.id, vec![Part::text("A cat."), image]);
    result.is_error = true;
    let context = vec![context];
    let messages = [
        Message::user("Look."),
        Message::User { content: context },
        reply(vec![Block::ToolCall(call)]),
        Message::Tool(result),
        Message::user("More."),
    ];
    messages.map(Arc::new)
}

const CONTEXT: &str = "<context source=\"AGENTS.md\">\nBe brief.\n</context>";
const ID: &str = "call_f3b7cf4b87b55c3d0346bd61";

#[test]
fn chat_alternates_roles_and_moves_a_results_image_to_the_user() {
    let function = json!({ "name": "files_read", "arguments": "{}" });
    let call = json!({ "type": "function", "id": ID, "function": function });
    let result = "A cat.\n\nThe image follows in the next message.";
    let expected = json!([
        { "role": "user", "content": format!("Look.\n\n{CONTEXT}") },
        { "role": "assistant", "content": null, "tool_calls": [call] },
        { "role": "tool", "tool_call_id": ID, "content": result },
        { "role": "user", "content": [
            { "type": "text", "text": format!("From the result of {ID}:") },
            { "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } },
            { "type": "text", "text": "More." },
        ] },
    ]);
    assert_eq!(encode(Api::Chat, &awkward_history())["messages"], expected);
}

#[test]
fn messages_merges_neighbours_and_keeps_an_image_in_its_result() {
    let source = json!({ "type": "base64", "media_type": "image/png", "data": "AAAA" });
    let cached = json!({ "type": "ephemeral" });
    let messages = json!([
        { "role": "user", "content": [
            { "type": "text", "text": "Look." },
            { "type": "text", "text": CONTEXT, "cache_control": cached },
        ] },
        { "role": "assistant", "content": [
            { "type": "tool_use", "id": ID, "name": "files_read", "input": {} },
        ] },
        { "role": "user", "content": [
            { "type": "tool_result", "tool_use_id": ID, "is_error": true, "content": [
                { "type": "text", "text": "A cat." },
                { "type": "image", "source": source },
            ] },
            { "type": "text", "text": "More.", "cache_control": cached },
        ] },
    ]);
    assert_eq!(
        encode(Api::Messages, &awkward_history()),
        json!({ "model": "test", "stream": true, "max_tokens": 2000, "messages": messages })
    );
}

/// Adds a reply whose thinking is signed with `signature`, and a prompt after it.
fn think(history: &mut Vec<Arc<Message>>, signature: &str) {
    let mut content = vec![
        Block::Reasoning {
            text: String::new(),
            opaque: Map::from_iter([("signature".into(), signature.into())]),
        },
        Block::Text { text: "So.".into() },
    ];
    let sealed = protocol(Api::Messages).seal(&model(), request(history), &mut content);
    sealed.unwrap();
    history.extend([reply(content), Message::user("On.")].map(Arc::new));
}

fn signatures(history: &[Arc<Message>]) -> String {
    let body = encode(Api::Messages, history);
    let turns = body["messages"].as_array().unwrap().iter();
    let signatures = turns.map(|turn| text(&turn["content"][0]["signature"]));
    signatures.collect()
}

#[test]
fn thinking_is_left_out_from_an_edit_of_the_history_on_until_the_model_thinks_anew() {
    let mut history = vec![Arc::new(Message::user("Go."))];
    for signature in ["a", "b", "c"] {
        think(&mut history, signature);
    }
    assert_eq!(signatures(&history), "abc");

    let mut compacted = history[4..].to_vec();
    compacted[0] = Arc::new(Message::user("A summary."));
    assert_eq!(signatures(&compacted), "");

    history[2] = Arc::new(Message::user("[pruned]"));
    assert_eq!(signatures(&history), "a");
    think(&mut history, "d");
    assert_eq!(signatures(&history), "ad");
}

/// The requests before and after a search, made beside another call, has found a tool.
fn around_a_search(api: Api, provider: &str, id: &str) -> [Value; 2] {
    let mut model = model();
    (model.origin.provider, model.origin.model) = (provider.into(), id.into());
    let spec = |name: &str| ToolSpec::new(name, "", json!({ "type": "object" }));
    let (search, late) = (spec("search"), spec("late"));
    let call = |id: &str| Block::ToolCall(ToolCall::new(id, "", json!(null)));
    let messages = [
        Message::user("Go."),
        reply(vec![call("a"), call("b")]),
        Message::Tool(ToolResult::error("a", "Found.")),
        Message::Tool(ToolResult::error("b", "Other.")),
    ];
    let messages = messages.map(Arc::new);
    let found = [FoundTool::new("a", &late)];
    [(&messages[..1], &[][..]), (&messages, &found)].map(|(messages, found)| {
        let tools = [Arc::new(search.clone())];
        let request = request(messages).with_tools(&tools, found);
        let body = protocol(api).encode(&mut Earlier::default(), &model, request);
        serde_json::from_slice(&body.unwrap()).unwrap()
    })
}

#[test]
fn claude_gets_a_found_tool_by_reference_and_the_results_words_after_all_results() {
    let [_, after] = around_a_search(Api::Messages, "anthropic", "claude-opus-5-6");
    assert_eq!(after["tools"][1]["defer_loading"], true);
    let blocks = &after["messages"][2]["content"];
    let reference = json!([{ "type": "tool_reference", "tool_name": "late" }]);
    assert_eq!(blocks[0]["content"], reference);
    assert_eq!(blocks[1]["tool_use_id"], "b");
    assert_eq!(blocks[2]["text"], "Found.");
}

#[test]
fn gpt_gets_a_found_tool_after_the_results_and_its_prefix_stays() {
    let [before, after] = around_a_search(Api::Responses, "openai", "gpt-6-luna");
    assert_eq!(before["tools"], after["tools"]);
    assert_eq!(after["input"][5]["type"], "additional_tools");
    assert_eq!(after["input"][5]["tools"][0]["name"], "late");
}

#[test]
fn other_servers_get_a_found_tool_after_the_other_tools() {
    for api in [
        Api::Chat,
        Api::Responses,
        Api::Messages,
        Api::Gemini,
        Api::Ollama,
    ] {
        let [_, after] = around_a_search(api, "lab", "test");
        let tool = &after["tools"][1];
        assert_eq!(
            tool.get("function").unwrap_or(tool)["name"],
            "late",
            "{api:?}"
        );
        assert_eq!(tool.get("defer_loading"), None, "{api:?}");
    }
}

#[test]
fn a_version_is_read_from_each_style_of_id() {
    for (id, family, expected) in [
        ("gpt-6.2-sol", "gpt-", Some((6, 2))),
        ("gpt-4o", "gpt-", Some((0, 0))),
        ("gpt-4o-2024-08-06", "gpt-", Some((0, 0))),
        ("gpt-4-0613", "gpt-", Some((4, 0))),
        ("gpt-5-2025-08-07", "gpt-", Some((5, 0))),
        ("claude-3-7-sonnet-latest", "claude-", Some((3, 7))),
        (
            "us.anthropic.claude-opus-4-20250514",
            "claude-",
            Some((4, 0)),
        ),
        ("claude-haiku-5-5", "claude-", Some((5, 5))),
        ("qwen3", "claude-", None),
    ] {
        assert_eq!(version(id, family), expected, "{id}");
    }
}
