//! Interactions, in which a signed thought must come before each group of calls.

use serde_json::{Value, json};

use super::{
    Api, OUTPUT_TOKENS, Reply, Step, check_fields, check_signature, halves, has_empty_text, items,
    named_event, require, sign, text_of,
};

const FIELDS: &str = "model stream store generation_config system_instruction tools input";

pub(super) struct Gemini;

impl Api for Gemini {
    fn steps(&self, body: &Value) -> Vec<Step> {
        let mut steps = Vec::from_iter(Step::said("system", &body["system_instruction"]));
        for step in items(&body["input"]) {
            steps.extend(match &*text_of(&step["type"]) {
                "thought" => step.get("summary").map(text_of).map(Step::Thought),
                "function_call" => Some(Step::call(
                    &step["id"],
                    &step["name"],
                    step["arguments"].clone(),
                )),
                "function_result" => Some(Step::result(&step["call_id"], &step["result"])),
                "user_input" => Step::said("user", &step["content"]),
                _ => Step::said("model", &step["content"]),
            });
            let parts = items(&step["content"]).iter().chain(items(&step["result"]));
            steps.extend(parts.filter_map(|part| Step::image(&part["data"])));
        }
        steps
    }

    fn check(&self, body: &Value) -> Result<(), String> {
        check_fields(body, FIELDS)?;
        let input = items(&body["input"]);
        let mut is_signed = false;
        for step in input {
            let is_empty = has_empty_text(&step["content"]) || has_empty_text(&step["result"]);
            require(!is_empty, "content must not be empty")?;
            match &*text_of(&step["type"]) {
                "thought" => {
                    let expected = sign("gemini", text_of(&step["summary"]));
                    check_signature(&step["signature"], &expected)?;
                    is_signed = true;
                }
                "function_call" => require(is_signed, "a call follows no signed thought")?,
                "function_result" => {
                    let is_its_call = |call: &Value| {
                        call["id"] == step["call_id"] && call["name"] == step["name"]
                    };
                    require(input.iter().any(is_its_call), "a result has the wrong name")?;
                    is_signed = false;
                }
                "user_input" => is_signed = false,
                "model_output" => {}
                other => return Err(format!("unknown step {other:?}")),
            }
        }
        Ok(())
    }

    fn events(&self, reply: &Reply, _body: &Value, serial: usize) -> [Vec<String>; 2] {
        let text = |text| json!({ "type": "text", "text": text });
        let mut steps = Vec::new();
        if !reply.reasoning.is_empty() {
            let delta = |piece| json!({ "type": "thought_summary", "content": text(piece) });
            let mut deltas = Vec::from_iter(halves(&reply.reasoning).map(delta));
            let signature = sign("gemini", &reply.reasoning);
            deltas.push(json!({ "type": "thought_signature", "signature": signature }));
            steps.push((json!({ "type": "thought" }), deltas));
        }
        if !reply.text.is_empty() {
            let deltas = halves(&reply.text).map(text).collect();
            steps.push((json!({ "type": "model_output" }), deltas));
        }
        for (index, (name, input)) in reply.calls.iter().enumerate() {
            let id = format!("g{serial}x{index}");
            let start = json!({ "type": "function_call", "id": id, "name": name, "arguments": {} });
            let delta = |json| json!({ "type": "arguments_delta", "arguments": json });
            steps.push((start, halves(&input.to_string()).map(delta).collect()));
        }

        let event = |name, data| named_event("event_type", name, data);
        let mut content = vec![event("interaction.created", json!({ "interaction": {} }))];
        for (index, (start, deltas)) in steps.into_iter().enumerate() {
            content.push(event(
                "step.start",
                json!({ "index": index, "step": start }),
            ));
            for delta in deltas {
                content.push(event(
                    "step.delta",
                    json!({ "index": index, "delta": delta }),
                ));
            }
            content.push(event("step.stop", json!({ "index": index })));
        }
        let interaction = json!({
            "status": reply.calls.first().map_or("completed", |_| "requires_action"),
            "usage": {
                "total_input_tokens": reply.input_tokens,
                "total_output_tokens": OUTPUT_TOKENS - 1,
                "total_thought_tokens": 1,
            },
        });
        let end = event(
            "interaction.completed",
            json!({ "interaction": interaction }),
        );
        [content, vec![end, "event: done\ndata: [DONE]\n\n".into()]]
    }
}
