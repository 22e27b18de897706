//! A plugin's hooks.

use std::sync::Arc;

use agent_core::{Hook, HookEvent, HookReply, Session, permissions::wildcard_match};
use agent_packages::HookGrant;
use async_trait::async_trait;
use serde_json::Value;

use super::exported;
use crate::{Plugin, imports::Purpose};

#[async_trait]
impl Hook for Plugin {
    fn plugin(&self) -> &str {
        self.name()
    }

    fn watches(&self, event: HookEvent, tool: Option<&str>) -> bool {
        let listed = self
            .contributions()
            .hooks
            .iter()
            .find(|hook| hook.event == event);
        let covers = |patterns: &[String]| {
            tool.is_none_or(|tool| {
                patterns.is_empty() || patterns.iter().any(|pattern| wildcard_match(pattern, tool))
            })
        };
        listed.is_some_and(|hook| covers(&hook.tools)) && self.rights.capabilities().may_hook(event)
    }

    fn may_rewrite_calls(&self) -> bool {
        self.rights
            .capabilities()
            .hooks
            .contains(&HookGrant::RewriteCalls)
    }

    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        session: &Arc<Session>,
    ) -> Result<HookReply, String> {
        let (name, payload) = (event.to_string(), payload.to_string());
        let result = self.call(session, Purpose::Hook, async |store, exports| {
            exported(&exports.hooks)?
                .call_handle(store, &name, &payload)
                .await
        });
        let reply = result.await?.map_err(|error| self.blame(error))?;
        HookReply::parse(event, &reply).map_err(|error| {
            self.blame(format_args!("its reply to `{event}` is not valid: {error}"))
        })
    }
}
