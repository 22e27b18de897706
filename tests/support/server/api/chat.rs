//! Chat Completions, with the reasoning and the signed calls that compatible servers add.

use serde_json::{Value, json};

use super::{
    Api, OUTPUT_TOKENS, Reply, Step, check_signature, halves, items, parsed, require, sign, text_of,
};

pub(super) struct Chat;

impl Api for Chat {
    fn steps(&self, body: &Value) -> Vec<Step> {
        let mut steps = Vec::new();
        for message in items(&body["messages"]) {
            let content = &message["content"];
            steps.extend(
                message
                    .get("reasoning_content")
                    .map(text_of)
                    .map(Step::Thought),
            );
            match &*text_of(&message["role"]) {
                "tool" => steps.push(Step::result(&message["tool_call_id"], content)),
                role => steps.extend(Step::said(role, content)),
            }
            let urls = items(content).iter().map(|part| &part["image_url"]["url"]);
            steps.extend(urls.filter_map(Step::image));
            for call in items(&message["tool_calls"]) {
                let function = &call["function"];
                let input = parsed(&function["arguments"]);
                steps.push(Step::call(&call["id"], &function["name"], input));
            }
        }
        steps
    }

    fn check(&self, body: &Value) -> Result<(), String> {
        for message in items(&body["messages"]) {
            let is_text = message["role"] != "tool" || message["content"].is_string();
            require(is_text, "a tool's message holds only text")?;
            if let Some(extra) = message["tool_calls"][0].get("extra_content") {
                let expected = sign("chat", text_of(&message["reasoning_content"]));
                check_signature(&extra["google"]["thought_signature"], &expected)?;
            }
        }
        Ok(())
    }

    fn events(&self, reply: &Reply, _body: &Value, serial: usize) -> [Vec<String>; 2] {
        let event = |data: Value| format!("data: {data}\n\n");
        let delta = |delta: Value| event(json!({ "choices": [{ "index": 0, "delta": delta }] }));
        let thoughts = halves(&reply.reasoning).map(|text| json!({ "reasoning_content": text }));
        let words = halves(&reply.text).map(|text| json!({ "content": text }));
        let mut content = Vec::from_iter(thoughts.chain(words).map(delta));
        for (index, (name, input)) in reply.calls.iter().enumerate() {
            let id = format!("call_{serial}_{index}");
            let mut call = json!({ "index": index, "id": id, "function": { "name": name } });
            if index == 0 && !reply.reasoning.is_empty() {
                let signature = sign("chat", &reply.reasoning);
                call["extra_content"] = json!({ "google": { "thought_signature": signature } });
            }
            content.push(delta(json!({ "tool_calls": [call] })));
            for arguments in halves(&input.to_string()) {
                let call = json!({ "index": index, "function": { "arguments": arguments } });
                content.push(delta(json!({ "tool_calls": [call] })));
            }
        }
        let reason = reply.calls.first().map_or("stop", |_| "tool_calls");
        let usage = json!({
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": OUTPUT_TOKENS,
        });
        let closing = vec![
            event(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })),
            event(json!({ "choices": [], "usage": usage })),
            "data: [DONE]\n\n".to_owned(),
        ];
        [content, closing]
    }

    fn longest_id(&self) -> usize {
        40
    }
}
