//! When to call a user who is looking elsewhere, and with what words.

use agent_protocol::{Event, Occasion, Question, StopReason, text::headline};

use super::App;

impl App {
    /// One printable line, if the event is worth the user's attention and does not have it.
    pub(crate) fn notification(&self, event: &Event) -> Option<String> {
        if self.focused {
            return None;
        }
        let (occasion, text) = match event {
            Event::Question { question, .. } => (Occasion::Question, asking(question)),
            Event::TurnEnded(outcome) => {
                let text = match outcome.stop_reason {
                    StopReason::Cancelled => return None,
                    StopReason::EndTurn => format!("Done. {}", headline(&outcome.text)),
                    _ => format!("Stopped. {}", headline(&outcome.text)),
                };
                (Occasion::TurnEnd, text)
            }
            _ => return None,
        };
        let wanted = self.status.scene.notify.contains(&occasion);
        wanted.then(|| headline(&text))
    }
}

fn asking(question: &Question) -> String {
    match question {
        Question::Approval(approval) => format!("Allow {}? {}", approval.tool, approval.subject),
        Question::Inquiry(inquiry) => format!("Question: {}", headline(&inquiry.text)),
    }
}
