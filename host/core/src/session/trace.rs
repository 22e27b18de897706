//! What the debug log is told of each event: names, counts and faults, but not the conversation.

use agent_protocol::{Event, Level, StopReason};
use tracing::{debug, info, warn};

pub(super) fn trace(event: &Event) {
    match event {
        Event::Session { session_id, .. } => info!(session_id, "session opened"),
        Event::Status(status) => {
            let (tools, plugins) = (&status.tools, &status.scene.plugins);
            debug!(model = status.model, mode = %status.mode, ?tools, ?plugins, "status");
        }
        Event::TurnStarted { content } => info!(parts = content.len(), "turn started"),
        Event::Retry {
            attempt,
            wait_ms,
            error,
        } => warn!(attempt, wait_ms, error, "retrying"),
        Event::Reply(reply) => {
            let usage = &reply.usage;
            debug!(model = %reply.origin, calls = reply.calls().count(), ?usage, "reply");
        }
        Event::ToolStarted { call_id, name, .. } => debug!(call_id, name, "tool started"),
        Event::ToolRewritten {
            call_id, plugins, ..
        } => debug!(call_id, ?plugins, "tool rewritten"),
        Event::ToolFinished(result) => {
            debug!(result.call_id, result.is_error, "tool finished");
        }
        Event::Question { id, .. } => debug!(id, "question asked"),
        Event::QuestionClosed { id } => debug!(id, "question closed"),
        Event::Notice {
            level: Level::Warning | Level::Error,
            text,
        } => warn!(text, "notice"),
        Event::CompactionEnded {
            tokens_before,
            tokens_after,
        } => info!(tokens_before, tokens_after, "compaction ended"),
        Event::CommandEnded { name, is_error, .. } => debug!(name, is_error, "command ended"),
        Event::TurnEnded(outcome) => {
            let error = (outcome.stop_reason == StopReason::Error).then_some(&outcome.text);
            let refused = outcome.refused.len();
            info!(stop_reason = ?outcome.stop_reason, refused, error, "turn ended");
        }
        _ => {}
    }
}
