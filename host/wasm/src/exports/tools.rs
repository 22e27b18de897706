//! A plugin's tools, as the gate sees them.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach},
};
use agent_packages::SessionGrant;
use agent_protocol::{Part, Preview};
use async_trait::async_trait;
use serde_json::Value;

use super::{exported, wit};
use crate::{Plugin, imports::Purpose};

const MAX_IMAGES: usize = 8;

impl Plugin {
    pub fn tools(self: &Arc<Self>) -> impl Iterator<Item = Arc<dyn Tool>> {
        (0..self.contributions().tools.len()).map(|index| {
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
        &self.plugin.contributions().tools[self.index]
    }

    fn only_reads(&self) -> bool {
        let granted = self.plugin.rights.capabilities();
        granted.reach() == Reach::Reads
            && granted.session != Some(SessionGrant::Control)
            && granted.agent.is_empty()
    }

    fn is_seldom_needed(&self) -> bool {
        self.plugin.rights.granted.manifest().seldom_needed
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
        let granted = self.tool.plugin.rights.capabilities();
        let anywhere = granted.may_reach_any_host().then_some(Reach::Anywhere);
        let reaches = std::iter::once(granted.reach()).chain(anywhere);
        let access = |reach| Access::opaque(&self.input, reach);
        reaches.map(access).collect()
    }

    fn preview(&self, _: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Arguments(format!("{:#}", self.input))))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let (plugin, name) = (&self.tool.plugin, &self.tool.spec().name);
        let purpose = Purpose::Tool {
            name: name.clone(),
            call: call.clone(),
        };
        let input = self.input.to_string();
        let failed = |sentence| {
            ToolError(format!(
                "{sentence}\nTry other arguments, or go on without it."
            ))
        };
        let result = plugin.call(&call.session, purpose, async move |store, exports| {
            exported(&exports.tools)?
                .call_call(store, name, &input)
                .await
        });
        let parts = result.await.map_err(failed)?.map_err(ToolError)?;
        let content = content(parts).map_err(|problem| failed(plugin.blame(problem)))?;
        Ok(Output {
            content,
            ..Output::default()
        })
    }
}

fn content(parts: Vec<wit::tools::Part>) -> Result<Vec<Part>, String> {
    let (texts, images): (Vec<_>, Vec<_>) = parts
        .into_iter()
        .partition(|part| part.media_type == "text/plain");
    if images.len() > MAX_IMAGES {
        return Err(format!("it returned more than {MAX_IMAGES} images"));
    }
    let texts: Vec<_> = texts
        .iter()
        .map(|part| String::from_utf8_lossy(&part.data))
        .collect();
    let mut content = Vec::from_iter(
        (!texts.is_empty() || images.is_empty()).then(|| Part::text(texts.join("\n"))),
    );
    for wit::tools::Part { media_type, data } in images {
        let image = agent_protocol::image::part(&data);
        content.push(image.map_err(|problem| {
            format!("it returned a part of the type {media_type:.100}, but {problem}")
        })?);
    }
    Ok(content)
}
