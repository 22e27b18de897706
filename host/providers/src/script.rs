//! The provider `script:FILE`, which replays replies from a file.

use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use agent_core::{Completion, Delta, Finish, ModelRequest, OnDelta, Provider, ProviderError};
use agent_protocol::{Block, Message, Origin, Part, ToolCall, Usage};
use agent_system::{files, jsonc};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16_000_000;
const WINDOW: u64 = 200_000;

pub struct Script {
    origin: Origin,
    file: ScriptFile,
    next: AtomicUsize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[serde(expecting = "an object with `replies`")]
struct ScriptFile {
    #[serde(default)]
    version: u32,
    replies: Vec<Reply>,
    /// For every request after the last of `replies`.
    afterwards: Option<Reply>,
    /// The pause before each word.
    #[serde(default)]
    word_ms: u16,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(expecting = "an object with `text` or `calls`")]
struct Reply {
    /// What the last message must contain, so that the script claims nothing that did not happen.
    expects: Option<String>,
    /// The error to give if it does not.
    otherwise: Option<String>,
    reasoning: String,
    text: String,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `name` and `input`")]
struct Call {
    name: String,
    #[serde(default)]
    input: Map<String, Value>,
}

impl Script {
    /// The file that `model` names, if it is `script:FILE`.
    pub fn file_of(model: &str) -> Option<&str> {
        let (provider, file) = model.trim().split_once(':')?;
        provider.eq_ignore_ascii_case("script").then(|| file.trim())
    }

    /// A relative `file` starts at `folder`.
    pub fn open(file: &str, folder: &Path) -> Result<Self, String> {
        let path = folder.join(file);
        let bytes = files::read_path(&path, MAX_BYTES).map_err(|error| {
            let path = path.display();
            format!("Cannot read the script {path}: {error}. Name a JSON file of replies.")
        })?;
        let parsed: ScriptFile =
            jsonc::parse(&path, &bytes).map_err(|error| format!("{error}. Mend the script."))?;
        if parsed.version > VERSION {
            return Err(format!("{file} is for a newer agent. Upgrade agent."));
        }
        Ok(Self {
            origin: Origin {
                provider: "script".to_owned(),
                model: file.to_owned(),
            },
            file: parsed,
            next: AtomicUsize::new(0),
        })
    }

    fn next_reply(&self, last: Option<&Message>) -> Result<&Reply, String> {
        let (name, index) = (&self.origin.model, self.next.load(Ordering::Relaxed));
        let reply = self.file.replies.get(index);
        let reply = reply.or(self.file.afterwards.as_ref()).ok_or_else(|| {
            let count = self.file.replies.len();
            format!("The script {name} has no reply left, after {count}. Add one, or start again.")
        })?;
        let heard = Part::join(last.map(Message::parts).unwrap_or_default());
        if let Some(expected) = reply.expects.as_ref().filter(|text| !heard.contains(*text)) {
            return Err(reply.otherwise.clone().unwrap_or_else(|| format!(
                "Reply {} of the script {name} expects {expected:?} in the last message. A script \
                 cannot adapt, so start it again.",
                index + 1
            )));
        }
        self.next.store(index + 1, Ordering::Relaxed);
        Ok(reply)
    }

    async fn stream(&self, text: &str, delta: fn(String) -> Delta, on_delta: OnDelta<'_>) {
        for word in text.split_inclusive(' ') {
            match self.file.word_ms {
                0 => tokio::task::yield_now().await,
                pause => tokio::time::sleep(Duration::from_millis(pause.into())).await,
            }
            on_delta(delta(word.to_owned()));
        }
    }
}

#[async_trait]
impl Provider for Script {
    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn context_window(&self) -> u64 {
        WINDOW
    }

    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError> {
        let last = request.messages.last().map(AsRef::as_ref);
        let reply = self.next_reply(last).map_err(ProviderError::Failed)?;
        self.stream(&reply.reasoning, Delta::Reasoning, on_delta)
            .await;
        self.stream(&reply.text, Delta::Text, on_delta).await;
        Ok(Completion::new(
            reply.blocks(),
            Usage::default(),
            Finish::Complete,
        ))
    }
}

impl Reply {
    fn blocks(&self) -> Vec<Block> {
        let reasoning = (!self.reasoning.is_empty()).then(|| Block::Reasoning {
            text: self.reasoning.clone(),
            opaque: Map::new(),
        });
        let text = Block::Text {
            text: self.text.clone(),
        };
        let calls = self.calls.iter().map(|call| {
            Block::ToolCall(ToolCall::new(
                "",
                call.name.clone(),
                call.input.clone().into(),
            ))
        });
        reasoning.into_iter().chain([text]).chain(calls).collect()
    }
}
