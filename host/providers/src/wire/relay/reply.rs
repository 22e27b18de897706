//! Builds a reply from the pieces that a relay sends.

use std::{ops::ControlFlow, time::Duration};

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, ToolCall, Usage};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    fault::{Fault, Report},
    retry::Hint,
    wire::{MAX_BLOCKS, whole_arguments},
};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[serde(expecting = "an object with a `type`")]
enum Piece {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
        opaque: Option<Map<String, Value>>,
    },
    ToolCall {
        id: Option<String>,
        name: String,
        #[serde(default)]
        input: Value,
        opaque: Option<Map<String, Value>>,
    },
    Usage(Usage),
    Stop {
        reason: Stop,
    },
    Failure {
        #[serde(default)]
        message: String,
        status: Option<u16>,
        retry_after_ms: Option<u64>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    Length,
    Refusal,
}

#[derive(Default)]
pub(super) struct Assembly {
    content: Vec<Block>,
    usage: Usage,
    stop: Option<Stop>,
    fault: Option<Fault>,
}

impl Assembly {
    /// An error is a clause on what is wrong with the piece.
    pub(super) fn add(
        &mut self,
        piece: &str,
        on_delta: OnDelta<'_>,
    ) -> Result<ControlFlow<()>, String> {
        let piece = serde_json::from_str(piece).map_err(|error| {
            format!("it sent {piece:.200}, which is no piece of a reply: {error}")
        })?;
        match piece {
            Piece::Text { text } if text.is_empty() => {}
            Piece::Text { text } => {
                self.add_text(&text);
                on_delta(Delta::Text(text));
            }
            Piece::Reasoning { text, opaque } => {
                self.add_reasoning(&text, opaque.unwrap_or_default());
                on_delta(Delta::Reasoning(text));
            }
            Piece::ToolCall {
                id,
                name,
                input,
                opaque,
            } => self.content.push(Block::ToolCall(
                ToolCall::new(id.unwrap_or_default(), name, whole_arguments(input))
                    .with_opaque(opaque.unwrap_or_default()),
            )),
            Piece::Usage(usage) => self.usage = usage,
            Piece::Stop { reason } => self.stop = Some(reason),
            Piece::Failure {
                message,
                status,
                retry_after_ms,
            } => {
                self.fault = Some(fault(message, status, retry_after_ms));
                return Ok(ControlFlow::Break(()));
            }
        }
        if self.content.len() > MAX_BLOCKS {
            return Err(format!("its reply has more than {MAX_BLOCKS} blocks"));
        }
        Ok(ControlFlow::Continue(()))
    }

    pub(super) fn finish(self) -> Result<Completion, Fault> {
        let completion = Completion::new(
            self.content,
            self.usage,
            match self.stop {
                None => Finish::Complete,
                Some(Stop::Length) => Finish::Length,
                Some(Stop::Refusal) => Finish::Refusal,
            },
        );
        self.fault.map_or(Ok(completion), Err)
    }

    fn add_text(&mut self, more: &str) {
        match self.content.last_mut() {
            Some(Block::Text { text }) => text.push_str(more),
            _ => self.content.push(Block::Text { text: more.into() }),
        }
    }

    fn add_reasoning(&mut self, more: &str, seal: Map<String, Value>) {
        match self.content.last_mut() {
            Some(Block::Reasoning { text, opaque }) if opaque.is_empty() => {
                text.push_str(more);
                *opaque = seal;
            }
            _ if more.is_empty() && seal.is_empty() => {}
            _ => self.content.push(Block::Reasoning {
                text: more.into(),
                opaque: seal,
            }),
        }
    }
}

fn fault(message: String, status: Option<u16>, retry_after_ms: Option<u64>) -> Fault {
    let Some(status) = status else {
        return Fault::Disconnected(message);
    };
    let hint = Hint {
        wait: retry_after_ms.map(Duration::from_millis),
        ..Hint::default()
    };
    Fault::Reported(Report::of_response(status, hint, &message))
}
