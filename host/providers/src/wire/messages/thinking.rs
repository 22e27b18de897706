//! An effort as the `thinking` that a model understands.

use agent_protocol::Effort;
use serde_json::json;

use crate::wire::{body::Body, version};

const SMALLEST_BUDGET: u64 = 1024;

pub(super) fn write(
    body: &mut Body,
    id: &str,
    effort: Effort,
    max_tokens: u64,
) -> serde_json::Result<()> {
    let budget: u64 = match effort {
        Effort::Off => return body.field("thinking", json!({ "type": "disabled" })),
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High => 16_384,
        _ => u64::MAX,
    };
    if is_adaptive(id) {
        let thinking = json!({ "type": "adaptive", "display": "summarized" });
        body.field("thinking", thinking)?;
        return body.field("output_config", json!({ "effort": effort.name() }));
    }
    // The budget is part of the reply's limit, and must leave room for an answer.
    match budget.min(max_tokens / 4 * 3) {
        ..SMALLEST_BUDGET => Ok(()),
        budget => {
            let thinking = json!({ "type": "enabled", "budget_tokens": budget });
            body.field("thinking", thinking)
        }
    }
}

/// Claude before 4.6 takes a budget instead of an effort, and so do other makers' servers.
fn is_adaptive(id: &str) -> bool {
    version(id, "claude-").is_some_and(|version| version >= (4, 6) || version == (0, 0))
}
