//! Which tools a session has.

use std::sync::Arc;

use agent_bridges::lsp;
use agent_core::{Offered, Subagents, Tool, permissions::names_tool};
use agent_tools::Toolkit;

use super::Wiring;
use crate::{
    reload::Loader,
    skills::{self, Library},
    tools::{load_plugin, market},
};

impl Wiring {
    /// The built-in ones and the caller's, in the order that the model is told of them.
    pub(super) fn own_tools(
        &self,
        loader: &Arc<Loader>,
        toolkit: Toolkit,
        library: &Arc<Library>,
        subagents: &Subagents,
        lsp: Option<Arc<dyn Tool>>,
    ) -> Vec<Arc<dyn Tool>> {
        let can_ask = self.options.attended && !self.options.native.has_approver();
        let mut tools = agent_tools::builtin(toolkit, can_ask);
        tools.extend(library.tool());
        if subagents.max_depth > 0 {
            tools.push(agent_core::subagent_tool(&subagents.profiles));
        }
        tools.push(load_plugin::tool(loader));
        tools.extend(market::tools(loader));
        tools.extend(lsp);
        tools.push(agent_core::tool_search());
        self.options.native.add_tools(&mut tools);
        tools
    }

    /// Those that this run has not left out.
    pub(super) fn offered(&self, mut tools: Vec<Arc<dyn Tool>>) -> Vec<Arc<Offered>> {
        tools.retain(|tool| self.options.offers_tool(&tool.spec().name));
        if let Some(wanted) = &self.options.tools {
            tools.retain(|tool| {
                let name = tool.spec().name.to_lowercase();
                wanted
                    .iter()
                    .any(|it| names_tool(&it.to_lowercase(), &name))
            });
        }
        tools.into_iter().map(Offered::new).map(Arc::new).collect()
    }
}

/// A rule may also name the tools that are there only while something calls for them.
pub(super) fn names_for_rules(tools: &[Arc<dyn Tool>]) -> Vec<String> {
    let mut names = Vec::from_iter(tools.iter().map(|tool| tool.spec().name.clone()));
    for occasional in [lsp::NAME, skills::TOOL] {
        if !names.iter().any(|name| name == occasional) {
            names.push(occasional.to_owned());
        }
    }
    names
}

pub(crate) fn built_in_tools() -> Vec<&'static str> {
    [
        &agent_tools::NAMES[..],
        &[
            agent_core::SUBAGENT,
            skills::TOOL,
            load_plugin::NAME,
            lsp::NAME,
            agent_core::TOOL_SEARCH,
        ],
        &market::NAMES,
    ]
    .concat()
}
