//! The two events of a tool call.

use agent_protocol::{Part, ToolResult};
use serde_json::{Value, json};

use super::{Hook, HookEvent, HookReply, Hooks};
use crate::Offered;

/// A call that no hook blocked. Nothing here can loosen what the rules say of it.
pub(crate) struct Screened {
    /// Valid for the tool.
    pub(crate) input: Value,
    /// A clause for each hook that wants the user asked.
    pub(crate) doubts: Vec<String>,
    pub(crate) rewritten_by: Vec<String>,
}

impl Hooks<'_> {
    /// An error is the reason that the call is blocked, as a clause.
    pub(crate) async fn tool_call(self, tool: &Offered, input: Value) -> Result<Screened, String> {
        let name = &tool.tool().spec().name;
        let hooks = self.watching(HookEvent::ToolCall, Some(name));
        let mut call = Screened {
            input,
            doubts: Vec::new(),
            rewritten_by: Vec::new(),
        };
        for &hook in &hooks {
            let reply = self.screen(hook, name, &mut call, false).await?;
            let Some(input) = reply.input.filter(|input| *input != call.input) else {
                continue;
            };
            let plugin = hook.plugin();
            if !hook.may_rewrite_calls() {
                return Err(format!(
                    "the plugin `{plugin}` tried to rewrite the call, which takes \
                     \"tool_call:rewrite\" among its manifest's hooks"
                ));
            }
            let invalid = |_| {
                format!(
                    "the plugin `{plugin}` rewrote the call into one that does not fit the \
                     tool's schema"
                )
            };
            call.input = tool.validate(&input).map_err(invalid)?;
            call.rewritten_by.push(plugin.to_owned());
        }
        // Otherwise a hook that comes after a guard could undo what the guard checked.
        if !call.rewritten_by.is_empty() {
            for &hook in &hooks {
                self.screen(hook, name, &mut call, true).await?;
            }
        }
        Ok(call)
    }

    async fn screen(
        self,
        hook: &dyn Hook,
        tool: &str,
        call: &mut Screened,
        last: bool,
    ) -> Result<HookReply, String> {
        let payload = json!({ "tool": tool, "input": call.input, "final": last });
        let reply = hook
            .handle(HookEvent::ToolCall, &payload, self.session)
            .await;
        let reply = reply.map_err(|error| {
            format!("a `tool_call` hook could not check it. {}", clause(&error))
        })?;
        let plugin = hook.plugin();
        if let Some(reason) = &reply.block {
            return Err(format!(
                "the plugin `{plugin}` blocked it: {}",
                clause(reason)
            ));
        }
        let doubt = reply
            .ask
            .as_ref()
            .map(|reason| format!("the plugin `{plugin}` asks: {}", clause(reason)));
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
            });
            let reply = self.consult(hook, HookEvent::ToolResult, payload).await;
            result.is_error = reply.is_error.unwrap_or(result.is_error);
            if let Some(output) = reply.output {
                Part::replace_text(&mut result.content, output);
            }
        }
        !hooks.is_empty()
    }
}

/// A plugin's sentence, made fit to stand inside one of ours.
fn clause(sentence: &str) -> &str {
    const MAX_BYTES: usize = 2000;
    sentence[..sentence.floor_char_boundary(MAX_BYTES)]
        .trim()
        .trim_end_matches('.')
}
