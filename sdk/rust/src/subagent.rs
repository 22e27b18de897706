//! Nested agents. It takes `"agent"`, with the names of the tools that they may call.

use serde::{Deserialize, Serialize};

use crate::{Error, host};

/// Work for a subagent, which sees nothing of the conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Task {
    /// What to do, and what to report.
    #[serde(skip)]
    pub text: String,
    /// What to add to the system prompt.
    pub system: String,
    /// Fewer tools than the manifest names.
    pub tools: Option<Vec<String>>,
    /// `cheap`, `medium` or `high`, which the user's settings map to a model.
    pub role: Option<String>,
}

impl Task {
    /// A task for the session's model, with all the tools that the manifest names.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Adds to the system prompt.
    #[must_use]
    pub fn system(mut self, system: impl Into<String>) -> Self {
        self.system = system.into();
        self
    }

    /// Narrows the tools.
    #[must_use]
    pub fn tools(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tools = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Chooses the model by its role.
    #[must_use]
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
    }

    /// The subagent's answer. Each of its tool calls passes the user's hooks, rules and approvals.
    ///
    /// The call's clock stops meanwhile. One call can run up to 16.
    pub fn run(&self) -> Result<String, Error> {
        let options = serde_json::json!(self).to_string();
        Ok(host::subagent::run(&self.text, &options)?)
    }
}
