//! Messages, whose signatures bind thinking to all that came before it.

use serde_json::{Value, json};

use super::{
    Api, OUTPUT_TOKENS, Reply, Step, check_signature, halves, has_empty_text, items, named_event,
    require, sign, text_of,
};

pub(super) struct Messages;

impl Api for Messages {
    fn steps(&self, body: &Value) -> Vec<Step> {
        let mut steps = Vec::from_iter(Step::said("system", &body["system"]));
        for message in items(&body["messages"]) {
            let role = text_of(&message["role"]);
            for block in items(&message["content"]) {
                steps.extend(match &*text_of(&block["type"]) {
                    "thinking" => Some(Step::Thought(text_of(&block["thinking"]))),
                    "tool_use" => Some(Step::call(
                        &block["id"],
                        &block["name"],
                        block["input"].clone(),
                    )),
                    "tool_result" => Some(Step::result(&block["tool_use_id"], &block["content"])),
                    _ => Step::said(&role, &block["text"]),
                });
                let parts = items(&block["content"]).iter().chain([block]);
                steps.extend(parts.filter_map(|part| Step::image(&part["source"]["data"])));
            }
        }
        steps
    }

    fn check(&self, body: &Value) -> Result<(), String> {
        let limit = body["max_tokens"]
            .as_u64()
            .ok_or("max_tokens is required")?;
        let budget = body["thinking"]["budget_tokens"].as_u64();
        let fits = budget.is_none_or(|budget| (1024..limit).contains(&budget));
        require(fits, "budget_tokens is out of range")?;
        let markers = body.to_string().matches("\"cache_control\":").count();
        require(markers <= 4, "at most 4 blocks may have cache_control")?;
        let messages = items(&body["messages"]);
        let contents = messages.iter().map(|message| &message["content"]);
        let is_empty = contents.chain([&body["system"]]).any(has_empty_text);
        require(!is_empty, "text content blocks must be non-empty")?;
        for (place, message) in messages.iter().enumerate() {
            let blocks = items(&message["content"]);
            let in_order = blocks.is_sorted_by_key(|block| block["type"] != "tool_result");
            require(in_order, "results must come first in their message")?;
            for block in blocks {
                check_references(body, items(&block["content"]))?;
                if block["type"] == "thinking" {
                    let expected = signature(body, place, &text_of(&block["thinking"]));
                    check_signature(&block["signature"], &expected)?;
                }
            }
        }
        Ok(())
    }

    fn events(&self, reply: &Reply, body: &Value, serial: usize) -> [Vec<String>; 2] {
        let mut blocks = Vec::new();
        if !reply.reasoning.is_empty() {
            let signature = signature(body, items(&body["messages"]).len(), &reply.reasoning);
            let delta = |text| json!({ "type": "thinking_delta", "thinking": text });
            let mut deltas = Vec::from_iter(halves(&reply.reasoning).map(delta));
            deltas.push(json!({ "type": "signature_delta", "signature": signature }));
            blocks.push((json!({ "type": "thinking", "thinking": "" }), deltas));
        }
        if !reply.text.is_empty() {
            let deltas = halves(&reply.text).map(|t| json!({ "type": "text_delta", "text": t }));
            blocks.push((json!({ "type": "text", "text": "" }), deltas.collect()));
        }
        for (index, (name, input)) in reply.calls.iter().enumerate() {
            let id = format!("toolu_{serial}_{index}");
            let start = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
            let delta = |json| json!({ "type": "input_json_delta", "partial_json": json });
            blocks.push((start, halves(&input.to_string()).map(delta).collect()));
        }

        let event = |name, data| named_event("type", name, data);
        let usage = json!({ "input_tokens": reply.input_tokens, "output_tokens": 1 });
        let start = json!({ "message": { "role": "assistant", "usage": usage } });
        let mut content = vec![event("message_start", start)];
        for (index, (start, deltas)) in blocks.into_iter().enumerate() {
            let start = json!({ "index": index, "content_block": start });
            content.push(event("content_block_start", start));
            for delta in deltas {
                let delta = json!({ "index": index, "delta": delta });
                content.push(event("content_block_delta", delta));
            }
            content.push(event("content_block_stop", json!({ "index": index })));
        }
        let reason = reply.calls.first().map_or("end_turn", |_| "tool_use");
        let end = json!({
            "delta": { "stop_reason": reason },
            "usage": { "output_tokens": OUTPUT_TOKENS },
        });
        let closing = vec![
            event("message_delta", end),
            event("message_stop", json!({})),
        ];
        [content, closing]
    }
}

/// Of `thinking` in the message at `place`.
fn signature(body: &Value, place: usize, thinking: &str) -> String {
    let tools = items(&body["tools"]).iter();
    let tools = Vec::from_iter(tools.filter(|tool| tool["defer_loading"] != true));
    let prefix = json!([body["system"], tools, items(&body["messages"])[..place]]).to_string();
    let prefix = prefix.replace(r#","cache_control":{"type":"ephemeral"}"#, "");
    sign("messages", (prefix, thinking))
}

fn check_references(body: &Value, parts: &[Value]) -> Result<(), String> {
    let is_reference = |part: &&Value| part["type"] == "tool_reference";
    for reference in parts.iter().filter(is_reference) {
        let is_alone = parts.iter().all(|part| is_reference(&part));
        require(is_alone, "references cannot be mixed with other content")?;
        let mut tools = items(&body["tools"]).iter();
        let is_declared = tools.any(|tool| tool["name"] == reference["tool_name"]);
        require(is_declared, "a reference names no tool")?;
    }
    Ok(())
}
