//! Lets hooks see and change the agent's work. `wit/hooks.wit` describes each event.

mod calls;
mod turn;
mod waiting;

use std::{fmt, sync::Arc};

use agent_protocol::{COMMAND_HOOK, Level, Message, Part};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::{
    calls::{Screened, rewriters},
    waiting::{Wait, announce_waits},
};
use crate::{MAX_RESULT_BYTES, Session, Setup, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookEvent {
    SessionStart,
    SessionEnd,
    UserPrompt,
    SystemPrompt,
    Messages,
    ToolCall,
    ToolResult,
    TurnEnd,
    BeforeCompaction,
    AfterCompaction,
    // The rest are for command hooks alone.
    #[serde(skip_deserializing)]
    SubagentStart,
    #[serde(skip_deserializing)]
    SubagentEnd,
    /// The agent waits for the user.
    #[serde(skip_deserializing)]
    Waiting,
}

impl HookEvent {
    /// The keys of the payload that a plugin gets.
    pub fn payload_keys(self) -> &'static [&'static str] {
        match self {
            Self::SessionStart => &["resumed"],
            Self::SessionEnd | Self::SubagentStart | Self::SubagentEnd | Self::Waiting => &[],
            Self::UserPrompt | Self::SystemPrompt => &["text"],
            Self::Messages => &["messages"],
            Self::ToolCall => &["tool", "input", "final"],
            Self::ToolResult => &["tool", "input", "output", "is_error", "changed"],
            Self::TurnEnd => &["text", "stop_reason"],
            Self::BeforeCompaction => &["reason", "focus", "tokens"],
            Self::AfterCompaction => &["tokens_before", "tokens_after"],
        }
    }

    fn reply_keys(self) -> &'static [&'static str] {
        match self {
            Self::SessionStart | Self::AfterCompaction => &["context"],
            Self::SessionEnd | Self::SubagentStart | Self::SubagentEnd | Self::Waiting => &[],
            Self::UserPrompt => &["text", "context", "block"],
            Self::SystemPrompt => &["text"],
            Self::Messages => &["messages"],
            Self::ToolCall => &["block", "ask", "input"],
            Self::ToolResult => &["output", "is_error"],
            Self::TurnEnd => &["continue"],
            Self::BeforeCompaction => &["block", "focus"],
        }
    }
}

impl fmt::Display for HookEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One plugin's hooks, or all command hooks.
#[async_trait]
pub trait Hook: Send + Sync {
    /// [`COMMAND_HOOK`] for command hooks, whose payloads have more keys than a plugin's.
    fn plugin(&self) -> &str;

    /// `tool` is given for the two events about calls.
    fn watches(&self, event: HookEvent, tool: Option<&str>) -> bool;

    fn may_rewrite_calls(&self) -> bool;

    /// An error is a sentence that names the plugin. Dropping the future must stop the work.
    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        session: &Arc<Session>,
    ) -> Result<HookReply, String>;
}

/// Each event reads the keys that it has a use for.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct HookReply {
    pub text: Option<String>,
    pub context: Option<String>,
    pub block: Option<String>,
    pub ask: Option<String>,
    pub input: Option<Value>,
    pub output: Option<String>,
    pub is_error: Option<bool>,
    pub messages: Option<Vec<Arc<Message>>>,
    #[serde(rename = "continue")]
    pub go_on: Option<String>,
    pub focus: Option<String>,
    /// Settles what an allow rule could settle about the call. No plugin can say this.
    #[serde(skip)]
    pub allow: bool,
    /// Why the turn must end before its next request. No plugin can say this.
    #[serde(skip)]
    pub halt: Option<String>,
}

impl HookReply {
    /// A key that would do nothing is an error, unless it only echoes the payload.
    pub fn parse(event: HookEvent, json: &str) -> Result<Self, String> {
        let reply: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let known = [event.reply_keys(), event.payload_keys()].concat();
        let mut fields = reply.as_object().into_iter().flatten();
        let stray = fields.find(|(key, value)| !value.is_null() && !known.contains(&key.as_str()));
        if let Some((key, _)) = stray {
            let keys = json!(event.reply_keys());
            return Err(format!("`{key:.100}` is not one of its keys, {keys}"));
        }
        let reply = Option::<Self>::deserialize(reply).map_err(|error| error.to_string())?;
        Ok(reply.unwrap_or_default())
    }

    /// An object with the keys that were given.
    pub fn to_json(&self) -> Value {
        let mut reply = json!(self);
        if let Value::Object(fields) = &mut reply {
            fields.retain(|_, value| !value.is_null());
        }
        reply
    }
}

/// Runs a setup's hooks one after another, in its order. Each sees what the last one left.
#[derive(Clone, Copy)]
pub(crate) struct Hooks<'a> {
    session: &'a Arc<Session>,
    setup: &'a Setup,
}

impl<'a> Hooks<'a> {
    pub(crate) fn new(session: &'a Arc<Session>, setup: &'a Setup) -> Self {
        Self { session, setup }
    }

    fn watching(self, event: HookEvent, tool: Option<&str>) -> Vec<&'a dyn Hook> {
        let hooks = self.setup.hooks.iter().map(Arc::as_ref);
        hooks.filter(|hook| hook.watches(event, tool)).collect()
    }

    async fn handle(
        self,
        hook: &dyn Hook,
        event: HookEvent,
        mut payload: Value,
    ) -> Result<HookReply, String> {
        if let Value::Object(fields) = &mut payload
            && hook.plugin() != COMMAND_HOOK
        {
            fields.retain(|key, _| event.payload_keys().contains(&key.as_str()));
        }
        let reply = hook.handle(event, &payload, self.session).await?;
        if let Some(reason) = &reply.halt {
            let reason = format!("The {} ended the turn: {reason}", title(hook.plugin()));
            *lock(&self.session.halt) = Some(reason);
        }
        Ok(reply)
    }

    /// A hook that fails is reported, and changes nothing.
    async fn consult(self, hook: &dyn Hook, event: HookEvent, payload: Value) -> HookReply {
        let reply = self.handle(hook, event, payload).await;
        reply.unwrap_or_else(|error| {
            self.session.notify(
                Level::Warning,
                format!("A `{event}` hook was passed over. {error}"),
            );
            HookReply::default()
        })
    }
}

/// What to call the owner of a hook, after "the".
fn title(plugin: &str) -> String {
    match plugin {
        COMMAND_HOOK => plugin.to_owned(),
        _ => format!("plugin `{plugin}`"),
    }
}

/// Text that a hook adds for the model, within the limit that a tool's result has.
fn context(hook: &dyn Hook, text: Option<String>) -> Option<Part> {
    let mut text = text.filter(|text| !text.trim().is_empty())?;
    text.truncate(text.floor_char_boundary(MAX_RESULT_BYTES));
    Some(Part::Context {
        source: title(hook.plugin()).replace('`', ""),
        text,
    })
}
