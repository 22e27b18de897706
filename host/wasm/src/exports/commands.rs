//! A plugin's slash commands.

use std::sync::Arc;

use agent_core::{Command, MAX_RESULT_BYTES, Session};
use agent_protocol::CommandSpec;
use async_trait::async_trait;

use super::exported;
use crate::{Plugin, imports::Purpose};

const MAX_COMPLETIONS: usize = 200;
const MAX_COMPLETION_BYTES: usize = 1000;

impl Plugin {
    /// `spec` is one of its own, perhaps less a key that was taken.
    pub fn command(self: &Arc<Self>, spec: CommandSpec) -> Arc<dyn Command> {
        Arc::new(PluginCommand {
            plugin: self.clone(),
            spec,
        })
    }
}

struct PluginCommand {
    plugin: Arc<Plugin>,
    spec: CommandSpec,
}

#[async_trait]
impl Command for PluginCommand {
    fn spec(&self) -> &CommandSpec {
        &self.spec
    }

    async fn run(&self, arguments: &str, session: &Arc<Session>) -> Result<String, String> {
        let result = self
            .plugin
            .call(session, Purpose::Command, async |store, exports| {
                exported(&exports.commands)?
                    .call_run(store, &self.spec.name, arguments)
                    .await
            });
        result.await?.map(clipped).map_err(clipped)
    }

    async fn complete(&self, typed: &str, session: &Arc<Session>) -> Vec<String> {
        let result = self
            .plugin
            .call(session, Purpose::Completion, async |store, exports| {
                exported(&exports.commands)?
                    .call_complete(store, &self.spec.name, typed)
                    .await
            });
        let options = result.await.unwrap_or_default().into_iter();
        let fit = options.filter(|option| {
            option.len() <= MAX_COMPLETION_BYTES && !option.contains(char::is_control)
        });
        fit.take(MAX_COMPLETIONS).collect()
    }
}

fn clipped(text: String) -> String {
    match text.split_at(text.floor_char_boundary(MAX_RESULT_BYTES)) {
        (_, "") => text,
        (kept, rest) => format!("{kept}\n[{} more bytes left out]", rest.len()),
    }
}
