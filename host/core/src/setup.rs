//! Everything about an agent that settings decide.

use std::sync::Arc;

use agent_protocol::Part;

use crate::{
    Offered, Provider, Session, Spill,
    permissions::{Policy, Target},
};

/// The engine takes the current setup before each model request, so one can replace another.
pub struct Setup {
    /// The model, or how to configure one.
    pub provider: Result<Arc<dyn Provider>, String>,
    pub tools: Vec<Offered>,
    pub policy: Arc<Policy>,
    pub instructions: Arc<dyn Instructions>,
    pub spill: Arc<dyn Spill>,
    /// The most model requests in one turn, before a last one that sums up.
    pub max_requests: Option<u32>,
    /// The current directory, as shown to people.
    pub folder: String,
}

impl Setup {
    pub(crate) fn tool(&self, name: &str) -> Option<&Offered> {
        self.tools
            .iter()
            .find(|offered| offered.tool().spec().name == name)
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        self.tools
            .iter()
            .map(|offered| offered.tool().spec().name.clone())
            .collect()
    }
}

/// What the model is told besides the conversation.
pub trait Instructions: Send + Sync {
    /// Read afresh at the start of each turn.
    fn system_prompt(&self, session: &Session) -> String;

    /// The instructions that govern `target` and are not in the system prompt.
    fn governing(&self, target: &Target, session: &Session) -> Vec<Part>;
}
