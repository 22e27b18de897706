use agent_plugin::compaction::tokens;
use serde_json::{Value, json};

use super::{OUTPUT_NOTE, ROUNDS_NOTE, plugin};

const PROMPT: &str = "Fix the parser.";

fn prompt(text: &str) -> Value {
    json!({ "role": "user", "content": [{ "type": "text", "text": text }] })
}

/// A call with some reasoning, and its result of `bytes`.
fn round(number: usize, bytes: usize) -> [Value; 2] {
    let id = format!("call_{number}");
    let thought = json!({ "type": "reasoning", "text": "Hm.", "opaque": { "signature": "s" } });
    let input = json!({ "path": format!("file-{number}.") });
    let call = json!({ "type": "tool_call", "id": id, "name": "read", "input": input });
    let output = json!({ "type": "text", "text": "é".repeat(bytes / 2) });
    [
        json!({ "role": "assistant", "content": [thought, call], "origin": { "model": "m" } }),
        json!({ "role": "tool", "call_id": id, "content": [output], "is_error": false }),
    ]
}

fn conversation(rounds: usize, bytes: usize) -> Vec<Value> {
    let rounds = (0..rounds).flat_map(|number| round(number, bytes));
    [prompt(PROMPT)].into_iter().chain(rounds).collect()
}

/// Keeps the last round, within 2,000 tokens.
fn request(messages: &[Value]) -> Value {
    json!({
        "messages": messages, "keep_from": messages.len() - 2, "budget": 2_000, "window": 8_000,
        "reason": "threshold", "focus": "",
    })
}

/// Also checks what must hold of every result.
fn compact(request: Value) -> Result<Vec<Value>, String> {
    let budget = request["budget"].as_u64().unwrap();
    let messages = plugin().run_compaction("prune", request)?;
    assert!(tokens(&messages) as u64 <= budget, "{}", tokens(&messages));
    let messages = Vec::from_iter(messages.iter().map(|message| json!(message)));
    assert_eq!(messages[0]["role"], "user");
    let mut open = None;
    for message in &messages {
        assert_eq!(message.get("call_id"), open);
        open = message["content"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .get("id");
    }
    assert_eq!(open, None);
    Ok(messages)
}

fn count(messages: &[Value], text: &str) -> usize {
    json!(messages).to_string().matches(text).count()
}

#[test]
fn old_output_reasoning_and_big_inputs_go_before_any_round() {
    let mut before = conversation(5, 3_000);
    before[1]["content"][1]["input"]["content"] = json!("x".repeat(9_000));
    before[4]["content"] = json!([{ "type": "image", "media_type": "image/png", "data": "AA" }]);
    let after = compact(request(&before)).unwrap();
    assert_eq!((count(&after, OUTPUT_NOTE), count(&after, "Hm.")), (4, 1));
    assert_eq!(after[1]["content"][0]["input"]["path"], "file-0.");
    assert_eq!((&after[0], &after[9..]), (&before[0], &before[9..]));
}

#[test]
fn the_oldest_rounds_go_with_one_note_however_often_it_runs() {
    let mut messages = conversation(0, 0);
    for number in 0..300 {
        messages.extend(round(number, 1_500));
        if number % 10 == 9 {
            messages = compact(request(&messages)).unwrap();
        }
    }
    let counts = [ROUNDS_NOTE, PROMPT, "file-0.", "file-290."].map(|text| count(&messages, text));
    assert_eq!(counts, [1, 1, 0, 1]);
}

#[test]
fn the_users_messages_outlast_the_rounds_as_far_as_they_fit() {
    let mut before = vec![prompt("Never push."), prompt(&"Pasted. ".repeat(2_000))];
    before.extend(conversation(100, 600));
    let after = compact(request(&before)).unwrap();
    let counts = ["Never push.", "Pasted.", PROMPT].map(|text| count(&after, text));
    assert_eq!(counts, [1, 0, 1]);
}

#[test]
fn a_last_result_over_the_budget_is_shortened() {
    let after = compact(request(&conversation(1, 50_000))).unwrap();
    assert_eq!(
        (count(&after, "shortened"), count(&after, ROUNDS_NOTE)),
        (1, 0)
    );
}
