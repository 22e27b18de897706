//! Makes history that any model wrote acceptable to every other.
//!
//! Each result depends on its input alone, so a conversation's prefix stays the same for caches.

use std::{borrow::Cow, sync::LazyLock};

use agent_protocol::{Part, ToolCall};
use agent_system::digest::Digest;
use serde_json::{Map, Value};

const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;

pub(super) fn id(id: &str) -> Cow<'_, str> {
    if is_word(id, LONGEST_ID) {
        return id.into();
    }
    format!("call_{:.24}", Digest::of(id)).into()
}

/// Models call tools that do not exist, under any name, and the history keeps those calls.
pub(super) fn name(name: &str) -> Cow<'_, str> {
    if is_word(name, LONGEST_NAME) {
        return name.into();
    }
    if name.is_empty() {
        return "unnamed".into();
    }
    let mended = name.chars().map(|c| if is_allowed(c) { c } else { '_' });
    mended.take(LONGEST_NAME).collect()
}

/// Servers parse the arguments of earlier calls, and refuse those that are not an object.
pub(super) fn input(call: &ToolCall) -> &Value {
    static EMPTY: LazyLock<Value> = LazyLock::new(|| Map::new().into());
    match &call.input {
        object @ Value::Object(_) => object,
        _ => &EMPTY,
    }
}

/// A part as the protocols know them.
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Image { media_type: &'a str, data: &'a str },
}

impl<'a> From<&'a Part> for Piece<'a> {
    fn from(part: &'a Part) -> Self {
        match part {
            Part::Text { text } => Self::Text(text.into()),
            Part::Image { media_type, data } => Self::Image { media_type, data },
            Part::Context { source, text } => {
                Self::Text(format!("<context source={source:?}>\n{text}\n</context>").into())
            }
        }
    }
}

fn is_word(word: &str, longest: usize) -> bool {
    (1..=longest).contains(&word.len()) && word.chars().all(is_allowed)
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
