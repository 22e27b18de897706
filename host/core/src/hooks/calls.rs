//! The two events of a tool call.

use agent_protocol::{Part, ToolResult};
use serde_json::{Value, json};

use super::{Hook, HookEvent, HookReply, Hooks, context, title};
use crate::Offered;

/// A call that no hook blocked. Nothing here can lift a refusal by the rules or the mode.
pub(crate) struct Screened {
    /// Valid for the tool.
    pub(crate) input: Value,
    /// A clause for each hook that wants the user asked.
    pub(crate) doubts: Vec<String>,
    pub(crate) rewritten_by: Vec<String>,
    /// Whether a hook allowed exactly this input.
    pub(crate) is_allowed: bool,
    /// For the model, with the result.
    pub(crate) context: Vec<Part>,
}

impl Hooks<'_> {
    /// An error is the reason that the call is blocked, as a clause.
    pub(crate) async fn tool_call(
        self,
        call_id: &str,
        tool: &Offered,
        input: Value,
    ) -> Result<Screened, String> {
        let name = &tool.tool().spec().name;
        let hooks = self.watching(HookEvent::ToolCall, Some(name));
        let mut call = Screened {
            input,
            doubts: Vec::new(),
            rewritten_by: Vec::new(),
            is_allowed: false,
            context: Vec::new(),
        };
        for &hook in &hooks {
            let reply = self.screen(hook, call_id, name, &mut call, false).await?;
            call.is_allowed |= reply.allow;
            call.context.extend(context(hook, reply.context));
            let Some(input) = reply.input.filter(|input| *input != call.input) else {
                continue;
            };
            let title = title(hook.plugin());
            if !hook.may_rewrite_calls() {
                return Err(format!(
                    "the {title} tried to rewrite the call, which takes \
                     \"tool_call:rewrite\" among its manifest's hooks"
                ));
            }
            let invalid = |_| {
                format!("the {title} rewrote the call into one that does not fit the tool's schema")
            };
            call.input = tool.validate(&input).map_err(invalid)?.into_owned();
            call.is_allowed = reply.allow;
            call.rewritten_by.push(hook.plugin().to_owned());
        }
        // Otherwise a hook that comes after a guard could undo what the guard checked.
        if !call.rewritten_by.is_empty() {
            for &hook in &hooks {
                let reply = self.screen(hook, call_id, name, &mut call, true).await?;
                call.is_allowed |= reply.allow && reply.input.is_none();
            }
        }
        Ok(call)
    }

    async fn screen(
        self,
        hook: &dyn Hook,
        call_id: &str,
        tool: &str,
        call: &mut Screened,
        last: bool,
    ) -> Result<HookReply, String> {
        let payload = json!({ "tool": tool, "input": call.input, "final": last, "id": call_id });
        let reply = self.handle(hook, HookEvent::ToolCall, payload).await;
        let reply = reply.map_err(|error| {
            format!("a `tool_call` hook could not check it. {}", clause(&error))
        })?;
        let title = title(hook.plugin());
        if let Some(reason) = &reply.block {
            return Err(format!("the {title} blocked it: {}", clause(reason)));
        }
        let doubt = reply
            .ask
            .as_ref()
            .map(|reason| format!("the {title} asks: {}", clause(reason)));
        call.doubts
            .extend(doubt.filter(|doubt| !call.doubts.contains(doubt)));
        Ok(reply)
    }

    /// Returns whether any hook ran.
    pub(crate) async fn tool_result(
        self,
        tool: &str,
        input: &Value,
        changed: &[String],
        result: &mut ToolResult,
    ) -> bool {
        let hooks = self.watching(HookEvent::ToolResult, Some(tool));
        for &hook in &hooks {
            let payload = json!({
                "tool": tool,
                "input": input,
                "output": Part::join(&result.content),
                "is_error": result.is_error,
                "changed": changed,
                "id": result.call_id,
            });
            let reply = self.consult(hook, HookEvent::ToolResult, payload).await;
            result.is_error = reply.is_error.unwrap_or(result.is_error);
            if let Some(output) = reply.output {
                Part::replace_text(&mut result.content, output);
            }
            result.content.extend(context(hook, reply.context));
        }
        !hooks.is_empty()
    }
}

/// Those that rewrote a call, as the subject of a sentence.
pub(crate) fn rewriters(plugins: &[String]) -> String {
    let titles = Vec::from_iter(plugins.iter().map(|plugin| title(plugin)));
    format!("The {}", titles.join(" and the "))
}

/// A plugin's sentence, made fit to stand inside one of ours.
fn clause(sentence: &str) -> &str {
    const MAX_BYTES: usize = 2000;
    sentence[..sentence.floor_char_boundary(MAX_BYTES)]
        .trim()
        .trim_end_matches('.')
}
