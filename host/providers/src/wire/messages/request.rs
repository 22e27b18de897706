//! A conversation as a Messages request, with markers for the prompt cache.

use agent_protocol::Effort;
use serde::Serialize;

use super::{
    conversation::{Content, Conversation, Role},
    thinking,
};
use crate::{
    config::MESSAGES_REPLY,
    wire::{Model, body::Body},
};

pub(super) fn encode(
    model: &Model,
    effort: Option<Effort>,
    conversation: &Conversation<'_>,
) -> serde_json::Result<Vec<u8>> {
    // The protocol requires a limit, and a server refuses one above its model's own.
    let usual_limit = MESSAGES_REPLY.min(model.context_window.div_ceil(4));
    let mut body = Body::new(&model.extra_fields);
    body.field("model", &model.origin.model)?;
    body.field("stream", true)?;
    let max_tokens = model.max_output_tokens.unwrap_or(usual_limit);
    body.field("max_tokens", max_tokens)?;
    if let Some(effort) = effort {
        thinking::write(&mut body, &model.origin.model, effort, max_tokens)?;
    }
    if !conversation.tools.is_empty() {
        body.field("tools", &conversation.tools)?;
    }
    if let Some(block) = &conversation.system {
        // The tools come before it in the prompt, so this marker covers them too.
        let cache_control = Some(CacheControl::Ephemeral);
        let system = Marked {
            block,
            cache_control,
        };
        body.field("system", [system])?;
    }
    body.field("messages", turns(&conversation.blocks))?;
    body.finish()
}

fn turns<'a>(blocks: &'a [(Role, Content<'a>)]) -> Vec<Turn<'a>> {
    let unmarked = |(_, block): &'a (Role, Content<'a>)| Marked {
        block,
        cache_control: None,
    };
    let turns = blocks.chunk_by(|a, b| a.0 == b.0).map(|blocks| Turn {
        role: blocks[0].0,
        content: blocks.iter().map(unmarked).collect(),
    });
    let mut turns = Vec::from_iter(turns);
    // The last marker writes the cache. The one before it is where the previous request wrote,
    // which the server would not find by itself from more than 20 blocks away.
    let from_user = turns.iter_mut().filter(|turn| turn.role == Role::User);
    let ends = from_user.filter_map(|turn| turn.content.last_mut());
    for end in ends.rev().take(2) {
        end.cache_control = Some(CacheControl::Ephemeral);
    }
    turns
}

#[derive(Serialize)]
struct Turn<'a> {
    role: Role,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: &'a Content<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum CacheControl {
    Ephemeral,
}
