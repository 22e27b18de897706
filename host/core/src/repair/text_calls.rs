//! Finds the calls that a model wrote as text, in the syntax that it was trained on.

use agent_protocol::ToolCall;
use serde_json::{Map, Value};

use super::json;

const FUNCTION: &str = "<function=";
const MARKERS: [&str; 4] = ["<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", FUNCTION];
const ENDINGS: [&str; 2] = ["</function>", "</tool_call>"];
const NAME_KEYS: [&str; 3] = ["name", "tool", "tool_name"];
const INPUT_KEYS: [&str; 4] = ["arguments", "parameters", "input", "args"];
/// Each may cost a pass over the rest of the text, and a model in a loop writes thousands.
const MAX_MARKERS: usize = 200;

/// The text before the first call, and the calls. What follows them was written without their
/// results, so it is dropped.
pub(super) fn recover(
    text: &str,
    is_tool: &dyn Fn(&str) -> bool,
) -> Option<(String, Vec<ToolCall>)> {
    // With no marker, JSON may be the very answer that was asked for.
    if let Some(calls) = only_json(json::unfenced(text))
        && calls.iter().all(|call| is_tool(&call.name))
    {
        return Some((String::new(), calls));
    }
    let (mut calls, mut prose, mut rest) = (Vec::new(), None, text);
    for _ in 0..MAX_MARKERS {
        let Some((start, marker)) = next_marker(rest) else {
            break;
        };
        let body = &rest[start + marker.len()..];
        let Some((found, after)) = marked(marker, body) else {
            rest = body;
            continue;
        };
        prose.get_or_insert(&text[..text.len() - rest.len() + start]);
        calls.extend(found);
        rest = after;
    }
    Some((prose?.trim().to_owned(), calls))
}

/// A marker inside code is being quoted.
fn next_marker(text: &str) -> Option<(usize, &'static str)> {
    let (mut index, mut open_ticks) = (0, None);
    while let Some(skipped) = text[index..].find(['`', '<', '[', '\n']) {
        index += skipped;
        let rest = &text[index..];
        let ticks = rest.len() - rest.trim_start_matches('`').len();
        let marker = MARKERS.iter().find(|marker| rest.starts_with(**marker));
        match (open_ticks, marker) {
            (None, Some(marker)) => return Some((index, marker)),
            (None, None) if ticks > 0 => open_ticks = Some(ticks),
            (Some(open), _) if ticks == open || (open < 3 && rest.starts_with('\n')) => {
                open_ticks = None;
            }
            _ => {}
        }
        index += ticks.max(1);
    }
    None
}

fn only_json(mut text: &str) -> Option<Vec<ToolCall>> {
    let mut calls = Vec::new();
    while calls.is_empty() || !text.is_empty() {
        let (value, rest) = json::leading(text)?;
        calls.extend(calls_in(&value, false)?);
        text = json::after_closers(rest);
    }
    Some(calls)
}

/// The calls after a marker, and the text after those. A call that is cut short or unreadable
/// keeps its raw text as its input, so that the gate turns it down and tells the model why.
fn marked<'a>(marker: &str, body: &'a str) -> Option<(Vec<ToolCall>, &'a str)> {
    let body = body.trim_start();
    let tagged = body.strip_prefix(FUNCTION);
    let (name, arguments) = match tagged.or((marker == FUNCTION).then_some(body)) {
        Some(tagged) => tagged.split_once('>')?,
        None if body.starts_with(['{', '[']) => {
            let calls = whole(body).and_then(|(value, rest)| Some((calls_in(&value, true)?, rest)));
            return calls.or_else(|| Some((vec![call(name_in(body)?, body.into())], "")));
        }
        None => {
            let (name, rest) = body.split_at(body.find(['[', '{'])?);
            (name, rest.strip_prefix("[ARGS]").unwrap_or(rest))
        }
    };
    let name = Some(name.trim()).filter(|name| is_name(name))?;
    let (input, rest) = whole(arguments)
        .or_else(|| parameters(arguments))
        .unwrap_or((arguments.into(), ""));
    Some((vec![call(name, input)], rest))
}

/// A stray quote can end a value early, and then the rest of it follows on the same line.
fn whole(text: &str) -> Option<(Value, &str)> {
    let (value, rest) = json::leading(text)?;
    let next = json::after_closers(rest.lines().next().unwrap_or_default());
    let mut tags = ENDINGS.iter().chain(&MARKERS);
    (next.is_empty() || tags.any(|tag| next.starts_with(tag))).then_some((value, rest))
}

/// `<parameter=NAME>VALUE</parameter>` for each argument, up to a closing tag.
fn parameters(mut text: &str) -> Option<(Value, &str)> {
    let mut fields = Map::new();
    while let Some(rest) = text.trim_start().strip_prefix("<parameter=") {
        let (name, rest) = rest.split_once('>')?;
        let (value, rest) = rest.split_once("</parameter>")?;
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        fields.insert(name.trim().to_owned(), value.into());
        text = rest;
    }
    let mut endings = ENDINGS.iter();
    let rest = endings.find_map(|ending| text.trim_start().strip_prefix(ending))?;
    Some((fields.into(), rest))
}

/// Without a marker, it takes both a name and arguments to make a call, and little else.
fn calls_in(value: &Value, is_marked: bool) -> Option<Vec<ToolCall>> {
    let one = |item: &Value| {
        let item = item.get("function").unwrap_or(item);
        let name = NAME_KEYS.iter().find_map(|key| item[key].as_str())?;
        let input = INPUT_KEYS.iter().find_map(|key| item.get(key)).cloned();
        let mut others = item.as_object()?.clone();
        others.retain(|key, _| !NAME_KEYS.contains(&key.as_str()));
        match input {
            // That is the tool's definition.
            Some(_) if !is_marked && others.contains_key("description") => None,
            Some(input @ (Value::Object(_) | Value::String(_))) => Some(call(name, input)),
            Some(other) => is_marked.then(|| call(name, other.to_string().into())),
            None => is_marked.then(|| call(name, others.into())),
        }
    };
    match value.get("tool_calls").unwrap_or(value) {
        Value::Array(items) if !items.is_empty() => items.iter().map(one).collect(),
        item => Some(vec![one(item)?]),
    }
}

/// The name in JSON that does not parse.
fn name_in(text: &str) -> Option<&str> {
    let mut pieces = text
        .split(['"', '\''])
        .skip_while(|it| !NAME_KEYS.contains(it));
    pieces.nth(2).filter(|name| is_name(name))
}

fn is_name(text: &str) -> bool {
    let fits = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    !text.is_empty() && text.chars().all(fits)
}

fn call(name: &str, input: Value) -> ToolCall {
    ToolCall::new("", name, input)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const CALL: &str = r#"{"name": "bash", "arguments": {"command": "rm -r build/x"}}"#;

    fn calls(text: &str) -> Vec<(String, Value)> {
        let (_, calls) = recover(text, &|name| name == "bash").unwrap_or_default();
        calls.into_iter().map(|it| (it.name, it.input)).collect()
    }

    fn syntaxes() -> Vec<String> {
        let input = r#"{"command": "rm -r build/x"}"#;
        let xml = "<function=bash>\n<parameter=command>\nrm -r build/x\n</parameter>\n</function>";
        vec![
            format!("<tool_call>\r\n{CALL}\r\n</tool_call>"),
            format!("Use `ls` or <tool_call> tags. <tool_call>{CALL}"),
            format!("[TOOL_CALLS] [{CALL}]"),
            format!("[TOOL_CALLS]bash[ARGS]{input}"),
            format!("[TOOL_CALLS]bash{input}"),
            format!("<tool_call>\n{xml}\n</tool_call>"),
            format!("<function=bash>{input}</function>"),
            format!("<|python_tag|>{{\"name\": \"bash\", \"parameters\": {input}}}"),
            format!("\n```json\n{CALL}\n```\n"),
            format!("{{\"type\": \"function\", \"function\": {CALL}}}"),
        ]
    }

    #[test]
    fn each_syntax_gives_the_call() {
        let call = ("bash".to_owned(), json!({ "command": "rm -r build/x" }));
        for text in syntaxes() {
            assert_eq!(calls(&text), std::slice::from_ref(&call), "{text}");
        }
        for text in &syntaxes()[..8] {
            let twice = calls(&format!("{text}\n{text}"));
            assert_eq!(twice, [call.clone(), call.clone()], "{text}");
        }
    }

    #[test]
    fn no_beginning_of_a_call_gives_other_arguments() {
        let whole = json!({ "command": "rm -r build/x" });
        for text in syntaxes() {
            for end in 0..text.len() {
                for (_, input) in calls(&text[..end]) {
                    let mended = input.as_str().and_then(json::object).map(Value::Object);
                    let input = mended.unwrap_or(input);
                    assert!(input.is_string() || input == whole, "{}", &text[..end]);
                }
            }
        }
    }

    #[test]
    fn a_call_that_is_only_spoken_of_is_text() {
        for text in [
            format!("Like this:\n```json\n{CALL}\n```"),
            format!("```json\n{CALL}\n```\nThat is how it looks."),
            format!("Like this:\n```\n<tool_call>{CALL}</tool_call>\n```"),
            format!("Write `<tool_call>{CALL}</tool_call>`."),
            "Models write <tool_call> and then {braces}.".to_owned(),
            r#"{"name": "Ada", "arguments": {}}"#.to_owned(),
            r#"{"name": "bash", "version": "5.2"}"#.to_owned(),
            r#"{"name": "bash", "description": "Runs it.", "parameters": {}}"#.to_owned(),
            "[]".to_owned(),
        ] {
            assert_eq!(recover(&text, &|name| name == "bash"), None, "{text}");
        }
    }

    #[test]
    fn a_marker_in_an_argument_is_part_of_it() {
        let command = format!("echo <tool_call>{CALL}</tool_call> `");
        let call = json!({ "name": "bash", "arguments": { "command": command } });
        let found = calls(&format!("<tool_call>{call}</tool_call>"));
        assert_eq!(found, [("bash".to_owned(), call["arguments"].clone())]);
    }
}
