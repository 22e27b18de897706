//! Turns the engine's events into Claude Code's, with the JSON that a hook reads.

use std::{fmt, time::Duration};

use agent_core::{HookEvent, Session};
use agent_protocol::Mode;
use serde_json::{Map, Value, json};

use super::{Surroundings, calls};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    SubagentStart,
    SubagentStop,
    Stop,
    Notification,
    SessionEnd,
}

/// Each, with an event of the engine's that brings it about.
const CAUSES: [(Event, HookEvent); 12] = [
    (Event::SessionStart, HookEvent::SessionStart),
    (Event::SessionStart, HookEvent::AfterCompaction),
    (Event::UserPromptSubmit, HookEvent::UserPrompt),
    (Event::PreToolUse, HookEvent::ToolCall),
    (Event::PostToolUse, HookEvent::ToolResult),
    (Event::PostToolUseFailure, HookEvent::ToolResult),
    (Event::PreCompact, HookEvent::BeforeCompaction),
    (Event::SubagentStart, HookEvent::SubagentStart),
    (Event::SubagentStop, HookEvent::SubagentEnd),
    (Event::Stop, HookEvent::TurnEnd),
    (Event::Notification, HookEvent::Waiting),
    (Event::SessionEnd, HookEvent::SessionEnd),
];

impl Event {
    pub(super) fn named(name: &str) -> Result<Self, String> {
        let mut events = Vec::from_iter(CAUSES.map(|(event, _)| event));
        events.dedup();
        let is_it = |event: &Self| event.to_string().eq_ignore_ascii_case(name.trim());
        events.iter().copied().find(is_it).ok_or_else(|| {
            let names = Vec::from_iter(events.iter().map(Self::to_string));
            format!("the events are {}", names.join(", "))
        })
    }

    pub(super) fn follows(self, cause: HookEvent) -> bool {
        CAUSES.contains(&(self, cause))
    }

    /// Whether a rewind should take back what its hooks do to files.
    pub(super) fn is_part_of_a_turn(self) -> bool {
        !matches!(
            self,
            Self::SessionStart | Self::PreCompact | Self::Notification | Self::SessionEnd
        )
    }

    /// Hooks on calls and on answers run builds and tests.
    pub(super) fn default_timeout(self) -> Duration {
        match self {
            Self::SessionStart | Self::UserPromptSubmit | Self::Notification => {
                Duration::from_secs(60)
            }
            _ => Duration::from_secs(600),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One time that an event comes about.
pub(super) struct Occurrence<'a> {
    pub(super) event: Event,
    /// What a matcher is held against.
    pub(super) names: Vec<&'a str>,
    /// What a hook reads.
    pub(super) input: Value,
    payload: &'a Value,
}

impl<'a> Occurrence<'a> {
    /// `None` where Claude Code has no event.
    pub(super) fn new(
        cause: HookEvent,
        payload: &'a Value,
        session: &'a Session,
        surroundings: &Surroundings,
    ) -> Option<Self> {
        let (event, names, own) = match cause {
            HookEvent::SessionStart if payload["resumed"] == true => start("resume"),
            HookEvent::SessionStart if payload["follows"] == true => start("clear"),
            HookEvent::SessionStart => start("startup"),
            HookEvent::AfterCompaction => start("compact"),
            HookEvent::SessionEnd => end(payload, session),
            HookEvent::UserPrompt => (
                Event::UserPromptSubmit,
                Vec::new(),
                json!({ "prompt": payload["text"] }),
            ),
            HookEvent::ToolCall | HookEvent::ToolResult => call(payload, surroundings)?,
            HookEvent::BeforeCompaction => compaction(payload),
            HookEvent::SubagentStart => (Event::SubagentStart, agent_names(session), json!({})),
            HookEvent::SubagentEnd => (Event::SubagentStop, agent_names(session), stop(payload)?),
            HookEvent::TurnEnd => (Event::Stop, Vec::new(), stop(payload)?),
            HookEvent::Waiting => notification(payload),
            HookEvent::SystemPrompt | HookEvent::Messages => return None,
        };
        let transcript = (surroundings.session_file)(session.id()).unwrap_or_default();
        let mut input = json!({
            "session_id": session.id(),
            "transcript_path": transcript.to_string_lossy(),
            "cwd": surroundings.workspace.cwd().to_string_lossy(),
            "permission_mode": permission_mode(session),
            "hook_event_name": event.to_string(),
        });
        if let Some(subagent) = session.subagent() {
            input["agent_id"] = format!("agent-{}", subagent.id).into();
            input["agent_type"] = json!(agent_names(session).first());
        }
        if let (Value::Object(fields), Value::Object(own)) = (&mut input, own) {
            fields.extend(own);
        }
        Some(Self {
            event,
            names,
            input,
            payload,
        })
    }

    /// The tool and its input, by our names.
    pub(super) fn call(&self) -> Option<(&str, &Value)> {
        Some((self.payload["tool"].as_str()?, self.payload.get("input")?))
    }

    /// The call's input as a hook wants it, if that is another.
    pub(super) fn rewritten(
        &self,
        updated: &Map<String, Value>,
        session: &Session,
    ) -> Option<Value> {
        let ((tool, input), setup) = (self.call()?, session.setup());
        let schema = &setup.tool(tool)?.tool().spec().parameters;
        let new = calls::our_input(tool, schema, input, &self.input["tool_input"], updated);
        (new != *input).then_some(new)
    }
}

/// An event, the names that matchers see, and the fields that only this event has.
type Particulars<'a> = (Event, Vec<&'a str>, Value);

fn start(source: &str) -> Particulars<'_> {
    (
        Event::SessionStart,
        vec![source],
        json!({ "source": source }),
    )
}

fn end(payload: &Value, session: &Session) -> Particulars<'static> {
    let reason = match payload["next"].as_str() {
        Some("new") => "clear",
        Some(_) => "resume",
        None if session.attended() => "prompt_input_exit",
        None => "other",
    };
    (Event::SessionEnd, vec![reason], json!({ "reason": reason }))
}

fn call<'a>(payload: &'a Value, surroundings: &Surroundings) -> Option<Particulars<'a>> {
    let tool = payload["tool"].as_str()?;
    let names = calls::names(tool);
    let input = calls::their_input(tool, &payload["input"], &surroundings.workspace);
    let mut own = json!({
        "tool_name": names.first(),
        "tool_input": input,
        "tool_use_id": payload["id"],
    });
    let event = match payload.get("output") {
        None => Event::PreToolUse,
        Some(error) if payload["is_error"] == true => {
            own["error"] = error.clone();
            Event::PostToolUseFailure
        }
        Some(output) => {
            own["tool_response"] = calls::their_response(tool, &own["tool_input"], output);
            Event::PostToolUse
        }
    };
    Some((event, names, own))
}

fn compaction(payload: &Value) -> Particulars<'static> {
    let trigger = if payload["reason"] == "manual" {
        "manual"
    } else {
        "auto"
    };
    let own = json!({ "trigger": trigger, "custom_instructions": payload["focus"] });
    (Event::PreCompact, vec![trigger], own)
}

/// A turn that failed has not stopped, in Claude Code's sense.
fn stop(payload: &Value) -> Option<Value> {
    (payload["stop_reason"] != "error").then(|| {
        json!({
            "stop_hook_active": payload["continued"],
            "last_assistant_message": payload["text"],
        })
    })
}

fn notification(payload: &Value) -> Particulars<'static> {
    let (kind, message) = match payload["tool"].as_str() {
        Some(tool) => {
            let tool = calls::names(tool)[0];
            (
                "permission_prompt",
                format!("agent needs your permission to use {tool}"),
            )
        }
        None if payload["for"] == "answer" => (
            "elicitation_dialog",
            "agent has a question for you".to_owned(),
        ),
        None => ("idle_prompt", "agent is waiting for your input".to_owned()),
    };
    let own = json!({ "notification_type": kind, "title": "agent", "message": message });
    (Event::Notification, vec![kind], own)
}

fn agent_names(session: &Session) -> Vec<&str> {
    match session.subagent().map(|it| it.name.as_str()) {
        Some("general") => vec!["general-purpose", "general"],
        name => Vec::from_iter(name),
    }
}

fn permission_mode(session: &Session) -> &'static str {
    match session.mode() {
        Mode::Plan => "plan",
        _ if session.setup().policy.approve_all => "bypassPermissions",
        Mode::Edit => "acceptEdits",
        Mode::Auto => "auto",
        _ => "default",
    }
}
