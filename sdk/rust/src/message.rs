//! The conversation. Keys and types that this version does not know pass through untouched.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) const BYTES_PER_TOKEN: usize = 3;
const FRAME_TOKENS: usize = 10;
pub(crate) const IMAGE_TOKENS: usize = 1_500;

/// One message. Match its variants with `..`, and change their fields in place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// From the user, or added on their side.
    #[non_exhaustive]
    User {
        /// What it holds.
        content: Vec<Part>,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// From the model.
    #[non_exhaustive]
    Assistant {
        /// What it holds.
        content: Vec<Block>,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// The result of a call. It follows the message that made the call.
    #[non_exhaustive]
    Tool {
        /// The `id` of the call.
        call_id: String,
        /// What the tool gave.
        content: Vec<Part>,
        /// Whether the call failed.
        #[serde(default)]
        is_error: bool,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// One that this version does not know.
    #[serde(untagged)]
    Other(Value),
}

/// A piece of a user's message or of a tool's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// What the user typed, or a tool printed.
    #[non_exhaustive]
    Text {
        /// The text.
        text: String,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// A picture.
    #[non_exhaustive]
    Image {
        /// Such as `image/png`.
        media_type: String,
        /// In base64.
        data: String,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// Text that the model sees but the user did not type.
    #[non_exhaustive]
    Context {
        /// Who added it.
        source: String,
        /// The text.
        text: String,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// One that this version does not know.
    #[serde(untagged)]
    Other(Value),
}

/// A piece of the model's message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Block {
    /// What it said.
    #[non_exhaustive]
    Text {
        /// The text.
        text: String,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// What it thought. Providers sign this, so keep it whole or remove it.
    #[non_exhaustive]
    Reasoning {
        /// The text.
        text: String,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// A call of a tool.
    #[non_exhaustive]
    ToolCall {
        /// What the result refers to.
        id: String,
        /// The tool's name.
        name: String,
        /// The arguments.
        input: Value,
        /// The other keys.
        #[serde(flatten)]
        rest: Map<String, Value>,
    },
    /// One that this version does not know.
    #[serde(untagged)]
    Other(Value),
}

impl Message {
    /// A message on the user's side.
    pub fn user(content: impl IntoIterator<Item = Part>) -> Self {
        Self::User {
            content: Vec::from_iter(content),
            rest: Map::new(),
        }
    }

    /// The parts of a user's message or a tool's result. The model's messages have none.
    pub fn parts(&self) -> &[Part] {
        match self {
            Self::User { content, .. } | Self::Tool { content, .. } => content,
            Self::Assistant { .. } | Self::Other(_) => &[],
        }
    }

    /// Whether the user wrote any of it.
    pub fn is_prompt(&self) -> bool {
        let written = |part: &Part| !matches!(part, Part::Context { .. });
        matches!(self, Self::User { content, .. } if content.iter().any(written))
    }

    /// Its size, as the host counts it against a compaction's budget.
    pub fn tokens(&self) -> usize {
        let content = match self {
            Self::Assistant { content, .. } => content.iter().map(Block::tokens).sum(),
            Self::Other(value) => tokens_in(&value.to_string()),
            _ => self.parts().iter().map(Part::tokens).sum(),
        };
        FRAME_TOKENS + content
    }
}

impl Part {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text {
            text: text.into(),
            rest: Map::new(),
        }
    }

    /// Text for the model that is not shown as the user's own.
    pub fn context(source: &str, text: impl Into<String>) -> Self {
        Self::Context {
            source: source.to_owned(),
            text: text.into(),
            rest: Map::new(),
        }
    }

    fn tokens(&self) -> usize {
        match self {
            Self::Text { text, .. } | Self::Context { text, .. } => tokens_in(text),
            Self::Image { .. } => IMAGE_TOKENS,
            Self::Other(value) => tokens_in(&value.to_string()),
        }
    }
}

impl Block {
    fn tokens(&self) -> usize {
        match self {
            Self::Text { text, .. } | Self::Reasoning { text, .. } => tokens_in(text),
            Self::ToolCall { input, .. } => FRAME_TOKENS + tokens_in(&input.to_string()),
            Self::Other(value) => tokens_in(&value.to_string()),
        }
    }
}

fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}
