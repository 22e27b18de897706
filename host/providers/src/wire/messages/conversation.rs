//! The history as Messages blocks, with only the thinking that the server would accept.
//!
//! A signature binds a thinking block to all that came before it: the system prompt, the tools and
//! the earlier messages. Each block therefore keeps a digest of that prefix, and is left out
//! whenever the prefix has changed, whatever changed it.

use std::borrow::Cow;

use agent_core::{ModelRequest, ToolSpec};
use agent_protocol::{Block, Message, Part, Reply, ToolResult};
use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::{PREFIX, REDACTED, SIGNATURE};
use crate::wire::{
    Model,
    portable::{self, Piece},
    schema,
    tools::Tools,
};

pub(super) struct Conversation<'a> {
    pub(super) system: Option<Content<'a>>,
    pub(super) tools: Vec<Tool<'a>>,
    /// Neighbours with one role make one message.
    pub(super) blocks: Vec<(Role, Content<'a>)>,
    extra_fields: &'a Map<String, Value>,
    /// The hash so far, and how many blocks it covers. Without thinking, nothing is hashed.
    hashed: Option<(Sha256, usize)>,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(model: &'a Model, request: ModelRequest<'a>) -> serde_json::Result<Self> {
        let is_claude = model.is_from("anthropic") && model.origin.model.starts_with("claude-");
        let tools = Tools::new(request, is_claude);
        let first = tools.first.iter().map(|spec| Tool::new(spec, false));
        let in_place = tools
            .in_place
            .iter()
            .map(|found| Tool::new(found.spec, true));
        let mut conversation = Self {
            system: Content::text(request.system.into()),
            tools: first.chain(in_place).collect(),
            blocks: Vec::with_capacity(request.messages.len()),
            extra_fields: &model.extra_fields,
            hashed: None,
        };
        for message in request.messages {
            match &**message {
                Message::User { content } => conversation.add_prompt(content),
                Message::Assistant(reply) => {
                    conversation.add_reply(reply, model.may_replay(reply))?;
                }
                Message::Tool(result) => conversation.add_result(result, &tools),
            }
        }
        Ok(conversation)
    }

    /// The digest of everything so far. Each block is hashed once, however often this is asked.
    pub(super) fn digest(&mut self) -> serde_json::Result<String> {
        let (mut hasher, covered) = match self.hashed.take() {
            Some(hashed) => hashed,
            None => {
                let mut hasher = Sha256::new();
                let overrides = ["system", "tools"].map(|name| self.extra_fields.get(name));
                // A deferred tool is no part of the prefix until a result refers to it.
                let tools = Vec::from_iter(self.tools.iter().filter(|tool| !tool.defer_loading));
                serde_json::to_writer(&mut hasher, &(&self.system, tools, overrides))?;
                (hasher, 0)
            }
        };
        for block in &self.blocks[covered..] {
            serde_json::to_writer(&mut hasher, block)?;
        }
        let digest = hex::encode(hasher.clone().finalize());
        self.hashed = Some((hasher, self.blocks.len()));
        Ok(digest)
    }

    fn add_prompt(&mut self, parts: &'a [Part]) {
        let mut blocks = Content::of_parts(parts);
        if blocks.is_empty() {
            // Without a block here, the model would be asked to continue its own last reply.
            blocks.extend(Content::text(portable::EMPTY.into()));
        }
        let blocks = blocks.into_iter().map(|block| (Role::User, block));
        self.blocks.extend(blocks);
    }

    fn add_result(&mut self, result: &'a ToolResult, tools: &Tools<'a>) {
        let found = tools.found_by(&result.call_id);
        let references = found.map(|spec| Content::ToolReference {
            tool_name: &spec.name,
        });
        let references = Vec::from_iter(references);
        // The server takes nothing beside references, and only results before a result.
        let words = Content::of_parts(&result.content);
        let (content, afterword) = match references.is_empty() {
            true => (words, Vec::new()),
            false => (references, words),
        };
        let block = Content::ToolResult {
            tool_use_id: portable::id(&result.call_id),
            content,
            is_error: result.is_error,
        };
        let is_afterword = |(role, block): &&(Role, Content<'_>)| {
            *role == Role::User && !matches!(block, Content::ToolResult { .. })
        };
        let afterwords = self.blocks.iter().rev().take_while(is_afterword).count();
        let place = self.blocks.len() - afterwords;
        self.blocks.insert(place, (Role::User, block));
        let afterword = afterword.into_iter().map(|block| (Role::User, block));
        self.blocks.extend(afterword);
    }

    fn add_reply(&mut self, reply: &'a Reply, is_own: bool) -> serde_json::Result<()> {
        let is_sealed = |block: &Block| match block {
            Block::Reasoning { opaque, .. } => opaque.contains_key(PREFIX),
            _ => false,
        };
        let needs_digest = is_own && reply.content.iter().any(is_sealed);
        let prefix = needs_digest.then(|| self.digest()).transpose()?;
        let blocks = reply.content.iter().filter_map(|block| match block {
            Block::Text { text } => Content::text(text.into()),
            Block::Reasoning { text, opaque } => Content::thinking(text, opaque, prefix.as_ref()?),
            Block::ToolCall(call) => Some(Content::ToolUse {
                id: portable::id(&call.id),
                name: portable::name(&call.name),
                input: portable::input(call),
            }),
            _ => None,
        });
        let blocks = blocks.map(|block| (Role::Assistant, block));
        self.blocks.extend(blocks);
        Ok(())
    }
}

#[derive(Serialize)]
pub(super) struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: Cow<'a, Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    defer_loading: bool,
}

impl<'a> Tool<'a> {
    fn new(spec: &'a ToolSpec, defer_loading: bool) -> Self {
        Self {
            name: &spec.name,
            description: &spec.description,
            input_schema: schema::portable(&spec.parameters),
            defer_loading,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Content<'a> {
    Text {
        text: Cow<'a, str>,
    },
    Image {
        source: Source<'a>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
        input: &'a Value,
    },
    ToolReference {
        tool_name: &'a str,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        content: Vec<Content<'a>>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
pub(super) struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

impl<'a> Content<'a> {
    /// None for blank text, which the server refuses.
    fn text(text: Cow<'a, str>) -> Option<Self> {
        (!text.trim().is_empty()).then_some(Self::Text { text })
    }

    fn of_parts(parts: &'a [Part]) -> Vec<Self> {
        let blocks = parts.iter().filter_map(|part| match part.into() {
            Piece::Text(text) => Self::text(text),
            Piece::Image { media_type, data } => Some(Self::Image {
                source: Source { media_type, data },
            }),
        });
        blocks.collect()
    }

    /// None unless the block is signed, and for this prefix.
    fn thinking(thinking: &'a str, opaque: &'a Map<String, Value>, prefix: &str) -> Option<Self> {
        let field = |key| opaque.get(key).and_then(Value::as_str);
        if field(PREFIX)? != prefix {
            return None;
        }
        Some(match field(REDACTED) {
            Some(data) => Self::RedactedThinking { data },
            None => Self::Thinking {
                thinking,
                signature: field(SIGNATURE)?,
            },
        })
    }
}
