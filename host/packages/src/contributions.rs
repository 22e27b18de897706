//! What a plugin adds, as its `list` functions gave it.

use agent_core::ToolSpec;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contributions {
    pub tools: Vec<ToolSpec>,
}
