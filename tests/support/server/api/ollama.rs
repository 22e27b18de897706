//! Ollama's native API.

use serde_json::{Value, json};

use super::{Api, OUTPUT_TOKENS, Reply, Step, halves, items, require, text_of};

pub(super) struct Ollama;

impl Api for Ollama {
    fn steps(&self, body: &Value) -> Vec<Step> {
        let mut steps = Vec::new();
        for message in items(&body["messages"]) {
            steps.extend(message.get("thinking").map(text_of).map(Step::Thought));
            match &*text_of(&message["role"]) {
                "tool" => steps.push(Step::result(&message["tool_call_id"], &message["content"])),
                role => steps.extend(Step::said(role, &message["content"])),
            }
            steps.extend(items(&message["images"]).iter().filter_map(Step::image));
            for call in items(&message["tool_calls"]) {
                let function = &call["function"];
                let input = function["arguments"].clone();
                steps.push(Step::call(&call["id"], &function["name"], input));
            }
        }
        steps
    }

    fn check(&self, body: &Value) -> Result<(), String> {
        // The real server would take such a request, and cut it.
        let is_guarded = body["options"]["num_ctx"].is_u64() && body["truncate"] == false;
        require(is_guarded, "the prompt could be cut silently")?;
        for message in items(&body["messages"]) {
            require(message["content"].is_string(), "content must be a string")?;
            let is_named = message["role"] != "tool" || message["tool_name"].is_string();
            require(is_named, "a result must name its tool")?;
            let is_url = |image: &Value| text_of(image).contains(':');
            require(
                !items(&message["images"]).iter().any(is_url),
                "illegal base64 data",
            )?;
        }
        Ok(())
    }

    fn events(&self, reply: &Reply, _body: &Value, serial: usize) -> [Vec<String>; 2] {
        let thoughts = halves(&reply.reasoning).map(|text| json!({ "thinking": text }));
        let words = halves(&reply.text).map(|text| json!({ "content": text }));
        let calls = reply
            .calls
            .iter()
            .enumerate()
            .map(|(index, (name, input))| {
                let mut call = json!({ "function": { "name": name, "arguments": input } });
                // Older servers give no id.
                if index == 0 {
                    call["id"] = format!("call_o{serial}").into();
                }
                json!({ "tool_calls": [call] })
            });
        let line = |message| format!("{}\n", json!({ "message": message, "done": false }));
        let end = json!({
            "done": true,
            "done_reason": "stop",
            "prompt_eval_count": reply.input_tokens,
            "eval_count": OUTPUT_TOKENS,
        });
        let content = thoughts.chain(words).chain(calls).map(line).collect();
        [content, vec![format!("{end}\n")]]
    }

    fn media_type(&self) -> &'static str {
        "application/x-ndjson"
    }
}
