//! Makes one outcome of however many turns a prompt or a command led to.

use agent_protocol::{Event, Outcome, StopReason, Usage};

pub struct Tally {
    is_command: bool,
    outcome: Outcome,
    /// What subagents have used that no turn has reported.
    outside_turns: Usage,
}

impl Tally {
    pub fn new(is_command: bool) -> Self {
        Self {
            is_command,
            outcome: Outcome::plain(String::new(), StopReason::EndTurn),
            outside_turns: Usage::default(),
        }
    }

    pub fn total(mut self) -> Outcome {
        self.outcome.usage += self.outside_turns;
        self.outcome
    }

    pub fn add(&mut self, event: Event) {
        let mut next = match event {
            Event::TurnEnded(outcome) => {
                self.outside_turns = Usage::default();
                outcome
            }
            Event::SubagentEvent { event, .. } => {
                if let Event::Reply(reply) = *event {
                    self.outside_turns += reply.usage;
                }
                return;
            }
            Event::CommandEnded {
                text,
                is_error: true,
                ..
            } => Outcome::plain(text, StopReason::Error),
            Event::CommandEnded { text, .. } if !text.is_empty() => {
                Outcome::plain(text, StopReason::EndTurn)
            }
            Event::CompactionEnded {
                tokens_after: None, ..
            } if self.is_command => {
                Outcome::plain("the compaction failed".to_owned(), StopReason::Error)
            }
            _ => return,
        };
        next.usage += self.outcome.usage;
        next.refused
            .splice(..0, std::mem::take(&mut self.outcome.refused));
        self.outcome = next;
    }
}
