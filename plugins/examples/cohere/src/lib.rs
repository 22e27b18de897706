//! A provider with a protocol of its own: Cohere's Chat API, version 2. The host adds the key.

use agent_plugin::{
    Plugin, Result, http,
    message::{Block, Message, Part},
    provider::{Model, Piece, Provider, Request},
    settings,
};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Settings {
    server: String,
}

fn plugin() -> Plugin {
    let provider = Provider::new(complete)
        .usually(Model::new().context_window(128_000).images(false))
        .model("command-a-03-2025", Model::new().context_window(256_000));
    Plugin::new().provider("cohere", "Cohere's Command models.", provider)
}

agent_plugin::export!(plugin);

fn complete(request: Request) -> Result<()> {
    let Settings { server } = settings::get()?;
    let url = format!("{}/v2/chat", server.trim_end_matches('/'));
    let response = http::Request::post(url).json(&body(&request))?.stream()?;
    if response.status() != 200 {
        return Ok(Piece::failure(&response.whole()?).send()?);
    }
    let (mut call, mut arguments) = (Value::Null, String::new());
    for event in response.events().map_while(|event| event.ok()) {
        let event: Value = serde_json::from_str(&event.data)?;
        let message = &event["delta"]["message"];
        let (content, new_call) = (&message["content"], &message["tool_calls"]);
        let piece = match text(&event["type"]) {
            "content-delta" if content["thinking"].is_string() => {
                Piece::reasoning(text(&content["thinking"]))
            }
            "content-delta" => Piece::text(text(&content["text"])),
            "tool-plan-delta" => Piece::text(text(&message["tool_plan"])),
            "tool-call-start" | "tool-call-delta" => {
                arguments += text(&new_call["function"]["arguments"]);
                if call.is_null() {
                    call = new_call.clone();
                }
                Piece::text("")
            }
            "tool-call-end" => {
                let (call, arguments) = (call.take(), std::mem::take(&mut arguments));
                Piece::call(
                    text(&call["id"]),
                    text(&call["function"]["name"]),
                    arguments,
                )
            }
            "message-end" => return finish(&event["delta"]),
            _ => continue,
        };
        piece.send()?;
    }
    Ok(Piece::broken("the stream ended early").send()?)
}

fn finish(end: &Value) -> Result<()> {
    let count = |key| end["usage"]["tokens"][key].as_f64().unwrap_or_default() as u64;
    Piece::usage(count("input_tokens"), count("output_tokens")).send()?;
    match text(&end["finish_reason"]) {
        "MAX_TOKENS" => Piece::cut_short().send()?,
        "ERROR" | "TIMEOUT" => Piece::broken(text(&end["error"])).send()?,
        _ => {}
    }
    Ok(())
}

fn body(request: &Request) -> Value {
    let system = json!({ "role": "system", "content": request.system });
    let system = (!request.system.is_empty()).then_some(system);
    let messages = request.messages.iter().filter_map(message);
    let messages = Value::from_iter(system.into_iter().chain(messages));
    let mut body = json!({ "model": request.model, "messages": messages, "stream": true });
    if !request.tools.is_empty() {
        body["tools"] = Value::from_iter(request.tools.iter().map(|tool| {
            json!({ "type": "function", "function": {
                "name": tool.name, "description": tool.description, "parameters": tool.parameters,
            } })
        }));
    }
    if let Some(limit) = request.max_output_tokens {
        body["max_tokens"] = limit.into();
    }
    body
}

fn message(message: &Message) -> Option<Value> {
    let texts = message.parts().iter().filter_map(|part| match part {
        Part::Text { text, .. } => Some(text.as_str()),
        _ => None,
    });
    let content = Vec::from_iter(texts).join("\n");
    match message {
        Message::User { .. } => Some(json!({ "role": "user", "content": content })),
        Message::Tool { call_id, .. } => {
            Some(json!({ "role": "tool", "tool_call_id": call_id, "content": content }))
        }
        Message::Assistant { content, .. } => Some(assistant(content)),
        _ => None,
    }
}

fn assistant(blocks: &[Block]) -> Value {
    let (mut said, mut calls) = (String::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Text { text, .. } => said += text,
            Block::ToolCall {
                id, name, input, ..
            } => calls.push(json!({ "id": id, "type": "function", "function": {
                "name": name, "arguments": input.to_string(),
            } })),
            _ => {}
        }
    }
    match (calls.is_empty(), said.is_empty()) {
        (true, _) => json!({ "role": "assistant", "content": said }),
        (false, true) => json!({ "role": "assistant", "tool_calls": calls }),
        (false, false) => json!({ "role": "assistant", "tool_plan": said, "tool_calls": calls }),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
