//! What was chosen during the session, which outlasts any reload.

use std::sync::Arc;

use agent_protocol::{Effort, Event, Mode, Status};
use tokio::sync::watch;

use super::{Session, lock};
use crate::{Provider, Setup};

pub(super) struct Choices {
    configured: Setup,
    mode: Option<Mode>,
    provider: Option<Result<Arc<dyn Provider>, String>>,
    effort: Option<Option<Effort>>,
    tools: Option<Vec<String>>,
}

impl Choices {
    pub(super) fn new(configured: Setup) -> Self {
        Self {
            configured,
            mode: None,
            provider: None,
            effort: None,
            tools: None,
        }
    }

    fn applied(&self) -> Setup {
        let mut setup = self.configured.clone();
        setup.provider = self.provider.clone().unwrap_or(setup.provider);
        setup.effort = self.effort.unwrap_or(setup.effort);
        if let Some(names) = &self.tools {
            setup
                .tools
                .retain(|offered| names.contains(&offered.tool().spec().name));
        }
        setup
    }
}

impl Session {
    pub fn setup(&self) -> Arc<Setup> {
        match &self.child {
            Some(child) => child.setup(),
            None => self.setup.borrow().clone(),
        }
    }

    /// The setup, after taking in any change to the settings and the plugins.
    pub(crate) async fn fresh_setup(&self) -> Arc<Setup> {
        self.setup().source.clone().prepare(self.root()).await;
        if let Ok(provider) = &self.setup().provider
            && provider.prepare().await
        {
            // What was made for the last setup, such as the system prompt, is made again.
            self.choose(|_| {});
        }
        self.setup()
    }

    pub(crate) fn setups(&self) -> watch::Receiver<Arc<Setup>> {
        self.setup.subscribe()
    }

    pub fn replace_setup(&self, setup: Setup) {
        self.choose(|choices| choices.configured = setup);
    }

    pub fn mode(&self) -> Mode {
        if let Some(child) = &self.child {
            return child.mode();
        }
        let choices = lock(&self.choices);
        choices.mode.unwrap_or(choices.configured.policy.mode)
    }

    pub fn set_mode(&self, mode: Mode) {
        lock(&self.choices).mode = Some(mode);
        self.emit_status();
    }

    pub fn set_model(&self, model: &str) -> Result<(), String> {
        self.set_provider(self.setup().source.provider(model)?);
        Ok(())
    }

    pub fn set_provider(&self, provider: Arc<dyn Provider>) {
        self.choose(|choices| choices.provider = Some(Ok(provider)));
    }

    /// Leaves the session with no model. `problem` says how to get one.
    pub fn lose_provider(&self, problem: String) {
        self.choose(|choices| choices.provider = Some(Err(problem)));
    }

    pub fn set_effort(&self, effort: Option<Effort>) {
        self.choose(|choices| choices.effort = Some(effort));
    }

    /// Takes over the mode, model and effort that were chosen in the session before this one.
    pub fn inherit_choices(&self, previous: &Self) {
        let previous = lock(&previous.choices);
        if previous.mode.is_some() || previous.provider.is_some() || previous.effort.is_some() {
            self.choose(|choices| {
                (choices.mode, choices.provider) = (previous.mode, previous.provider.clone());
                choices.effort = previous.effort;
            });
        }
    }

    /// The names of the tools, including those that a choice has left out.
    pub fn available_tools(&self) -> Vec<String> {
        lock(&self.root().choices).configured.tool_names()
    }

    /// Narrows the tools to `names`, or stops doing so.
    pub fn set_tools(&self, names: Option<Vec<String>>) -> Result<(), String> {
        let known = self.available_tools();
        if let Some(unknown) = names.iter().flatten().find(|name| !known.contains(name)) {
            return Err(format!(
                "there is no tool `{unknown}`; choose from {}",
                known.join(", ")
            ));
        }
        self.choose(|choices| choices.tools = names);
        Ok(())
    }

    /// A subagent's setup follows from the user's session, so that is where choices go.
    fn choose(&self, change: impl FnOnce(&mut Choices)) {
        if self.child.is_some() {
            return self.root().choose(change);
        }
        let mut choices = lock(&self.choices);
        change(&mut choices);
        self.setup.send_replace(Arc::new(choices.applied()));
        drop(choices);
        self.emit_status();
    }

    pub(super) fn emit_status(&self) {
        let setup = self.setup();
        let mut status = Status::default();
        status.model = setup.model();
        status.effort = setup.effort;
        status.mode = self.mode();
        status.tools = setup.tool_names();
        status.commands = Vec::from_iter(setup.commands.iter().map(|it| it.spec().clone()));
        status.scene = setup.scene.clone();
        self.emit(Event::Status(status));
        self.emit_window();
    }
}
