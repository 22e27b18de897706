//! Runs one plugin's tools, commands and hooks directly, with no model and no stored session.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::{Hook, HookEvent};
use agent_packages::{Manifest, Package};
use agent_protocol::{Event, Part};
use agent_wasm::{Log, Plugin, Sandbox};
use serde_json::{Map, Value, json};

use crate::{Driver, Error, Options, Place, ProjectFiles, SessionChoice, plugins::Plugins};

/// A plugin's folder, granted the capabilities in its manifest.
pub struct Candidate {
    place: Place,
    folder: PathBuf,
    manifest: Manifest,
    /// The user's, so that every trial finds what an earlier one compiled.
    sandbox: Arc<Sandbox>,
}

/// What to ask of a plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Invocation {
    /// Goes through the gate, as a model's call would under `-y`.
    Tool {
        name: String,
        input: Value,
    },
    Command {
        name: String,
        arguments: String,
    },
    Hook {
        event: String,
        payload: Value,
    },
}

/// How an invocation went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The output, which for a hook is its reply as JSON; or the error.
    pub result: Result<String, String>,
    pub events: Vec<Event>,
}

impl Candidate {
    pub fn new(place: Place, folder: &Path) -> Result<Self, Error> {
        let folder = place.resolve(folder)?;
        let package = Package::read(&folder).map_err(Error::failed)?;
        Ok(Self {
            sandbox: Sandbox::new(&place.home),
            manifest: package.manifest().clone(),
            place,
            folder,
        })
    }

    /// Runs it in the user's workspace, with their settings and its stored data.
    pub async fn run(&self, options: Options, invocation: Invocation) -> Result<Trial, Error> {
        self.run_at(self.place.clone(), options, invocation).await
    }

    /// Runs it in `scratch`, with these settings of its own and nothing of the user's.
    pub async fn run_apart(
        &self,
        scratch: &Place,
        settings: &Map<String, Value>,
        invocation: Invocation,
    ) -> Result<Trial, Error> {
        let known = &self.manifest.settings;
        if let Some(key) = settings.keys().find(|key| !known.contains_key(*key)) {
            return Err(self.lacks("setting", key, known.keys()));
        }
        let key = format!("plugins.settings.{}", self.manifest.name);
        let options = Options {
            settings: vec![(key, settings.clone().into())],
            project_files: ProjectFiles::None,
            ..Options::default()
        };
        self.run_at(scratch.clone(), options, invocation).await
    }

    /// What it has logged in `place`.
    pub fn log(&self, place: &Place) -> Result<String, Error> {
        let log = Log::of(&place.home, &self.manifest.name).read();
        log.map_err(Error::io("read", &place.home.logs()))
    }

    async fn run_at(
        &self,
        place: Place,
        mut options: Options,
        invocation: Invocation,
    ) -> Result<Trial, Error> {
        let name = &*self.manifest.name;
        if let Invocation::Tool { name: tool, .. } = &invocation {
            let overrides = ("plugins.overrides".to_owned(), json!({ tool: name }));
            options.settings.push(overrides);
        }
        options.plugin_folders.push(self.folder.clone());
        options.approve_all = true;
        let mut plugins = Plugins::new(place, options);
        plugins.sandbox = self.sandbox.clone();
        plugins.mcp = None;
        let mut agent = match Driver::open(Arc::new(plugins), &SessionChoice::Unsaved).await {
            Ok(agent) => agent,
            Err(error) => return Err(self.diagnose(error).await),
        };

        let running = agent.running().await;
        let plugin = running.iter().find(|plugin| plugin.name() == name);
        let plugin = plugin.ok_or_else(|| {
            Error::Failed(format!(
                "the plugin `{name}` was renamed meanwhile. Try again"
            ))
        })?;
        let result = match invocation {
            Invocation::Tool { name, input } => self.tool(&agent, plugin, &name, input).await,
            Invocation::Command { name, arguments } => {
                self.command(&agent, plugin, &name, &arguments).await
            }
            Invocation::Hook { event, payload } => self.hook(&agent, plugin, &event, payload).await,
        }?;
        let events = agent.take_events();
        Ok(Trial { result, events })
    }

    async fn tool(
        &self,
        agent: &Driver,
        plugin: &Plugin,
        name: &str,
        input: Value,
    ) -> Result<Result<String, String>, Error> {
        let own = plugin.contributions().tools.iter().map(|tool| &tool.name);
        if !own.clone().any(|own| own == name) {
            return Err(self.lacks("tool", name, own));
        }
        let result = agent_core::call_tool(agent.session(), name, input).await;
        let parts = result.content.into_iter().map(|part| match part {
            Part::Text { text } | Part::Context { text, .. } => text,
            Part::Image { media_type, .. } => format!("[{media_type}]"),
            _ => String::new(),
        });
        let text = Vec::from_iter(parts).join("\n");
        Ok(if result.is_error { Err(text) } else { Ok(text) })
    }

    async fn command(
        &self,
        agent: &Driver,
        plugin: &Arc<Plugin>,
        name: &str,
        arguments: &str,
    ) -> Result<Result<String, String>, Error> {
        let own = &plugin.contributions().commands;
        let spec = own.iter().find(|spec| spec.name == name);
        let spec =
            spec.ok_or_else(|| self.lacks("command", name, own.iter().map(|it| &it.name)))?;
        let command = plugin.command(spec.clone());
        Ok(command.run(arguments, agent.session()).await)
    }

    async fn hook(
        &self,
        agent: &Driver,
        plugin: &Plugin,
        name: &str,
        payload: Value,
    ) -> Result<Result<String, String>, Error> {
        let own = plugin.contributions().hooks.iter().map(|hook| hook.event);
        let own = own.filter(|&event| plugin.watches(event, None));
        let event = own.clone().find(|event| event.to_string() == name);
        let event = event.ok_or_else(|| self.lacks("hook", name, own))?;
        check_payload(event, &payload)?;
        if !plugin.watches(event, payload["tool"].as_str()) {
            return Ok(Ok(json!({}).to_string()));
        }
        let reply = plugin.handle(event, &payload, agent.session()).await;
        Ok(reply.and_then(|reply| {
            let rewrites = reply
                .input
                .as_ref()
                .is_some_and(|it| *it != payload["input"]);
            if event == HookEvent::ToolCall && rewrites && !plugin.may_rewrite_calls() {
                let advice = r#"a rewrite takes "tool_call:rewrite" among the manifest's hooks"#;
                return Err(advice.to_owned());
            }
            Ok(reply.to_json().to_string())
        }))
    }

    fn lacks(&self, kind: &str, name: &str, own: impl Iterator<Item: ToString>) -> Error {
        let (plugin, own) = (&self.manifest.name, own.map(|it| it.to_string()));
        let own = Vec::from_iter(own).join(", ");
        let own = if own.is_empty() { "none" } else { &own };
        Error::Failed(format!(
            "the plugin `{plugin}` has no {kind} `{name}`. It has: {own}"
        ))
    }

    /// Says what is wrong with the plugin itself, if that is why it could not start.
    async fn diagnose(&self, error: Error) -> Error {
        let plugins = Plugins::new(self.place.clone(), Options::default());
        let (name, failures) = (
            &self.manifest.name,
            plugins.check(&self.folder).await.failures,
        );
        if failures.is_empty() {
            return Error::failed(error);
        }
        Error::Failed(format!(
            "the plugin `{name}` is broken: {}",
            failures.join("; ")
        ))
    }
}

/// A hook that is given a payload which the host would never send proves nothing.
fn check_payload(event: HookEvent, payload: &Value) -> Result<(), Error> {
    let keys = event.payload_keys();
    let mut given = payload.as_object().into_iter().flat_map(Map::keys);
    let stray = given.find(|key| !keys.contains(&key.as_str()));
    let stray = stray.map(|key| format!("has no key `{key}`"));
    let missing = keys.iter().find(|key| payload.get(key).is_none());
    match stray.or(missing.map(|key| format!("needs the key `{key}`"))) {
        Some(problem) => Err(Error::Failed(format!(
            "the input of `{event}` {problem}. Its keys are {}",
            keys.join(", ")
        ))),
        None => Ok(()),
    }
}
