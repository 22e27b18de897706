//! Streams captured from llama.cpp and Ollama, and streams that break the rules.

use std::{
    fs,
    path::{Path, PathBuf},
};

use agent_core::{Delta, Finish};
use agent_protocol::{Block, ToolCall, Usage};
use serde_json::{Value, json};

use super::*;
use crate::{
    config::Api::{self, Chat, Messages, Ollama, Responses},
    wire::{self, Model, tests::model},
};

/// The reply, and the text of its deltas.
pub(super) async fn decode(
    api: Api,
    model: &Model,
    chunks: impl Iterator<Item = Bytes> + Send + 'static,
) -> (Result<Completion, Fault>, String) {
    let mut body = futures::stream::iter(chunks.map(Ok)).boxed();
    let mut streamed = String::new();
    let mut on_delta = |delta| {
        if let Delta::Text(text) = delta {
            streamed += &text;
        }
    };
    let protocol = wire::protocol(api);
    let decoder = protocol.decoder(model);
    let completion = read(&mut body, protocol.framing(), true, decoder, &mut on_delta).await;
    (completion, streamed)
}

fn split(bytes: &[u8], size: usize) -> impl Iterator<Item = Bytes> + use<> {
    Vec::from_iter(bytes.chunks(size).map(Bytes::copy_from_slice)).into_iter()
}

fn text(text: &str) -> Block {
    Block::Text { text: text.into() }
}

fn read_file(id: &str, input: Value) -> Block {
    Block::ToolCall(ToolCall::new(id, "read_file", input))
}

/// Each capture's name, its content, and its input, cached and output tokens.
fn captures() -> Vec<(&'static str, Vec<Block>, [u64; 3])> {
    let answer = |subject| {
        vec![text(&format!(
            "The capital of France is Paris. {subject} a city that has been a major cultural, \
             economic, and historical center for"
        ))]
    };
    let path = |id, path| read_file(id, json!({ "path": path }));
    let notes = |id| vec![path(id, "notes.txt")];
    let llama_chat = notes("G4fSLwlj4mtGwnhtdh32yRvSozTaQXmH");
    let llama_messages = notes("TSvymBBUk9hiRWnQ1Cd3CX5noVoy93Qq");
    let llama_pair = vec![
        path("C81ptF2hWhnj8zf9p8uyRnnOhbNvozlB", "a.txt"),
        path("zI8Zqt4RfHlmmEJ6nYbUz6KNJXnXjyYf", "b.txt"),
    ];
    let pair = |first, second| vec![path(first, "y.txt"), read_file(second, json!({ "": "" }))];
    let ollama_pair = pair("call_f2cfxg35", "call_f22xh7p0");
    let native_pair = pair("call_stf9k0z1", "call_bntk5bzc");
    let mut item_pair = pair("call_hoyv2jp7", "call_yyg7oelg");
    for (block, id) in item_pair.iter_mut().zip(["fc_890824_0", "fc_107910_0"]) {
        if let Block::ToolCall(call) = block {
            call.opaque.insert("item_id".into(), id.into());
        }
    }
    let llama_item = notes("fc_1LEqOb9QacU2hzBs9EfXbIlfgxxclFMl");
    let northern = vec![text(
        "The capital of France is Paris. Paris is a city located in the northern part of the \
         country, known for its historical",
    )];
    vec![
        ("llama-responses-text", northern, [34, 3, 24]),
        ("llama-responses-tool", llama_item, [555, 183, 33]),
        ("ollama-responses-text", answer("It's"), [21, 0, 24]),
        ("ollama-responses-parallel", item_pair, [513, 0, 70]),
        ("ollama-responses-empty-reply", vec![], [513, 0, 56]),
        ("ollama-native-text", answer("It's"), [21, 0, 24]),
        ("ollama-native-tool", notes("call_fyztmd1g"), [445, 0, 33]),
        ("ollama-native-parallel", native_pair, [513, 0, 70]),
        ("ollama-native-empty-reply", vec![], [513, 0, 56]),
        ("llama-chat-text", answer("Paris is"), [21, 0, 24]),
        ("llama-chat-tool", llama_chat, [467, 3, 33]),
        ("llama-messages-text", answer("Paris is"), [21, 20, 24]),
        ("llama-messages-tool", llama_messages, [467, 466, 33]),
        ("llama-messages-parallel", llama_pair, [529, 528, 64]),
        ("ollama-chat-text", answer("It's"), [21, 0, 24]),
        ("ollama-chat-tool", notes("call_33odb319"), [445, 0, 33]),
        ("ollama-chat-parallel", ollama_pair, [513, 0, 70]),
        ("ollama-chat-empty-reply", vec![], [513, 0, 56]),
        ("ollama-messages-text", answer("It's"), [21, 0, 24]),
        ("ollama-messages-tool", notes("call_0sbs29dc"), [445, 0, 33]),
        ("ollama-messages-empty-reply", vec![], [513, 0, 56]),
    ]
}

const OVERFLOWS: [&str; 5] = [
    "llama-chat-overflow",
    "llama-messages-overflow",
    "llama-responses-overflow",
    "ollama-native-overflow",
    "ollama-native-overflow-silent",
];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("captures")
}

pub(super) fn capture(name: &str) -> (Api, Vec<u8>) {
    let api = match name.split('-').nth(1).unwrap() {
        "chat" => Chat,
        "messages" => Messages,
        "responses" => Responses,
        _ => Ollama,
    };
    (
        api,
        fs::read(folder().join(name).with_extension("raw")).unwrap(),
    )
}

#[test]
fn no_capture_goes_untested() {
    let count = fs::read_dir(folder()).unwrap().count();
    assert_eq!(count, captures().len() + OVERFLOWS.len());
}

#[tokio::test]
async fn each_captured_overflow_is_recognised_however_it_is_split() {
    let mut model = model();
    model.context_window = 256;
    for name in OVERFLOWS {
        let (api, capture) = capture(name);
        for size in 1..=capture.len() {
            let (decoded, _) = decode(api, &model, split(&capture, size)).await;
            assert!(
                decoded.unwrap_err().is_overflow(),
                "{name} in pieces of {size}"
            );
        }
    }
}

#[tokio::test]
async fn each_capture_decodes_to_the_same_reply_however_it_is_split() {
    for (name, content, [input_tokens, cache_read_tokens, output_tokens]) in captures() {
        let (api, capture) = capture(name);
        let (finish, words) = match &content[..] {
            [Block::Text { text }] => (Finish::Length, text.clone()),
            _ => (Finish::Complete, String::new()),
        };
        let mut model = model();
        model.max_output_tokens = Some(if finish == Finish::Length { 24 } else { 100 });
        let mut usage = Usage::new(input_tokens, output_tokens);
        usage.cache_read_tokens = cache_read_tokens;
        let completion = Completion::new(content, usage, finish);
        let expected = (Ok(completion), words);
        for size in (1..=64).chain([1000, capture.len()]) {
            let decoded = decode(api, &model, split(&capture, size)).await;
            assert_eq!(decoded, expected, "{name} in pieces of {size}");
        }
    }
}

#[tokio::test]
async fn a_capture_cut_anywhere_before_its_stop_reason_is_a_passing_failure() {
    for (name, reason) in [
        ("ollama-chat-tool", r#""finish_reason":"tool_calls""#),
        ("ollama-messages-tool", r#""stop_reason":"tool_use""#),
        ("llama-responses-tool", r#""usage":"#),
        ("ollama-native-tool", r#""done":true"#),
    ] {
        let (api, capture) = capture(name);
        let capture = String::from_utf8(capture).unwrap();
        for end in 0..capture.find(reason).unwrap() {
            let (decoded, _) = decode(api, &model(), split(&capture.as_bytes()[..end], 100)).await;
            assert!(decoded.unwrap_err().is_transient(), "{api:?} cut at {end}");
        }
    }
}

#[tokio::test]
async fn every_legal_framing_gives_the_same_text() {
    let chunk = r#"{"choices":[{"delta":{"content":"né 世界"}}]}"#;
    let (first, second) = chunk.split_at(chunk.find('[').unwrap());
    for stream in [
        format!("data: {chunk}\r\n\r\ndata: [DONE]\r\n\r\n"),
        format!("\u{feff}data:{chunk}\n\ndata:[DONE]"),
        format!(": hello\n\ndata:\n\nid: 1\nretry: 5\ndata: {chunk}\n\n\n\ndata: [DONE]\n"),
        format!("event: ping\ndata: x\n\ndata: {first}\ndata: {second}\n\ndata: [DONE]\n\n"),
    ] {
        let (decoded, _) = decode(Chat, &model(), split(stream.as_bytes(), 1)).await;
        assert_eq!(decoded.unwrap().content, [text("né 世界")], "{stream:?}");
    }
}

#[tokio::test]
async fn an_endless_event_or_reply_is_given_up() {
    let long_event = format!("data: {}\n\n", json!({ "padding": "x".repeat(4 << 20) }));
    let start = json!({ "type": "content_block_start", "content_block": { "type": "text" } });
    for (api, chunk) in [
        (Chat, format!("data: {}", "x".repeat(1 << 16))),
        (Chat, long_event),
        (Ollama, "{".repeat(1 << 16)),
        (Messages, format!("data: {start}\n\n")),
    ] {
        let (decoded, _) = decode(api, &model(), std::iter::repeat(chunk.into())).await;
        assert_eq!(decoded, Err(Fault::TooLarge));
    }
}
