//! Turns what a server returns into what a model can read.

use agent_protocol::{Part, image};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn of_result(result: &Value) -> Vec<Part> {
    let mut parts = Vec::from_iter(items(&result["content"]).map(of_block));
    let structured = &result["structuredContent"];
    // Most servers repeat it as text.
    let repeats = |block: &Value| {
        block["text"].as_str().is_some_and(|text| {
            let wraps = |it: &serde_json::Map<_, Value>| it.len() == 1 && it.values().eq([text]);
            serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *structured)
                || structured.as_object().is_some_and(wraps)
        })
    };
    if !structured.is_null() && !items(&result["content"]).any(repeats) {
        parts.push(Part::text(structured.to_string()));
    }
    tidy(parts)
}

/// Joins texts that follow each other, and gives an empty result words, as providers require.
pub(super) fn tidy(parts: Vec<Part>) -> Vec<Part> {
    let mut tidied = Vec::new();
    for part in parts {
        match (tidied.last_mut(), part) {
            (_, Part::Text { text }) if text.is_empty() => {}
            (Some(Part::Text { text: last }), Part::Text { text }) => *last += &format!("\n{text}"),
            (_, part) => tidied.push(part),
        }
    }
    if tidied.is_empty() {
        tidied.push(Part::text("(no output)"));
    }
    tidied
}

pub(super) fn text_of(parts: &[Part]) -> String {
    let texts = parts.iter().map(|part| match part {
        Part::Text { text } => text.as_str(),
        _ => "[An image is left out.]",
    });
    Vec::from_iter(texts).join("\n")
}

pub(super) fn of_block(block: &Value) -> Part {
    match field(block, "type") {
        "text" => Part::text(field(block, "text")),
        "image" => picture(field(block, "data"))
            .unwrap_or_else(|problem| Part::text(format!("[An image is left out: {problem}.]"))),
        "resource" => of_resource(&block["resource"]),
        "resource_link" => Part::text(format!("[Resource: {}]", entry(block))),
        other => Part::text(format!("[Content of the type `{other}` is left out.]")),
    }
}

pub(super) fn of_resource(resource: &Value) -> Part {
    if let Some(text) = resource["text"].as_str() {
        return Part::text(text);
    }
    let blob = field(resource, "blob");
    let bytes = BASE64_STANDARD.decode(blob).unwrap_or_default();
    image::part(&bytes).unwrap_or_else(|_| {
        let text = String::from_utf8(bytes)
            .ok()
            .filter(|it| !it.contains('\0'));
        let (uri, kind) = (field(resource, "uri"), field(resource, "mimeType"));
        Part::text(text.unwrap_or_else(|| format!("[{uri} is left out: it is binary {kind}.]")))
    })
}

/// One line for a resource or a template.
pub(super) fn entry(resource: &Value) -> String {
    let fields = ["uri", "uriTemplate", "name", "description"].map(|key| field(resource, key));
    Vec::from_iter(fields.into_iter().filter(|it| !it.is_empty())).join(" · ")
}

fn picture(data: &str) -> Result<Part, String> {
    let bytes = BASE64_STANDARD.decode(data);
    image::part(&bytes.map_err(|_| "it is not in base64")?)
}

fn field<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}
