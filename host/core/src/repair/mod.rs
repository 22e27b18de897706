//! Turns what a model wrote into the calls that it meant. This comes before the history and the
//! gate, so rules, hooks, people and the model itself all see the real call.

mod arguments;
#[cfg(test)]
mod fuzz;
mod json;
pub(crate) mod names;
mod shapes;
mod text_calls;

use agent_protocol::{Block, ToolCall, text::shortened};
use serde_json::{Map, Value};

pub(crate) use self::arguments::advice;
use crate::{Completion, Finish, Setup, Tier};

/// Longer than that of any tool or argument.
const MAX_NAME_CHARS: usize = 200;
/// JSON parsers take 128 levels, of which a session's file and a request need some.
const MAX_DEPTH: usize = 100;
/// With more arguments, a call is no slip that renaming would mend.
const MAX_MENDED_ARGUMENTS: usize = 100;

/// Unless calls are `wanted`, the reply is left with none.
pub(crate) fn repair(completion: &mut Completion, setup: &Setup, wanted: bool) {
    let Completion {
        content, finish, ..
    } = completion;
    let is_small = setup.tier() == Tier::Small;
    if is_small {
        separate_thoughts(content);
        recover_calls(content, setup);
    }
    if !wanted || *finish == Finish::Refusal {
        content.retain(|block| !matches!(block, Block::ToolCall(_)));
    }
    let count = content.len();
    for (index, block) in content.iter_mut().enumerate() {
        let Block::ToolCall(call) = block else {
            continue;
        };
        if *finish == Finish::Length && index + 1 == count {
            // What was cut short may still parse, as empty arguments do. No tool takes a string.
            if call.input.is_object() {
                call.input = call.input.to_string().into();
            }
        } else if is_small && let Some(mended) = call.input.as_str().and_then(json::object) {
            call.input = mended.into();
        }
        call.name = shortened(&call.name, MAX_NAME_CHARS);
        resolve(call, setup);
        if is_deeper(&call.input, MAX_DEPTH) {
            call.input = call.input.to_string().into();
        }
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let is_too_deep = |inner| levels == 0 || is_deeper(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(is_too_deep),
        Value::Object(fields) => fields.values().any(is_too_deep),
        _ => false,
    }
}

/// Some servers leave a model's reasoning in its text, where a call is only being considered.
fn separate_thoughts(content: &mut Vec<Block>) {
    if let Some(Block::Text { text }) = content.first_mut()
        && let Some(rest) = text.trim_start().strip_prefix("<think>")
    {
        let (thought, answer) = rest.split_once("</think>").unwrap_or((rest, ""));
        let thought = thought.trim().to_owned();
        *text = answer.trim_start().to_owned();
        if !thought.is_empty() {
            let opaque = Map::new();
            let reasoning = Block::Reasoning {
                text: thought,
                opaque,
            };
            content.insert(0, reasoning);
        }
    }
}

/// A model that made a real call knows how to, so the rest of its reply is prose.
fn recover_calls(content: &mut Vec<Block>, setup: &Setup) {
    if content.iter().any(|it| matches!(it, Block::ToolCall(_))) {
        return;
    }
    let tools = setup.tool_names();
    let is_tool = |name: &str| names::resolve(name, &tools).is_some() || shapes::is_editor(name);
    if let Some(Block::Text { text }) = content.last_mut()
        && let Some((prose, calls)) = text_calls::recover(text, &is_tool)
    {
        *text = prose;
        content.extend(calls.into_iter().map(Block::ToolCall));
    }
}

/// A call that is right as it stands is never changed.
fn resolve(call: &mut ToolCall, setup: &Setup) {
    let written = call.name.clone();
    if setup.tool(&written).is_none() {
        let meant = shapes::editor_command(call).unwrap_or(&written);
        let Some(name) = names::resolve(meant, &setup.tool_names()).cloned() else {
            return;
        };
        call.name = name;
    }
    let Some(offered) = setup.tool(&call.name) else {
        return;
    };
    if offered.validate(&call.input).is_err()
        && let Value::Object(fields) = &mut call.input
        && fields.len() <= MAX_MENDED_ARGUMENTS
        && fields.keys().all(|key| key.len() <= MAX_NAME_CHARS)
    {
        let schema = &offered.tool().spec().parameters;
        arguments::rename(fields, schema);
        shapes::reshape(&written, &call.name, fields, schema);
        arguments::convert(&mut call.input, schema);
    }
    if setup.tier() == Tier::Small {
        offered.tool().mend_paths(&mut call.input);
    }
}
