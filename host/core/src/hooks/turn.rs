//! The events of a session, a turn and a compaction.

use agent_protocol::{Level, Message, Part, StopReason};
use serde_json::{Value, json};

use super::{HookEvent, Hooks, context, title};
use crate::{CompactionReason, Destination, Ending, conversation, history::Messages};

impl Hooks<'_> {
    /// `follows` is whether the user comes from another session.
    pub(crate) async fn session_start(self, follows: bool) {
        let resumed = !self.session.history().messages().is_empty();
        let payload = json!({ "resumed": resumed, "follows": follows });
        let context = self.gather(HookEvent::SessionStart, payload).await;
        self.session.open_with(context);
    }

    pub(crate) async fn session_end(self, ending: &Ending) {
        let next = match ending {
            Ending::Closed => None,
            Ending::Leave(Destination::New) => Some("new"),
            Ending::Leave(Destination::Fork | Destination::Stored(_)) => Some("stored"),
        };
        let payload = json!({ "next": next });
        self.gather(HookEvent::SessionEnd, payload).await;
    }

    /// What a subagent is told beside its task.
    pub(crate) async fn subagent_start(self) -> Vec<Part> {
        self.gather(HookEvent::SubagentStart, json!({})).await
    }

    /// The prompt as the model should get it, or why it must not. `from` is the plugin that sent
    /// it.
    pub(crate) async fn user_prompt(
        self,
        mut prompt: Vec<Part>,
        from: Option<&str>,
    ) -> Result<Vec<Part>, String> {
        for hook in self.watching(HookEvent::UserPrompt, None) {
            let plugin = hook.plugin();
            if from == Some(plugin) {
                continue;
            }
            let text = Part::join(&prompt);
            let reply = self
                .consult(hook, HookEvent::UserPrompt, json!({ "text": text }))
                .await;
            if let Some(reason) = reply.block {
                return Err(format!(
                    "The {} blocked the prompt: {reason}",
                    title(plugin)
                ));
            }
            if let Some(new) = reply
                .text
                .filter(|new| *new != text && !new.trim().is_empty())
            {
                self.session.notify(
                    Level::Info,
                    format!("The plugin `{plugin}` rewrote the prompt: {new}"),
                );
                Part::replace_text(&mut prompt, new);
            }
            prompt.extend(context(hook, reply.context));
        }
        Ok(prompt)
    }

    pub(crate) async fn system_prompt(self, mut text: String) -> String {
        for hook in self.watching(HookEvent::SystemPrompt, None) {
            let reply = self
                .consult(hook, HookEvent::SystemPrompt, json!({ "text": text }))
                .await;
            text = reply.text.unwrap_or(text);
        }
        text
    }

    pub(crate) async fn messages(self, mut messages: Messages) -> Messages {
        for hook in self.watching(HookEvent::Messages, None) {
            let reply = self
                .consult(hook, HookEvent::Messages, json!({ "messages": messages }))
                .await;
            let Some(new) = reply.messages else { continue };
            match conversation::check_replacement(&messages, &new) {
                Ok(()) => messages = new.into(),
                Err(problem) => {
                    let plugin = hook.plugin();
                    self.session.warn(format!(
                        "The `messages` hook of `{plugin}` was passed over: {problem}."
                    ));
                }
            }
        }
        messages
    }

    /// What the hooks that want the turn to go on have to say to the model.
    /// `continued` is whether they have already made it go on.
    pub(crate) async fn turn_end(
        self,
        text: &str,
        stop_reason: StopReason,
        continued: bool,
    ) -> Vec<Part> {
        let event = match self.session.subagent() {
            Some(_) => HookEvent::SubagentEnd,
            None => HookEvent::TurnEnd,
        };
        let mut go_on = Vec::new();
        for hook in self.watching(event, None) {
            let payload =
                json!({ "text": text, "stop_reason": stop_reason, "continued": continued });
            go_on.extend(context(
                hook,
                self.consult(hook, event, payload).await.go_on,
            ));
        }
        go_on
    }

    /// The focus to compact with, or why not to.
    pub(crate) async fn before_compaction(
        self,
        reason: CompactionReason,
        mut focus: String,
    ) -> Result<String, String> {
        for hook in self.watching(HookEvent::BeforeCompaction, None) {
            let payload =
                json!({ "reason": reason, "focus": focus, "tokens": self.session.tokens_used() });
            let reply = self
                .consult(hook, HookEvent::BeforeCompaction, payload)
                .await;
            if let Some(reason) = reply.block {
                return Err(format!("The {} blocked it: {reason}", title(hook.plugin())));
            }
            focus = reply.focus.unwrap_or(focus);
        }
        Ok(focus)
    }

    pub(crate) async fn after_compaction(self, before: u64, after: u64) {
        let payload = json!({ "tokens_before": before, "tokens_after": after });
        let content = self.gather(HookEvent::AfterCompaction, payload).await;
        if !content.is_empty() {
            self.session.history().push(Message::User { content });
        }
    }

    pub(super) async fn gather(self, event: HookEvent, payload: Value) -> Vec<Part> {
        let mut parts = Vec::new();
        for hook in self.watching(event, None) {
            parts.extend(context(
                hook,
                self.consult(hook, event, payload.clone()).await.context,
            ));
        }
        parts
    }
}
