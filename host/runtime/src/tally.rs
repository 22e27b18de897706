//! Makes one outcome of however many turns a prompt or a command led to.

use agent_protocol::{Event, Level, Outcome, StopReason, Usage};

pub struct Tally {
    is_command: bool,
    outcome: Outcome,
    /// What subagents have used that no turn has reported.
    outside_turns: Usage,
    /// A compaction that fails gives its cause in a notice.
    last_error: Option<String>,
}

impl Tally {
    pub fn new(is_command: bool) -> Self {
        Self {
            is_command,
            outcome: Outcome::plain(String::new(), StopReason::EndTurn),
            outside_turns: Usage::default(),
            last_error: None,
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
            Event::Notice {
                level: Level::Error,
                text,
            } => {
                self.last_error = Some(text);
                return;
            }
            Event::CompactionEnded {
                tokens_after: None, ..
            } if self.is_command => {
                let cause = self.last_error.take();
                let text = cause.unwrap_or_else(|| "The compaction failed.".to_owned());
                Outcome::plain(text, StopReason::Error)
            }
            _ => return,
        };
        next.usage += self.outcome.usage;
        next.refused
            .splice(..0, std::mem::take(&mut self.outcome.refused));
        self.outcome = next;
    }
}
