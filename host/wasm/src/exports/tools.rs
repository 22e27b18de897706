//! A plugin's tools, as the gate sees them.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach},
};
use agent_protocol::{Part, Preview};
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{exported, wit};
use crate::{Fault, Plugin, imports::Caller};

pub(super) fn spec(entry: wit::tools::Entry) -> Result<ToolSpec, Fault> {
    let mut details: Value = serde_json::from_str(&entry.details).map_err(Fault::new)?;
    let parameters = details
        .get_mut("parameters")
        .map(Value::take)
        .unwrap_or_default();
    agent_core::compile_schema(&parameters).map_err(|error| {
        Fault(format!(
            "the schema of `{}` is not valid: {error}",
            entry.name
        ))
    })?;
    Ok(ToolSpec {
        name: entry.name,
        description: entry.description,
        parameters,
    })
}

impl Plugin {
    pub fn tools(self: &Arc<Self>) -> impl Iterator<Item = Arc<dyn Tool>> {
        (0..self.contributions.tools.len()).map(|index| {
            Arc::new(PluginTool {
                plugin: self.clone(),
                index,
            }) as _
        })
    }
}

#[derive(Clone)]
struct PluginTool {
    plugin: Arc<Plugin>,
    index: usize,
}

impl Tool for PluginTool {
    fn spec(&self) -> &ToolSpec {
        &self.plugin.contributions.tools[self.index]
    }

    fn only_reads(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        Ok(Box::new(PluginCall {
            tool: self.clone(),
            input: input.clone(),
        }))
    }
}

struct PluginCall {
    tool: PluginTool,
    input: Value,
}

#[async_trait]
impl Action for PluginCall {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Use {
            subject: String::new(),
            reach: Reach::Reads,
        }]
    }

    fn preview(&self, _: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Arguments(format!("{:#}", self.input))))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let (plugin, name) = (&self.tool.plugin, &self.tool.spec().name);
        let caller = Caller {
            session: call.session.clone(),
            tool: name.clone(),
        };
        let input = self.input.to_string();
        let failed = |fault: Fault| {
            ToolError(format!(
                "{fault}\nTry other arguments, or go on without it."
            ))
        };
        let result = plugin.call(caller, async move |store, exports| {
            exported(&exports.tools)?
                .call_call(store, name, &input)
                .await
        });
        let parts = result.await.map_err(failed)?.map_err(ToolError)?;
        let content = parts.into_iter().map(part).collect::<Result<_, _>>();
        Ok(Output {
            content: content.map_err(|fault| failed(plugin.blame(&fault)))?,
            diff: None,
        })
    }
}

fn part(wit::tools::Part { media_type, data }: wit::tools::Part) -> Result<Part, Fault> {
    match media_type.as_str() {
        "text/plain" => Ok(Part::text(String::from_utf8_lossy(&data))),
        "image/png" | "image/jpeg" | "image/gif" | "image/webp" => Ok(Part::Image {
            media_type,
            data: BASE64_STANDARD.encode(data),
        }),
        other => Err(Fault(format!(
            "it returned a part of the unknown type {other:?}"
        ))),
    }
}
