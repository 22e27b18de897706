//! The conversation, in one format for every provider.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const SHELL_SOURCE: &str = "the user ran: ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { content: Vec<Part> },
    Assistant(Reply),
    Tool(ToolResult),
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User {
            content: vec![Part::text(text)],
        }
    }

    /// The parts of a user's message or a tool's result. A reply has blocks instead.
    pub fn parts(&self) -> &[Part] {
        match self {
            Self::User { content } | Self::Tool(ToolResult { content, .. }) => content,
            Self::Assistant(_) => &[],
        }
    }
}

/// A piece of a user's message or of a tool's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    Text {
        text: String,
    },
    /// `data` is base64.
    Image {
        media_type: String,
        data: String,
    },
    /// Text that the agent added for the model. Front ends show at most its source.
    Context {
        source: String,
        text: String,
    },
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    /// A command that the user ran, with its output.
    #[doc(hidden)]
    pub fn shell(command: &str, output: &str) -> Self {
        Self::Context {
            source: format!("{SHELL_SOURCE}{command}"),
            text: output.to_owned(),
        }
    }

    /// The command and the output, if it was made by [`Part::shell`].
    #[doc(hidden)]
    pub fn as_shell(&self) -> Option<(&str, &str)> {
        match self {
            Self::Context { source, text } => Some((source.strip_prefix(SHELL_SOURCE)?, text)),
            Self::Text { .. } | Self::Image { .. } => None,
        }
    }

    /// Puts `text` first, in the place of all the text parts.
    #[doc(hidden)]
    pub fn replace_text(parts: &mut Vec<Part>, text: String) {
        parts.retain(|part| !matches!(part, Self::Text { .. }));
        parts.insert(0, Self::Text { text });
    }

    /// The text parts, a line break between each two.
    pub fn join(parts: &[Part]) -> String {
        let texts = parts.iter().filter_map(|part| match part {
            Self::Text { text } => Some(text.as_str()),
            Self::Image { .. } | Self::Context { .. } => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

/// One answer from a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    pub content: Vec<Block>,
    #[serde(default)]
    pub origin: Origin,
    #[serde(default)]
    pub usage: Usage,
}

impl Reply {
    pub fn new(content: Vec<Block>, origin: Origin, usage: Usage) -> Self {
        Self {
            content,
            origin,
            usage,
        }
    }

    /// The text blocks, a blank line between each two.
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            Block::Reasoning { .. } | Block::ToolCall(_) => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.content.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            Block::Text { .. } | Block::Reasoning { .. } => None,
        })
    }
}

impl From<Vec<Block>> for Reply {
    fn from(content: Vec<Block>) -> Self {
        Self {
            content,
            ..Self::default()
        }
    }
}

/// Who wrote a reply. Its `opaque` fields are replayed to this provider and to no other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub provider: String,
    pub model: String,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.provider, self.model)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
        /// What the provider needs to replay this block, such as a signature.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        opaque: Map<String, Value>,
    },
    ToolCall(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// An object; or, where the model's arguments were not one, their raw text as a string.
    pub input: Value,
    /// What the provider needs to replay this call.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub opaque: Map<String, Value>,
}

impl ToolCall {
    pub fn new(id: impl Into<String>, name: impl Into<String>, input: Value) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            input,
            opaque: Map::new(),
        }
    }

    #[must_use]
    pub fn with_opaque(mut self, opaque: Map<String, Value>) -> Self {
        self.opaque = opaque;
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    pub call_id: String,
    pub content: Vec<Part>,
    #[serde(default)]
    pub is_error: bool,
    /// A unified diff of what the call changed. It is for people; the model is not sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl ToolResult {
    pub fn new(call_id: impl Into<String>, content: Vec<Part>) -> Self {
        Self {
            call_id: call_id.into(),
            content,
            is_error: false,
            diff: None,
        }
    }

    pub fn error(call_id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            is_error: true,
            ..Self::new(call_id, vec![Part::text(text)])
        }
    }
}

/// Token counts. `input_tokens` includes both cache counts, and `output_tokens` the reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// In US dollars, where the provider reports it or prices are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens,
            output_tokens,
            ..Self::default()
        }
    }
}

impl AddAssign for Usage {
    /// Saturates, since the counts come from a server.
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_read_tokens = self
            .cache_read_tokens
            .saturating_add(other.cache_read_tokens);
        self.cache_write_tokens = self
            .cache_write_tokens
            .saturating_add(other.cache_write_tokens);
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
    }
}
