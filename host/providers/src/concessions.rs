//! What a server has refused that a request can do without, such as an effort.
//!
//! Nothing tells beforehand which efforts a model has, what a gateway passes on, or whether a
//! signature holds under another key. Each would otherwise fail every later request.

use std::{borrow::Cow, sync::Arc};

use agent_core::{ModelRequest, ToolSpec};
use agent_protocol::{Block, Effort, Message, Origin};

use crate::fault::Fault;

const REPLAY_SIGNS: [&str; 5] = [
    "signature",
    "encrypted_content",
    "encrypted content",
    "bound to a different conversation",
    "of type 'reasoning'",
];
const IN_PLACE_SIGNS: [&str; 3] = ["defer_loading", "tool_reference", "additional_tools"];
const EFFORT_SIGNS: [&str; 3] = ["effort", "think", "reasoning"];

#[derive(Clone, Default)]
pub(crate) struct Concessions {
    efforts: Vec<Effort>,
    replies: Vec<Arc<Message>>,
    /// Found tools must be declared with the others.
    tools_first: bool,
}

impl Concessions {
    pub(crate) fn effort(&self, wanted: Option<Effort>) -> Option<Effort> {
        wanted.filter(|effort| !self.efforts.contains(effort))
    }

    /// All of the request's tools, if none may be declared later.
    pub(crate) fn tools(&self, request: ModelRequest<'_>) -> Option<Vec<Arc<ToolSpec>>> {
        let found = request.found.iter().map(|it| Arc::new(it.spec.clone()));
        self.tools_first
            .then(|| request.tools.iter().cloned().chain(found).collect())
    }

    /// The history, in which the refused replies count as another provider's.
    pub(crate) fn messages<'a>(&self, messages: &'a [Arc<Message>]) -> Cow<'a, [Arc<Message>]> {
        if self.replies.is_empty() {
            return messages.into();
        }
        let disown = |message: &Arc<Message>| match &**message {
            Message::Assistant(reply) if self.replies.contains(message) => {
                let mut reply = reply.clone();
                reply.origin = Origin::default();
                Arc::new(Message::Assistant(reply))
            }
            _ => message.clone(),
        };
        messages.iter().map(disown).collect()
    }

    /// Gives up what `fault` objects to in `sent`, and says so. None if that is nothing optional.
    pub(crate) fn make(
        &mut self,
        fault: &Fault,
        sent: ModelRequest<'_>,
        origin: &Origin,
    ) -> Option<String> {
        let objection = fault.objection()?.to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| objection.contains(sign));
        let replayed = sent.messages.iter().filter(|m| is_replayed(m, origin));
        let replayed = Vec::from_iter(replayed.cloned());
        if shows(&REPLAY_SIGNS) && !replayed.is_empty() {
            self.replies.extend(replayed);
            return Some("Going on without the earlier reasoning.".into());
        }
        if shows(&IN_PLACE_SIGNS) && !sent.found.is_empty() {
            self.tools_first = true;
            return Some("Declaring the tools that were found with the others.".into());
        }
        let effort = sent.effort.filter(|_| shows(&EFFORT_SIGNS))?;
        self.efforts.push(effort);
        Some(format!("Going on without the effort `{effort}`."))
    }
}

fn is_replayed(message: &Message, origin: &Origin) -> bool {
    let is_opaque = |block: &Block| match block {
        Block::Reasoning { opaque, .. } => !opaque.is_empty(),
        Block::ToolCall(call) => !call.opaque.is_empty(),
        _ => false,
    };
    matches!(message, Message::Assistant(reply)
        if reply.origin.provider == origin.provider && reply.content.iter().any(is_opaque))
}
