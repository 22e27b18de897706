//! Fuzzes each protocol's stream, as bytes and as events.

use bytes::Bytes;
use futures::FutureExt;
use serde_json::{Value, json};

use super::tests::{capture, decode};
use crate::{config::Api, wire::tests::model};

const CAPTURES: [&str; 6] = [
    "ollama-chat-parallel",
    "llama-chat-tool",
    "ollama-messages-tool",
    "ollama-responses-parallel",
    "ollama-native-parallel",
    "ollama-native-overflow",
];

fn gemini_events() -> Value {
    json!([
        { "event_type": "step.start", "index": 0, "step": { "type": "thought" } },
        { "event_type": "step.delta", "index": 0,
          "delta": { "type": "thought_signature", "signature": "s" } },
        { "event_type": "step.start", "index": 1, "step": { "type": "model_output" } },
        { "event_type": "step.delta", "index": 1, "delta": { "type": "text", "text": "né" } },
        { "event_type": "step.start", "index": 2,
          "step": { "type": "function_call", "id": "a", "name": "read", "arguments": {} } },
        { "event_type": "step.delta", "index": 2,
          "delta": { "type": "arguments_delta", "arguments": "{\"path\": 1}" } },
        { "event_type": "interaction.completed", "interaction": {
          "status": "requires_action",
          "usage": { "total_input_tokens": 9, "total_output_tokens": 4,
                     "total_thought_tokens": 1, "total_cached_tokens": 2 } } },
    ])
}

fn framed(api: Api, events: &Value) -> Vec<u8> {
    let events = events.as_array().into_iter().flatten();
    let lines = events.map(|event| match api {
        Api::Ollama => format!("{event}\n"),
        _ => format!("data: {event}\n\n"),
    });
    String::from_iter(lines).into_bytes()
}

fn streams() -> impl Iterator<Item = (Api, Vec<u8>)> {
    let gemini = (Api::Gemini, framed(Api::Gemini, &gemini_events()));
    CAPTURES.into_iter().map(capture).chain([gemini])
}

/// Where the pieces end depends on the stream alone, so that a failure can be shrunk.
fn assert_no_split_matters(api: Api, stream: &[u8]) {
    let mut rng = agent_fuzz::Rng::with_seed(stream.len() as u64);
    let whole = Bytes::copy_from_slice(stream);
    let (mut rest, mut pieces) = (whole.clone(), Vec::new());
    while !rest.is_empty() {
        pieces.push(rest.split_to(rng.usize(1..40).min(rest.len())));
    }
    let [whole, split] = [vec![whole], pieces].map(|chunks| {
        let decoded = decode(api, &model(), chunks.into_iter()).now_or_never();
        let (completion, streamed) = decoded.unwrap();
        completion.ok().map(|completion| (completion, streamed))
    });
    assert_eq!(whole, split, "{api:?}");
}

#[test]
fn a_damaged_stream_decodes_the_same_however_it_is_split() {
    let samples = Vec::from_iter(streams().map(|(_, stream)| stream));
    agent_fuzz::bytes(&samples, |stream| {
        for api in APIS {
            assert_no_split_matters(api, stream);
        }
    });
}

const APIS: [Api; 5] = [
    Api::Chat,
    Api::Messages,
    Api::Responses,
    Api::Gemini,
    Api::Ollama,
];

#[test]
fn events_of_any_shape_decode_the_same_however_they_are_split() {
    let samples = streams().map(|(_, stream)| {
        let stream = String::from_utf8(stream).unwrap();
        let data = stream.lines().map(|line| line.trim_start_matches("data:"));
        Value::from_iter(data.filter_map(|data| serde_json::from_str::<Value>(data).ok()))
    });
    agent_fuzz::json(&Vec::from_iter(samples), |events| {
        for api in APIS {
            assert_no_split_matters(api, &framed(api, events));
        }
    });
}
