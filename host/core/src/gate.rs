//! The one path that every tool call takes: validate, judge, approve, run, clip.

use std::sync::Arc;

use agent_protocol::{Answer, Approval, Event, Question, Refusal, ToolCall, ToolResult};
use tokio_util::sync::CancellationToken;

use crate::{
    Action, Call, Output, Session, Setup, ToolError,
    clip::clip,
    history::CANCELLED,
    permissions::{Access, Doubt, Target, Verdict},
    turn::until,
};

/// What became of a call.
pub(crate) struct Passage {
    pub(crate) result: ToolResult,
    pub(crate) refusal: Option<Refusal>,
    /// The files that the call was permitted to touch.
    pub(crate) touched: Vec<Target>,
}

pub(crate) async fn pass(
    session: &Arc<Session>,
    setup: &Setup,
    call: &ToolCall,
    cancel: &CancellationToken,
) -> Passage {
    session.emit(Event::ToolStarted {
        call_id: call.id.clone(),
        name: call.name.clone(),
        input: call.input.clone(),
    });
    let mut gate = Gate {
        setup,
        asked: call,
        call: Call {
            id: call.id.clone(),
            session: session.clone(),
        },
        refusal: None,
        touched: Vec::new(),
    };
    let mut result = match until(cancel, gate.run()).await {
        Some(Ok(Output { content, diff })) => ToolResult {
            call_id: call.id.clone(),
            content,
            is_error: false,
            diff,
        },
        Some(Err(ToolError(error))) => ToolResult::error(&call.id, error),
        None => ToolResult::error(&call.id, CANCELLED),
    };
    clip(&mut result.content, &*setup.spill);
    session.emit(Event::ToolFinished(result.clone()));
    Passage {
        result,
        refusal: gate.refusal,
        touched: gate.touched,
    }
}

struct Gate<'a> {
    setup: &'a Setup,
    asked: &'a ToolCall,
    call: Call,
    refusal: Option<Refusal>,
    touched: Vec<Target>,
}

impl Gate<'_> {
    async fn run(&mut self) -> Result<Output, ToolError> {
        let name = &self.asked.name;
        let offered = self.setup.tool(name).ok_or_else(|| {
            let names = self.setup.tool_names().join(", ");
            ToolError(format!(
                "There is no tool `{name}`. Call one of these: {names}."
            ))
        })?;
        let input = offered.validate(&self.asked.input)?;
        let action = offered.tool().plan(&input)?;
        let accesses = action.accesses();
        match self.call.session.judge(name, &accesses) {
            Verdict::Allow => {}
            Verdict::Ask(doubt) => self.approve(&*action, &accesses, doubt).await?,
            Verdict::Deny(reason) => {
                return Err(self.refuse(
                    reason,
                    Vec::new(),
                    "Do not try to get around this; tell the user if it blocks you.",
                ));
            }
        }
        // An effect that the session file does not know of could not be accounted for on resume.
        self.call.session.history().save().map_err(|error| {
            ToolError(format!(
                "Nothing ran: the session cannot be saved ({error}). Tell the user."
            ))
        })?;
        self.touched = accesses
            .iter()
            .filter_map(Access::target)
            .cloned()
            .collect();
        action.run(&self.call).await
    }

    async fn approve(
        &mut self,
        action: &dyn Action,
        accesses: &[Access],
        doubt: Doubt,
    ) -> Result<(), ToolError> {
        if !self.call.session.attended() {
            let reason = format!("{}, and nobody is here to approve that", doubt.reason);
            return Err(self.refuse(
                reason,
                doubt.rules,
                "Go on without it, or say what you need.",
            ));
        }
        let preview = match action.preview(&self.call) {
            // The error could quote a file that the model may not read yet.
            Err(_) if doubt.about_reading => None,
            preview => preview?,
        };
        let approval = Approval {
            call_id: self.call.id.clone(),
            tool: self.asked.name.clone(),
            subject: accesses.first().map(Access::subject).unwrap_or_default(),
            reason: doubt.reason,
            preview,
        };
        let reason = match self.call.session.ask(Question::Approval(approval)).await {
            Some(Answer::Yes) => return Ok(()),
            Some(Answer::No {
                reason: Some(reason),
            }) => format!("the user said no: {reason}"),
            _ => "the user said no".to_owned(),
        };
        Err(self.refuse(
            reason,
            doubt.rules,
            "Do not repeat the call; follow or ask the user.",
        ))
    }

    fn refuse(&mut self, reason: String, rules: Vec<String>, advice: &str) -> ToolError {
        let error = ToolError(format!("Refused: {reason}. {advice}"));
        let ToolCall { name, input, .. } = self.asked;
        self.refusal = Some(Refusal {
            tool: name.clone(),
            input: input.clone(),
            reason,
            rules,
        });
        error
    }
}
