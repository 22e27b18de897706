//! Everything about an agent that settings and plugins decide.

use std::sync::Arc;

use agent_protocol::{Effort, Part, Scene};
use async_trait::async_trait;

use crate::{
    Command, Compaction, Hook, Mention, Offered, Provider, Redact, Session, Snapshots, Spill,
    Subagents, Widget,
    permissions::{Policy, Target},
};

/// The engine takes the current setup before each model request, and the calls in the reply run
/// with that same one. So a reload replaces everything at once, and work in flight ends on old
/// code.
#[derive(Clone)]
pub struct Setup {
    pub source: Arc<dyn Source>,
    /// The model, or how to configure one.
    pub provider: Result<Arc<dyn Provider>, String>,
    /// `None` leaves it to the model.
    pub effort: Option<Effort>,
    pub tools: Vec<Arc<Offered>>,
    /// Why no tool may run, as a clause.
    pub tools_blocked: Option<String>,
    /// In the order that they run.
    pub hooks: Vec<Arc<dyn Hook>>,
    pub commands: Vec<Arc<dyn Command>>,
    pub widgets: Vec<Arc<dyn Widget>>,
    pub compaction: Compaction,
    pub policy: Arc<Policy>,
    pub instructions: Arc<dyn Instructions>,
    pub spill: Arc<dyn Spill>,
    /// `None` where files are not to be saved for a rewind.
    pub snapshots: Option<Arc<dyn Snapshots>>,
    pub redactor: Arc<dyn Redact>,
    /// The most model requests in one turn, before a last one that sums up.
    pub max_requests: Option<u32>,
    pub subagents: Arc<Subagents>,
    pub scene: Scene,
}

impl Setup {
    pub fn tool(&self, name: &str) -> Option<&Offered> {
        let mut tools = self.tools.iter().map(Arc::as_ref);
        tools.find(|offered| offered.tool().spec().name == name)
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        self.tools
            .iter()
            .map(|offered| offered.tool().spec().name.clone())
            .collect()
    }

    /// `commit` also finds `git:commit`, if it can mean nothing else.
    pub fn command(&self, name: &str) -> Option<Arc<dyn Command>> {
        let mut commands = self.commands.iter();
        if let Some(exact) = commands.find(|it| it.spec().name.eq_ignore_ascii_case(name)) {
            return Some(exact.clone());
        }
        let mut alike = self.commands.iter().filter(|command| {
            let parts = command.spec().name.rsplit_once(':');
            parts.is_some_and(|(_, last)| last.eq_ignore_ascii_case(name))
        });
        alike.next().filter(|_| alike.next().is_none()).cloned()
    }

    /// `provider:model`.
    pub fn model(&self) -> Option<String> {
        self.provider
            .as_ref()
            .ok()
            .map(|provider| provider.origin().to_string())
    }

    /// In tokens; zero without a model.
    pub fn window(&self) -> u64 {
        self.provider
            .as_ref()
            .map_or(0, |provider| provider.context_window())
    }
}

/// Where setups come from.
#[async_trait]
pub trait Source: Send + Sync {
    /// Gives the session a new setup if anything has changed. It runs before each model request, so
    /// it must be quick when nothing has.
    async fn refresh(self: Arc<Self>, session: &Session);

    /// Refreshes for a model request, which may wait a little for tools that are on their way.
    async fn prepare(self: Arc<Self>, session: &Session) {
        self.refresh(session).await;
    }

    /// Closes the OS sandbox if nothing runs in it, which takes its marks off the workspace.
    async fn rest(&self) {}

    /// Another model, by `provider:model`.
    fn provider(&self, model: &str) -> Result<Arc<dyn Provider>, String>;

    /// Saves allow rules that the user has approved, and puts them in force.
    async fn allow(self: Arc<Self>, rules: &[String], session: &Session);

    /// An error is a sentence for the user.
    fn mention(&self, path: &str, session: &Session) -> Result<Mention, String>;

    /// The paths that a user may mean by `query`, the best first.
    async fn find_files(&self, query: String, session: Arc<Session>) -> Vec<String>;
}

/// What the model is told besides the conversation.
pub trait Instructions: Send + Sync {
    /// Read afresh at the start of each turn.
    fn system_prompt(&self, session: &Session) -> String;

    /// The instructions that govern `target` and are not in the system prompt.
    fn governing(&self, target: &Target, session: &Session) -> Vec<Part>;
}
