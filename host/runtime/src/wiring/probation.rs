//! Unloads a plugin that the model loaded for now, if its `tool_call` hook fails.
//!
//! Such a failure blocks the call, and so would block the very calls that could mend the plugin.

use std::sync::Arc;

use agent_core::{Hook, HookEvent, HookReply, Session};
use agent_wasm::Plugin;
use async_trait::async_trait;
use serde_json::Value;

use crate::{reload::Loader, tools::load_plugin};

/// The plugin's hooks, on probation if it is such a plugin.
pub(super) fn hooks(plugin: &Arc<Plugin>, loader: &Arc<Loader>) -> Arc<dyn Hook> {
    if !loader.plugins.is_for_now(plugin.name()) {
        return plugin.clone();
    }
    Arc::new(OnProbation {
        plugin: plugin.clone(),
        loader: loader.clone(),
    })
}

struct OnProbation {
    plugin: Arc<Plugin>,
    loader: Arc<Loader>,
}

#[async_trait]
impl Hook for OnProbation {
    fn plugin(&self) -> &str {
        self.plugin.name()
    }

    fn watches(&self, event: HookEvent, tool: Option<&str>) -> bool {
        self.plugin.watches(event, tool)
    }

    fn may_rewrite_calls(&self) -> bool {
        self.plugin.may_rewrite_calls()
    }

    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        session: &Arc<Session>,
    ) -> Result<HookReply, String> {
        match self.plugin.handle(event, payload, session).await {
            Err(error) if event == HookEvent::ToolCall => {
                self.loader.plugins.dismiss(self.plugin.name());
                let reloaded = self.loader.take_in_changes(session).await;
                reloaded.map_err(|cause| format!("{error}\nIt cannot be unloaded: {cause}"))?;
                let tool = load_plugin::NAME;
                Err(format!(
                    "{error}\nIt was unloaded. Mend it, then call {tool} again"
                ))
            }
            reply => reply,
        }
    }
}
