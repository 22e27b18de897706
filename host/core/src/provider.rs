//! What the turn loop needs of a model.

use std::{sync::Arc, time::Duration};

use agent_protocol::{Block, Effort, Message, Origin, Usage};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::ToolSpec;

/// One model at one provider.
#[async_trait]
pub trait Provider: Send + Sync {
    fn origin(&self) -> &Origin;

    /// How many tokens a request and its reply may hold together.
    fn context_window(&self) -> u64;

    fn tier(&self) -> Tier {
        Tier::Large
    }

    /// False only where the server or the settings say so.
    fn sees_images(&self) -> bool {
        true
    }

    /// Learns from the server what the next request depends on. Returns whether the answers above
    /// may have changed. It runs before each request, so it must be quick when nothing is needed.
    async fn prepare(&self) -> bool {
        false
    }

    /// Asks for one reply, retrying what is worth retrying. Dropping the future cancels it.
    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError>;
}

/// How much a model can handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tier {
    Small,
    #[default]
    Large,
}

pub type OnDelta<'a> = &'a mut (dyn FnMut(Delta) + Send);

#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ModelRequest<'a> {
    /// Stable across the session, for providers that route their cache by a key.
    pub session_id: &'a str,
    pub system: &'a str,
    /// Each call is followed by its result. Messages of one role may follow each other.
    pub messages: &'a [Arc<Message>],
    pub tools: &'a [Arc<ToolSpec>],
    /// Further tools, in the order in which searches found them.
    pub found: &'a [FoundTool<'a>],
    /// None leaves it to the model.
    pub effort: Option<Effort>,
}

impl<'a> ModelRequest<'a> {
    pub fn new(session_id: &'a str, system: &'a str, messages: &'a [Arc<Message>]) -> Self {
        Self {
            session_id,
            system,
            messages,
            ..Self::default()
        }
    }

    #[must_use]
    pub fn with_tools(self, tools: &'a [Arc<ToolSpec>], found: &'a [FoundTool<'a>]) -> Self {
        Self {
            tools,
            found,
            ..self
        }
    }

    /// Every tool that the model may call.
    pub fn all_tools(&self) -> impl Iterator<Item = &'a ToolSpec> + use<'a> {
        let found = self.found.iter().map(|found| found.spec);
        self.tools.iter().map(Arc::as_ref).chain(found)
    }
}

/// A tool that joined the conversation late. Some protocols can declare it at that point, which
/// keeps the cached prefix.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct FoundTool<'a> {
    /// The call whose result named it.
    pub call_id: &'a str,
    pub spec: &'a ToolSpec,
}

impl<'a> FoundTool<'a> {
    pub fn new(call_id: &'a str, spec: &'a ToolSpec) -> Self {
        Self { call_id, spec }
    }
}

/// News of a reply that is on its way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delta {
    Text(String),
    Reasoning(String),
    /// The earlier deltas are void. `attempt` counts the failures so far.
    Retry {
        attempt: u32,
        wait: Duration,
        error: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// Call ids may be blank or repeat: the history gives such calls ids of its own.
    pub content: Vec<Block>,
    pub usage: Usage,
    pub finish: Finish,
}

impl Completion {
    pub fn new(content: Vec<Block>, usage: Usage, finish: Finish) -> Self {
        Self {
            content,
            usage,
            finish,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// The model said all that it meant to, with or without calls.
    Complete,
    /// The token limit cut the last block short.
    Length,
    Refusal,
}

/// Each holds a whole message for the user: what failed, the provider's words, and the next step.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProviderError {
    /// The request does not fit the model's window.
    #[error("{0}")]
    Overflow(String),
    /// The provider will not take something in the request, and would not on another try.
    #[error("{0}")]
    Rejected(String),
    /// The provider does not accept the key, or wants one.
    #[error("{0}")]
    KeyRejected(String),
    #[error("{0}")]
    Failed(String),
}
