//! Responses, in which reasoning and the items that it led to depend on each other.

use serde_json::{Value, json};

use super::{
    Api, OUTPUT_TOKENS, Reply, Step, check_fields, check_signature, halves, items, named_event,
    parsed, require, sign, text_of,
};

const FIELDS: &str = "model stream store include prompt_cache_key max_output_tokens reasoning \
    instructions tools input temperature";
/// Ends the ids of items that followed reasoning.
const REASONED: &str = "_reasoned";

pub(super) struct Responses;

impl Api for Responses {
    fn steps(&self, body: &Value) -> Vec<Step> {
        let mut steps = Vec::from_iter(Step::said("system", &body["instructions"]));
        for item in items(&body["input"]) {
            let id = &item["call_id"];
            steps.extend(match &*text_of(&item["type"]) {
                "reasoning" => Some(Step::Thought(text_of(&item["summary"]))),
                "function_call" => Some(Step::call(id, &item["name"], parsed(&item["arguments"]))),
                "function_call_output" => Some(Step::result(id, &item["output"])),
                _ => Step::said(&text_of(&item["role"]), &item["content"]),
            });
            let parts = items(&item["content"]).iter().chain(items(&item["output"]));
            steps.extend(parts.filter_map(|part| Step::image(&part["image_url"])));
        }
        steps
    }

    fn check(&self, body: &Value) -> Result<(), String> {
        check_fields(body, FIELDS)?;
        for tool in items(&body["tools"]) {
            require(
                tool["strict"].is_boolean(),
                "a tool must say if it is strict",
            )?;
        }
        let input = items(&body["input"]);
        let follows_reasoning = |item: &Value| text_of(&item["id"]).ends_with(REASONED);
        let mut has_reasoned = false;
        for (place, item) in input.iter().enumerate() {
            if item["type"] == "reasoning" {
                let expected = sign("responses", text_of(&item["summary"]));
                check_signature(&item["encrypted_content"], &expected)?;
                let is_followed = input
                    .get(place + 1)
                    .is_some_and(|next| next["id"].is_string());
                require(
                    is_followed,
                    "an item came without its required following item",
                )?;
                has_reasoned = true;
            }
            has_reasoned &= item["role"] != "user" && item["type"] != "function_call_output";
            let is_whole = has_reasoned || !follows_reasoning(item);
            require(is_whole, "an item came without its required earlier item")?;
            let side = if item["role"] == "assistant" {
                "output_"
            } else {
                "input_"
            };
            let fits = |part: &Value| text_of(&part["type"]).starts_with(side);
            let parts_fit = item["type"] != "message" || items(&item["content"]).iter().all(fits);
            require(parts_fit, "a part does not fit its message's role")?;
        }
        Ok(())
    }

    fn events(&self, reply: &Reply, _body: &Value, serial: usize) -> [Vec<String>; 2] {
        let event = |name: &str, data| named_event("type", &format!("response.{name}"), data);
        let mut content = vec![event("created", json!({ "response": { "error": null } }))];
        let output = output(reply, serial);
        for (index, (item, kind, streamed)) in output.iter().enumerate() {
            let start = json!({ "type": item["type"], "id": item["id"] });
            let start = json!({ "output_index": index, "item": start });
            content.push(event("output_item.added", start));
            for delta in halves(streamed) {
                let delta = json!({ "output_index": index, "item_id": item["id"], "delta": delta });
                content.push(event(&format!("{kind}.delta"), delta));
            }
            let end = json!({ "output_index": index, "item": item });
            content.push(event("output_item.done", end));
        }
        let response = json!({
            "status": "completed",
            "output": Vec::from_iter(output.into_iter().map(|(item, ..)| item)),
            "usage": { "input_tokens": reply.input_tokens, "output_tokens": OUTPUT_TOKENS },
        });
        let closing = event("completed", json!({ "response": response }));
        [content, vec![closing]]
    }
}

/// Each item, the name of its deltas, and what they spell.
fn output(reply: &Reply, serial: usize) -> Vec<(Value, &'static str, String)> {
    let mut output = Vec::new();
    let mut mark = "";
    if !reply.reasoning.is_empty() {
        mark = REASONED;
        let item = json!({
            "type": "reasoning",
            "id": format!("rs_{serial}"),
            "summary": [{ "type": "summary_text", "text": reply.reasoning }],
            "encrypted_content": sign("responses", &reply.reasoning),
        });
        output.push((item, "reasoning_summary_text", reply.reasoning.clone()));
    }
    if !reply.text.is_empty() {
        let item = json!({
            "type": "message",
            "id": format!("msg_{serial}{mark}"),
            "phase": reply.calls.first().map_or("final_answer", |_| "commentary"),
            "content": [{ "type": "output_text", "text": reply.text }],
        });
        output.push((item, "output_text", reply.text.clone()));
    }
    for (index, (name, input)) in reply.calls.iter().enumerate() {
        let item = json!({
            "type": "function_call",
            "id": format!("fc_{serial}_{index}{mark}"),
            // Longer than Chat Completions allows.
            "call_id": format!("call_{serial}_{index:040}"),
            "name": name,
            "arguments": input.to_string(),
        });
        output.push((item, "function_call_arguments", input.to_string()));
    }
    output
}
