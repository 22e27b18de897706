//! A nested agent, as front ends see it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subagent {
    /// Unique while the session is open.
    pub id: u32,
    /// 1 for one that the session started, 2 for one that such a subagent started, and so on.
    pub depth: u32,
    /// The call in the session's own conversation that it serves. A plugin's command has none.
    pub call_id: Option<String>,
    /// Its agent's name, or that of the plugin that runs it.
    pub name: String,
    pub task: String,
    /// `provider:model`.
    pub model: String,
}

impl Subagent {
    #[doc(hidden)]
    pub fn new(
        id: u32,
        depth: u32,
        call_id: Option<String>,
        name: String,
        task: String,
        model: String,
    ) -> Self {
        Self {
            id,
            depth,
            call_id,
            name,
            task,
            model,
        }
    }
}
