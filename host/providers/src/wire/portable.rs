//! Makes history that any model wrote acceptable to every other.
//!
//! Each result depends on its input alone, so a conversation's prefix stays the same for caches.

use std::{
    borrow::Cow,
    fmt::Display,
    sync::{Arc, LazyLock},
};

use agent_protocol::{Message, Part, ToolCall, ToolResult};
use agent_system::digest::Digest;
use serde::Serializer;
use serde_json::{Map, Value};

/// Stands for a message without content, where a server would refuse that.
pub(super) const EMPTY: &str = "(empty)";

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
    let starts_badly = name.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    if is_word(name, LONGEST_NAME) && !starts_badly {
        return name.into();
    }
    if name.is_empty() {
        return "unnamed".into();
    }
    let mended = name.chars().map(|c| if is_allowed(c) { c } else { '_' });
    let start = starts_badly.then_some('_').into_iter();
    start.chain(mended).take(LONGEST_NAME).collect()
}

/// The name in the call that a result answers. `earlier` ends just before the result.
pub(super) fn name_of_call<'a>(earlier: &'a [Arc<Message>], id: &str) -> Cow<'a, str> {
    let call = earlier.iter().rev().find_map(|message| match &**message {
        Message::Assistant(reply) => reply.calls().find(|call| call.id == id),
        _ => None,
    });
    name(call.map_or("", |call| &call.name))
}

/// Servers parse the arguments of earlier calls, and refuse those that are not an object.
pub(super) fn input(call: &ToolCall) -> &Value {
    static NONE: LazyLock<Value> = LazyLock::new(|| Map::new().into());
    match &call.input {
        object @ Value::Object(_) => object,
        _ => &NONE,
    }
}

/// Writes JSON as a string, which is how OpenAI's protocols carry arguments.
pub(super) fn as_string<S: Serializer>(value: &impl Display, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(value)
}

pub(super) fn data_url(media_type: &str, data: &str) -> String {
    format!("data:{media_type};base64,{data}")
}

/// A blank line between each two. A single text, which is the rule, is not copied.
pub(super) fn join<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> Option<Cow<'a, str>> {
    texts.into_iter().reduce(|all, text| all + "\n\n" + text)
}

pub(super) fn text_of<'a>(pieces: impl IntoIterator<Item = Piece<'a>>) -> Option<Cow<'a, str>> {
    join(pieces.into_iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text),
        Piece::Image { .. } => None,
    }))
}

/// A result for a server that takes only text in one. Its images join the user's next message.
pub(super) fn result_text<'a>(
    result: &'a ToolResult,
    from_user: &mut Vec<Piece<'a>>,
) -> Cow<'a, str> {
    let pieces = result.content.iter().map(Piece::from);
    let (images, mut texts): (Vec<_>, Vec<_>) = pieces.partition(Piece::is_image);
    if !images.is_empty() {
        texts.push(Piece::Text("The image follows in the next message.".into()));
        let caption = format!("From the result of {}:", id(&result.call_id));
        from_user.push(Piece::Text(caption.into()));
        from_user.extend(images);
    }
    text_of(texts).unwrap_or_default()
}

/// A part as the protocols know them.
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Image { media_type: &'a str, data: &'a str },
}

impl Piece<'_> {
    pub(super) fn is_image(&self) -> bool {
        matches!(self, Self::Image { .. })
    }
}

impl<'a> From<&'a Part> for Piece<'a> {
    fn from(part: &'a Part) -> Self {
        match part {
            Part::Text { text } => Self::Text(text.into()),
            Part::Image { media_type, data } => Self::Image { media_type, data },
            Part::Context { source, text } => {
                Self::Text(format!("<context source={source:?}>\n{text}\n</context>").into())
            }
            _ => Self::Text("[content that this model cannot take]".into()),
        }
    }
}

fn is_word(word: &str, longest: usize) -> bool {
    (1..=longest).contains(&word.len()) && word.chars().all(is_allowed)
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
