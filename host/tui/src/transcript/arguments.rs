//! A call's arguments in words, never as JSON.

use agent_protocol::text::spelled_out;
use serde_json::Value;

/// Arguments whose values alone say what a call is about.
const TELLING: [&str; 7] = [
    "command", "pattern", "path", "url", "query", "question", "task",
];
/// More than any header has room for.
const SUMMARY_CHARACTERS: usize = 400;

pub(super) struct Arguments {
    /// One line, fit to show.
    pub(super) summary: String,
    /// All of them, fit to show. Empty where the summary is all.
    pub(super) whole: String,
}

impl Arguments {
    pub(super) fn new(input: &Value) -> Self {
        let telling = TELLING.iter().filter_map(|key| input[key].as_str());
        let summary = match (Vec::from_iter(telling), input) {
            (telling, _) if !telling.is_empty() => telling.join(" "),
            (_, Value::Object(fields)) => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name}: {}", brief(value)));
                Vec::from_iter(fields).join(", ")
            }
            // Arguments that did not parse. The call's error says so.
            _ => String::new(),
        };
        let mut whole = String::new();
        let fields = input.as_object().into_iter().flatten();
        let is_told = |name: &str, value: &Value| {
            TELLING.contains(&name) && value.as_str().is_some_and(|text| !text.contains('\n'))
        };
        if !fields.clone().all(|(name, value)| is_told(name, value)) || input.is_string() {
            outline(input, 0, &mut whole);
        }
        Self {
            summary: first_line(summary.trim()),
            whole: spelled_out(whole.trim()),
        }
    }
}

fn first_line(text: &str) -> String {
    let line = text.chars().take_while(|&c| c != '\n');
    let line: String = line.take(SUMMARY_CHARACTERS).collect();
    let ellipsis = if line.len() < text.len() { " …" } else { "" };
    spelled_out(&line).replace('\t', " ") + ellipsis
}

fn brief(value: &Value) -> String {
    match value {
        Value::String(text) => first_line(text),
        Value::Array(items) => super::counted(items.len(), "item"),
        Value::Object(fields) => super::counted(fields.len(), "field"),
        other => other.to_string(),
    }
}

/// A line for each field or item, indented by its depth.
fn outline(value: &Value, depth: usize, text: &mut String) {
    let line_start = format!("\n{}", "  ".repeat(depth));
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| {
            text.push_str(&format!("{line_start}{name}:"));
            outline(value, depth + 1, text);
        }),
        Value::Array(items) => items.iter().zip(1..).for_each(|(item, number)| {
            text.push_str(&format!("{line_start}{number}."));
            outline(item, depth + 1, text);
        }),
        Value::String(lines) if lines.contains('\n') => {
            lines
                .lines()
                .for_each(|line| text.extend([&line_start, line]));
        }
        Value::String(line) => text.extend([" ", line]),
        other => text.push_str(&format!(" {other}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_put_in_words() {
        for (input, summary, whole) in [
            (json!({}), "", ""),
            (json!({"path": "src", "pattern": "fn"}), "fn src", ""),
            (
                json!({"command": "ls\nrm\x1b"}),
                "ls …",
                "command:\n  ls\n  rm\\u{1b}",
            ),
            (json!("{\"broken"), "", "{\"broken"),
            (
                json!({"n": 2, "items": [{"text": "a"}]}),
                "n: 2, items: 1 item",
                "n: 2\nitems:\n  1.\n    text: a",
            ),
        ] {
            let arguments = Arguments::new(&input);
            assert_eq!((&*arguments.summary, &*arguments.whole), (summary, whole));
        }
    }
}
