//! What a plugin adds.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    Result,
    command::Command,
    compaction,
    hook::{Event, Reply, ToolEvent},
    message::Message,
    provider::Provider,
    theme::Theme,
    tool::{self, Output},
    widget::Widget,
    wit::types::Entry,
};

/// Takes JSON. Behind a box, a plugin holds the code for only the kinds that it uses.
pub(crate) type Handler<T> = Box<dyn Fn(&str) -> Result<T>>;

/// The things that a plugin adds.
///
/// The host asks for their names once for each build, with no settings and no capability, so the
/// function that makes a `Plugin` must not depend on either.
#[must_use]
#[derive(Default)]
pub struct Plugin {
    pub(crate) tools: Listed<Handler<Output>>,
    pub(crate) commands: Listed<Command>,
    pub(crate) hooks: Listed<Handler<String>>,
    pub(crate) themes: Listed<()>,
    pub(crate) widgets: Listed<Widget>,
    pub(crate) strategies: Listed<Handler<String>>,
    pub(crate) providers: Listed<Handler<()>>,
}

impl Plugin {
    /// A plugin that adds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tool. Its schema comes from its input, a struct, doc comments included.
    ///
    /// It returns text or an [`Output`]. The model reads an error, so say in it what to do next.
    pub fn tool<I: DeserializeOwned + JsonSchema, O: Into<Output>>(
        mut self,
        name: &str,
        description: &str,
        run: impl Fn(I) -> Result<O> + 'static,
    ) -> Self {
        let details = json!({ "parameters": tool::schema::<I>() });
        let handler = move |input: &str| Ok(run(serde_json::from_str(input)?)?.into());
        self.tools
            .add(name, description, &details, Box::new(handler));
        self
    }

    /// Adds a command, which the user runs as `/name`.
    pub fn command(mut self, name: &str, description: &str, command: Command) -> Self {
        self.commands
            .add(name, description, &command.details(), command);
        self
    }

    /// Adds a hook for the event that `handle` takes. A plugin has at most one for each event, and
    /// lists that event under `hooks` in its manifest.
    pub fn hook<E: Event>(self, handle: impl Fn(E) -> Result<Reply<E>> + 'static) -> Self {
        self.add_hook(&json!({}), handle)
    }

    /// Adds a hook that watches only these tools. A name may have `*`.
    pub fn hook_for<E: ToolEvent>(
        self,
        tools: &[&str],
        handle: impl Fn(E) -> Result<Reply<E>> + 'static,
    ) -> Self {
        self.add_hook(&json!({ "tools": tools }), handle)
    }

    /// Adds a theme.
    pub fn theme(mut self, name: &str, description: &str, theme: Theme) -> Self {
        self.themes.add(name, description, &theme.details(), ());
        self
    }

    /// Adds a widget.
    pub fn widget(mut self, name: &str, description: &str, widget: Widget) -> Self {
        self.widgets
            .add(name, description, &widget.details(), widget);
        self
    }

    /// Adds a compaction strategy, which returns the messages to go on with. They must start with
    /// a user's message, and keep each call with its result.
    pub fn compaction(
        mut self,
        name: &str,
        description: &str,
        compact: impl Fn(compaction::Request) -> Result<Vec<Message>> + 'static,
    ) -> Self {
        let handler = move |request: &str| {
            let messages = compact(serde_json::from_str(request)?)?;
            Ok(serde_json::to_string(&messages)?)
        };
        self.strategies
            .add(name, description, &json!({}), Box::new(handler));
        self
    }

    /// Adds a provider, whose models the user selects as `name:MODEL`. The manifest lists the name
    /// under `providers`.
    pub fn provider(mut self, name: &str, description: &str, provider: Provider) -> Self {
        let details = provider.details();
        self.providers
            .add(name, description, &details, provider.complete);
        self
    }

    fn add_hook<E: Event>(
        mut self,
        details: &Value,
        handle: impl Fn(E) -> Result<Reply<E>> + 'static,
    ) -> Self {
        let handler = move |event: &str| Ok(handle(serde_json::from_str(event)?)?.into_json());
        self.hooks.add(E::NAME, "", details, Box::new(handler));
        self
    }
}

/// The things of one kind, each with what the host is told of it.
pub(crate) struct Listed<T>(Vec<(Entry, T)>);

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Listed<T> {
    fn add(&mut self, name: &str, description: &str, details: &Value, item: T) {
        let entry = Entry {
            name: name.to_owned(),
            description: description.to_owned(),
            details: details.to_string(),
        };
        self.0.push((entry, item));
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.0.iter().map(|(entry, _)| entry.clone()).collect()
    }

    /// Runs `work` on the one with this name. The host takes errors as text.
    pub(crate) fn with<R>(
        &self,
        name: &str,
        work: impl FnOnce(&T) -> Result<R>,
    ) -> Result<R, String> {
        match self.0.iter().find(|(entry, _)| entry.name == name) {
            Some((_, item)) => work(item).map_err(|error| error.to_string()),
            None => Err(format!("this plugin has no `{name}`")),
        }
    }
}
