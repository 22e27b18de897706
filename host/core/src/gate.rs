//! The one path that every tool call takes: validation, `tool_call` hooks, the rules on the final
//! arguments, approval, the run, redaction, `tool_result` hooks, clipping.

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use agent_protocol::{
    Answer, Approval, Event, Mode, Part, Question, Refusal, ToolCall, ToolResult,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{
    Action, Call, HookEvent, Offered, Output, Session, Setup, ToolError,
    clip::clip,
    history::CANCELLED,
    hooks::{Hooks, Screened, rewriters},
    offer::{self, Offer},
    permissions::{Access, Doubt, Target, Verdict},
    redaction::redact,
    repair::names,
    turn::until,
};

const FINAL: &str = "Do not try to get around this; tell the user if it blocks you.";

/// What became of a call.
pub(crate) struct Passage {
    pub(crate) result: ToolResult,
    pub(crate) refusal: Option<Refusal>,
    /// The files that the call was permitted to touch.
    pub(crate) touched: Vec<Target>,
}

/// Passes a call that no model made, and leaves it out of the history.
pub async fn call_tool(session: &Arc<Session>, name: &str, input: Value) -> ToolResult {
    let call = ToolCall::new("direct", name, input);
    pass_call(session, &call, &CancellationToken::new()).await
}

/// Like [`call_tool`], for a caller that follows the call's events or may cancel it.
pub async fn pass_call(
    session: &Arc<Session>,
    call: &ToolCall,
    cancel: &CancellationToken,
) -> ToolResult {
    pass(session, &session.setup(), call, cancel).await.result
}

/// Passes a call that the user asked for. The mode is about the model, so it does not apply.
pub(crate) async fn pass_for_user(
    session: &Arc<Session>,
    name: &str,
    input: Value,
    cancel: &CancellationToken,
) -> ToolResult {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    let call = ToolCall::new(
        format!("user:{}", SERIAL.fetch_add(1, Ordering::Relaxed)),
        name,
        input,
    );
    let setup = session.setup();
    pass_as(true, session, &setup, &call, cancel).await.result
}

pub(crate) async fn pass(
    session: &Arc<Session>,
    setup: &Setup,
    call: &ToolCall,
    cancel: &CancellationToken,
) -> Passage {
    pass_as(false, session, setup, call, cancel).await
}

async fn pass_as(
    by_user: bool,
    session: &Arc<Session>,
    setup: &Setup,
    call: &ToolCall,
    cancel: &CancellationToken,
) -> Passage {
    session.emit(Event::ToolStarted {
        call_id: call.id.clone(),
        name: call.name.clone(),
        input: call.input.clone(),
        by_user,
    });
    let mut gate = Gate {
        setup,
        by_user,
        name: &call.name,
        input: call.input.clone(),
        call: Call::new(call.id.clone(), session.clone()),
        rewriters: None,
        is_allowed: false,
        context: Vec::new(),
        refusal: None,
        touched: Vec::new(),
        has_started: false,
    };
    let mut result = match until(cancel, gate.run()).await {
        Some(Ok(result)) => result,
        Some(Err(ToolError(error))) => ToolResult::error(&call.id, setup.redactor.redact(&error)),
        None => ToolResult::error(&call.id, gate.cancelled()),
    };
    // After the hooks, so that none can hide it.
    if let Some(rewriters) = gate.rewriters {
        result.content.push(Part::text(format!(
            "[{rewriters} changed this call to {}]",
            setup.redactor.redact(&gate.input.to_string())
        )));
    }
    result.content.extend(gate.context);
    clip(&mut result.content, setup.max_result_bytes(), &*setup.spill);
    session.emit(Event::ToolFinished(result.clone()));
    Passage {
        result,
        refusal: gate.refusal,
        touched: gate.touched,
    }
}

struct Gate<'a> {
    setup: &'a Setup,
    by_user: bool,
    name: &'a str,
    /// As the hooks have left it so far.
    input: Value,
    call: Call,
    /// Those that changed the input, as the subject of a sentence.
    rewriters: Option<String>,
    /// Whether a hook stands in for an allow rule.
    is_allowed: bool,
    /// What `tool_call` hooks have for the model.
    context: Vec<Part>,
    refusal: Option<Refusal>,
    touched: Vec<Target>,
    has_started: bool,
}

impl<'a> Gate<'a> {
    /// An error means that the tool did not run.
    async fn run(&mut self) -> Result<ToolResult, ToolError> {
        let offered = self.tool()?;
        if let Cow::Owned(input) = offered.validate(&self.input)? {
            self.input = input;
        }
        let mut doubts = self.screen(offered).await?;
        let mut action = offered.tool().plan(&self.input)?;
        if !self.by_user {
            action.place(&self.call).await;
        }
        doubts.extend(action.needs_a_person());
        let accesses = action.accesses();
        let needs_approval = self.doubt(&accesses, &doubts)?.is_some();
        // An open sandbox holds the protected names that are not in use.
        if accesses.iter().any(Access::writes_protected) {
            self.setup.source.rest().await;
        }
        action.prepare(&self.call).await?;
        if needs_approval {
            let session = self.call.session.clone();
            let _floor = session.approving().await;
            // The answer to a question that came first may have settled this one.
            if let Some(doubt) = self.doubt(&accesses, &doubts)? {
                self.approve(&mut *action, &accesses, doubt).await?;
            }
        }
        if accesses.iter().any(Access::can_change_files) {
            self.call.session.checkpoint().await;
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
        self.has_started = true;
        let ran = action.run(&self.call).await;
        Ok(self.review(ran).await)
    }

    /// Why the call must be approved, if it must. `added` are reasons that no rule settles.
    fn doubt(&mut self, accesses: &[Access], added: &[String]) -> Result<Option<Doubt>, ToolError> {
        match self.judge(accesses).tightened(added) {
            Verdict::Allow => Ok(None),
            Verdict::Ask(doubt) if self.is_allowed && !doubt.rules.is_empty() => Ok(None),
            Verdict::Ask(doubt) => Ok(Some(doubt)),
            Verdict::Deny(reason) => Err(self.refuse(reason, Vec::new(), FINAL)),
        }
    }

    fn judge(&self, accesses: &[Access]) -> Verdict {
        if !self.by_user {
            return self.call.session.judge(self.name, accesses);
        }
        match self.setup.policy.judge(Mode::Ask, self.name, accesses) {
            // A mention may have come with a paste or a plugin's draft, so reading outside the
            // workspace still asks. A command asks only if it is not the one that was typed.
            Verdict::Ask(_) if self.name == "bash" && self.rewriters.is_none() => Verdict::Allow,
            verdict => verdict,
        }
    }

    fn tool(&mut self) -> Result<&'a Offered, ToolError> {
        let (setup, name) = (self.setup, self.name);
        if let Some(reason) = &setup.tools_blocked {
            return Err(self.refuse(reason.clone(), Vec::new(), "Tell the user."));
        }
        let restraint = self.call.session.restraint_on(name);
        if let Some(reason) = restraint.filter(|_| !self.by_user) {
            return Err(self.refuse(reason, Vec::new(), FINAL));
        }
        setup.tool(name).ok_or_else(|| self.no_such_tool())
    }

    fn no_such_tool(&self) -> ToolError {
        let (setup, name) = (self.setup, self.name);
        let listed = Offer::new(setup).tools;
        let found = offer::found(setup, &self.call.session.history());
        let listed = listed.iter().map(|spec| &*spec.name);
        let found = found.iter().map(|(_, spec)| &*spec.name);
        let offered = Vec::from_iter(listed.chain(found)).join(", ");
        let nearest = names::nearest(name, &setup.tool_names()).and_then(|it| setup.tool(it));
        let advice = match nearest.map(|nearest| nearest.tool().spec()) {
            Some(spec) => format!("Call {} instead, or one of these: {offered}.", spec.usage()),
            None if offered.is_empty() => "Answer without tools.".to_owned(),
            None => format!("Call one of these: {offered}."),
        };
        ToolError(format!("There is no tool `{name}`. {advice}"))
    }

    /// Returns the hooks' reasons to ask.
    async fn screen(&mut self, offered: &Offered) -> Result<Vec<String>, ToolError> {
        let screened = Hooks::new(&self.call.session, self.setup)
            .tool_call(&self.call.id, offered, self.input.clone())
            .await;
        let Screened {
            input,
            doubts,
            rewritten_by,
            is_allowed,
            context,
        } = screened.map_err(|reason| self.refuse(reason, Vec::new(), FINAL))?;
        (self.is_allowed, self.context) = (is_allowed, context);
        if !rewritten_by.is_empty() {
            self.rewriters = Some(rewriters(&rewritten_by));
            self.input = input.clone();
            self.call.session.emit(Event::ToolRewritten {
                call_id: self.call.id.clone(),
                input,
                plugins: rewritten_by,
            });
        }
        Ok(doubts)
    }

    async fn approve(
        &mut self,
        action: &mut dyn Action,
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
        let subject = accesses.first().map(Access::subject).unwrap_or_default();
        let mut approval = Approval::new(self.call.id.clone(), self.name, subject, doubt.reason);
        approval.preview = preview;
        approval.choices = action.choices();
        approval.rules.clone_from(&doubt.rules);
        let choices = approval.choices.len();
        let reason = match self.call.session.ask(Question::Approval(approval)).await {
            Some(Answer::Yes) => {
                action.choose(0);
                return Ok(());
            }
            Some(Answer::Always) if !doubt.rules.is_empty() => {
                let source = self.setup.source.clone();
                source.allow(&doubt.rules, &self.call.session).await;
                return Ok(());
            }
            Some(Answer::Choice { index }) if index < choices => {
                action.choose(index);
                return Ok(());
            }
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

    /// Shows the hooks what the tool did, and the model what the hooks did to its file.
    async fn review(&self, ran: Result<Output, ToolError>) -> ToolResult {
        let is_error = ran.is_err();
        let Output {
            content,
            diff,
            written,
        } = ran.unwrap_or_else(|ToolError(error)| Output::text(error));
        let mut result = ToolResult::new(self.call.id.clone(), content);
        (result.is_error, result.diff) = (is_error, diff);
        redact(&mut result, &*self.setup.redactor);
        let changed = Vec::from_iter(written.as_ref().map(|file| file.path()));
        let hooks = Hooks::new(&self.call.session, self.setup);
        if hooks
            .tool_result(self.name, &self.input, &changed, &mut result)
            .await
        {
            if let Some(file) = written {
                file.recheck(&self.call, &mut result);
            }
            // A hook can add what it has read for itself.
            redact(&mut result, &*self.setup.redactor);
        }
        result
    }

    /// With the last output, unless a hook would have had to see that first.
    fn cancelled(&self) -> String {
        if !self.has_started {
            return "The call was cancelled before it started.".to_owned();
        }
        let is_watched = self
            .setup
            .hooks
            .iter()
            .any(|hook| hook.watches(HookEvent::ToolResult, Some(self.name)));
        match self.call.last_progress() {
            output if is_watched || output.trim().is_empty() => CANCELLED.to_owned(),
            output => format!("{CANCELLED} Its last output:\n{output}"),
        }
    }

    fn refuse(&mut self, reason: String, rules: Vec<String>, advice: &str) -> ToolError {
        let error = ToolError(format!("Refused: {reason}. {advice}"));
        self.refusal = Some(Refusal::new(
            self.name.to_owned(),
            self.input.clone(),
            reason,
            rules,
        ));
        error
    }
}
