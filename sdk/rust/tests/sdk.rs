//! The SDK as an author meets it.

use agent_plugin::{
    Error, Plugin,
    command::Command,
    compaction::{cut, fit, tokens},
    hook::{ToolCall, TurnEnd},
    http,
    message::Message,
    store::Store,
    subagent::Task,
    testing::Host,
    ui,
    widget::{Slot, Widget},
    workspace,
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

fn schema<I: DeserializeOwned + JsonSchema>() -> Value {
    let plugin = Plugin::new().tool("t", "", |_: I| Ok(""));
    plugin.listing()["tools"]["t"]["parameters"].take()
}

#[test]
#[expect(dead_code, reason = "only the schemas are used")]
fn a_schema_has_no_references_unions_with_null_or_noise() {
    /// Not for the model.
    #[derive(Deserialize, JsonSchema)]
    struct Input {
        /// On two
        /// lines.
        title: String,
        format: Option<u32>,
        speed: Option<Speed>,
        tree: Option<Tree>,
        anything: Value,
    }
    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Speed {
        Slow,
        /// Skips checks.
        Fast,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Tree {
        children: Vec<Tree>,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Nothing {}

    let children = json!({ "children": { "type": "array", "items": {} } });
    let speed = json!({
        "type": "string", "enum": ["slow", "fast"], "description": "fast: Skips checks.",
    });
    let properties = json!({
        "title": { "type": "string", "description": "On two lines." },
        "format": { "type": "integer", "minimum": 0 },
        "speed": speed,
        "tree": { "type": "object", "properties": children, "required": ["children"] },
        "anything": {},
    });
    let required = ["title", "anything"];
    let expected = json!({ "type": "object", "properties": properties, "required": required });
    assert_eq!(schema::<Input>(), expected);
    assert_eq!(
        schema::<Nothing>(),
        json!({ "type": "object", "properties": {} })
    );
}

#[test]
fn the_host_is_told_each_kinds_details() {
    let widget = Widget::new(Slot::AbovePrompt, || Ok(Vec::new()));
    let plugin = Plugin::new()
        .command("c", "", Command::new(|_| Ok(String::new())).key("f5"))
        .hook_for(&["mcp__*"], |call: ToolCall| Ok(call.reply()))
        .hook(|end: TurnEnd| Ok(end.reply().continue_with("Go on.")))
        .widget(
            "w",
            "",
            widget.every(std::time::Duration::from_secs(2)).lazy(),
        );
    let expected = json!({
        "commands": { "c": { "key": "f5" } },
        "hooks": { "tool_call": { "tools": ["mcp__*"] }, "turn_end": {} },
        "widgets": { "w": { "slot": "above-prompt", "intervalMs": 2000, "lazy": true } },
    });
    assert_eq!(plugin.listing(), expected);
    let reply = plugin.fire_hook("turn_end", json!({ "text": "", "from_the_future": 1 }));
    assert_eq!(reply, Ok(json!({ "continue": "Go on." })));
}

#[test]
fn messages_come_back_with_all_that_this_version_does_not_know() {
    let call = json!({
        "type": "tool_call", "id": "1", "name": "t", "input": { "z": 0.1, "a": u64::MAX }, "x": 1,
    });
    let sent = json!([
        { "role": "user", "content": [{ "type": "audio", "data": "AA" }], "time": 5 },
        { "role": "assistant", "content": [{ "type": "citation" }, call], "usage": {} },
        { "role": "tool", "call_id": "1", "content": [], "is_error": true, "diff": "+a" },
        { "role": "narrator", "text": "Later." },
    ])
    .to_string();
    let messages: Vec<Message> = serde_json::from_str(&sent).unwrap();
    assert!(matches!(messages[1], Message::Assistant { .. }));
    assert_eq!(serde_json::to_string(&messages).unwrap(), sent);
}

#[test]
fn a_cut_text_keeps_both_ends_and_never_exceeds_its_limit() {
    let whole = format!("start{}end", "日本".repeat(50));
    for limit in 0..whole.len() + 2 {
        let mut text = whole.clone();
        cut(&mut text, limit);
        assert!(text.len() <= limit);
        assert!(limit < 40 || text.starts_with("start") && text.ends_with("end"));
        assert_eq!(text == whole, limit >= whole.len());
    }
}

#[test]
fn fitting_cuts_the_longest_pieces_and_never_what_the_user_typed() {
    let text = |bytes| json!([{ "type": "text", "text": "x".repeat(bytes) }]);
    let input = json!({ "path": "a", "rows": vec![1; 9_000] });
    let call = json!({ "type": "tool_call", "id": "1", "name": "t", "input": input });
    let before: Vec<Message> = serde_json::from_value(json!([
        { "role": "user", "content": text(3_000) },
        { "role": "assistant", "content": [call] },
        { "role": "tool", "call_id": "1", "content": text(30_000) },
        { "role": "tool", "call_id": "2", "content": text(300) },
    ]))
    .unwrap();
    assert_eq!(tokens(&before[2..]), 10_010 + 110);
    let mut after = before.clone();
    fit(&mut after, 2_000);
    assert!((1_990..=2_000).contains(&tokens(&after)));
    assert_eq!((&after[0], &after[3]), (&before[0], &before[3]));
    assert_eq!(json!(after[1])["content"][0]["input"]["path"], "a");
}

#[test]
fn the_fake_host_keeps_files_and_stores_and_refuses_what_has_no_answer() {
    Host::new().file("./src/deep/a.rs", "a");
    workspace::write("src/b.rs", "b").unwrap();
    assert_eq!(workspace::list("src/").unwrap(), ["b.rs", "deep/"]);
    assert_eq!(workspace::list(".").unwrap(), ["src/"]);
    Store::Project.set("n", &1).unwrap();
    assert_eq!(Store::Project.get("n"), Ok(Some(1)));
    assert_eq!(Store::User.get::<u8>("n"), Ok(None));
    assert!(matches!(ui::confirm("Sure?"), Err(Error::Refused(_))));
    let sent = http::Request::get("https://example.com").send();
    assert!(matches!(sent, Err(Error::Refused(_))));
}

#[test]
fn encoded_text_cannot_change_the_shape_of_a_url() {
    assert_eq!(http::encode("a-1 /?&#é"), "a-1%20%2F%3F%26%23%C3%A9");
}

#[test]
fn a_task_reaches_the_subagent_whole() {
    let task = Task::new("Look.").system("Be brief.").tools(["read"]);
    let expected = task.clone();
    Host::new().on_subagent(move |given| Ok((*given == expected).to_string()));
    assert_eq!(task.run().unwrap(), "true");
}
