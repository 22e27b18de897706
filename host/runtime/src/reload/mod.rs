//! Makes a session's setup from the settings and the plugins, and makes it again when they change.

mod inputs;
mod notices;
mod source;
mod watch;

use std::sync::Arc;

use agent_core::{Provider, Session, Setup, Subagents, lock};
use agent_protocol::{Level, Scene};
use agent_wasm::Plugin;
use serde_json::json;
use tokio::sync::Mutex;

pub(crate) use self::inputs::Inputs;
use self::notices::{Problems, news};
use crate::{
    Error, command_hooks, mcp,
    plugins::{self, Installed, Plugins},
    settings::{Effective, Settings},
    wiring::Wiring,
};

pub(crate) struct Loader {
    pub(crate) plugins: Arc<Plugins>,
    pub(crate) wiring: Wiring,
    /// Held for the whole of a reload, so that two cannot cross.
    state: Mutex<Loaded>,
    /// Those of the current setup.
    settings: std::sync::Mutex<Arc<Settings>>,
}

/// What the current setup was made from. It changes only once a reload has got to its end.
#[derive(Default)]
struct Loaded {
    inputs: Inputs,
    running: Vec<Arc<Plugin>>,
    provider: Option<Result<Arc<dyn Provider>, String>>,
    tools_blocked: Option<String>,
    scene: Scene,
    subagents: Arc<Subagents>,
    hooks: Vec<agent_bridges::hooks::Source>,
    differs_from_lock: bool,
    has_language_servers: bool,
    /// The user has been given these, and is not given them again while they last.
    warnings: Vec<String>,
    /// Whether the next refresh would only repeat the first load.
    is_fresh: bool,
}

/// What a load found.
pub(crate) struct Load {
    pub(crate) setup: Setup,
    pub(crate) warnings: Vec<String>,
    /// Why a folder that the command line named cannot be used.
    pub(crate) bad_folder: Option<String>,
    /// A sentence for each plugin that came or went.
    news: Vec<String>,
    differs: bool,
}

impl Loader {
    pub(crate) async fn start(
        plugins: Arc<Plugins>,
        wiring: Wiring,
    ) -> Result<(Arc<Self>, Load), Error> {
        let loader = Arc::new(Self {
            plugins,
            wiring,
            state: Mutex::default(),
            settings: Default::default(),
        });
        let mut state = loader.state.lock().await;
        let mut load = loader.load(&mut state).await?;
        // With no screen to draw, the wait comes first, so that the run can name a server's prompt.
        if !loader.plugins.options.attended {
            loader.wiring.mcp.wait().await;
            if loader.wiring.mcp.have_news() {
                load = loader.load(&mut state).await?;
            }
        }
        state.warnings = load.warnings.clone();
        let options = &loader.plugins.options;
        state.is_fresh = !options.attended && !options.serves_plugins;
        drop(state);
        Ok((loader, load))
    }

    pub(crate) async fn running(&self) -> Vec<Arc<Plugin>> {
        self.state.lock().await.running.clone()
    }

    pub(crate) async fn differs_from_lock(&self) -> bool {
        self.state.lock().await.differs_from_lock
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        lock(&self.settings).clone()
    }

    /// Reloads, and gives one plugin fresh instances even if it is as it was.
    pub(crate) async fn restart(
        self: &Arc<Self>,
        name: &str,
        session: &Session,
    ) -> Result<(), Error> {
        let mut state = self.state.lock().await;
        state.running.retain(|plugin| plugin.name() != name);
        self.reload(&mut state, session).await
    }

    /// Reloads whether or not anything seems to have changed, and repeats the warnings.
    pub(crate) async fn reload_now(self: &Arc<Self>, session: &Session) -> Result<(), Error> {
        let mut state = self.state.lock().await;
        state.warnings.clear();
        self.reload(&mut state, session).await
    }

    /// For a change that no file shows.
    pub(crate) async fn take_in_changes(self: &Arc<Self>, session: &Session) -> Result<(), Error> {
        self.reload(&mut *self.state.lock().await, session).await
    }

    async fn reload(self: &Arc<Self>, state: &mut Loaded, session: &Session) -> Result<(), Error> {
        let Load {
            setup,
            warnings,
            news,
            differs,
            ..
        } = self.load(state).await?;
        if differs {
            session.replace_setup(setup);
        }
        for sentence in news {
            session.notify(Level::Info, sentence);
        }
        for warning in warnings
            .iter()
            .filter(|warning| !state.warnings.contains(warning))
        {
            session.notify(Level::Warning, warning);
        }
        state.warnings = warnings;
        Ok(())
    }

    async fn load(self: &Arc<Self>, state: &mut Loaded) -> Result<Load, Error> {
        let Plugins { place, options, .. } = &*self.plugins;
        let mut inputs = Inputs::of_place(place);
        if options.in_terminal {
            inputs.add_file(&place.workspace.head());
        }
        let old = self.settings();
        let (settings, mut warnings) = match Effective::load(place, options) {
            Ok(effective) => (effective.settings, effective.warnings),
            // Trust can still be withdrawn, and plugins changed, while a settings file is broken.
            Err(error) if state.provider.is_some() => {
                let warning = format!("The last good settings stay in force: {error}.");
                (Settings::clone(&old), vec![warning])
            }
            Err(error) => return Err(error),
        };
        let installed = self
            .plugins
            .find(&settings, &mut inputs, &mut warnings)
            .await;
        let problems = Problems::of(&installed, &settings, options.in_terminal);
        warnings.extend(problems.warnings);
        let drift = self.plugins.lock_warning(&installed, &mut inputs);
        let differs_from_lock = matches!(drift, Some(Ok(_)));
        warnings.extend(
            drift.map(|it| it.unwrap_or_else(|error| format!("Skipped the lock: {error}."))),
        );
        let servers = mcp::configured(&self.plugins, &settings, &installed, &mut warnings);
        let servers_changed = (self.wiring.mcp).update(&self.plugins, servers, &mut warnings);
        let waiting = installed.iter().filter(|plugin| plugin.awaits_approval());
        let untrusted = waiting.map(|plugin| plugin.name.clone()).collect();
        let start = |plugin| self.start_plugin(plugin, &settings, &state.running);
        let running: Vec<_> = installed.into_iter().filter_map(start).collect();

        let plugged = &self.wiring.plugged;
        let providers_changed = plugged.update(&running, &settings, &mut warnings);
        // The same provider keeps its open connections.
        let model = |settings: &Settings| json!([&settings.model, &settings.providers]);
        let provider = state
            .provider
            .clone()
            .filter(|_| !providers_changed && model(&old) == model(&settings));
        let provider = provider.unwrap_or_else(|| self.wiring.provider(&settings, None));
        let library = self.wiring.library();
        let mut setup = self.wiring.setup(
            self,
            &settings,
            provider,
            &running,
            &mut inputs,
            &mut warnings,
        )?;
        setup.tools_blocked = problems.tools_blocked;
        setup.scene.untrusted = untrusted;
        let hooks = command_hooks::find(
            &self.plugins,
            &settings,
            &running,
            &mut inputs,
            &mut warnings,
        );
        let hook = command_hooks::hook(&hooks, self, &settings, &mut warnings);
        setup.hooks.splice(..0, hook);
        self.wiring.mcp.add_prompts(&mut setup);

        let news = news(&state.running, &running);
        let has_language_servers = self.plugins.language_servers.is_trusted();
        let differs = !news.is_empty()
            || has_language_servers != state.has_language_servers
            || providers_changed
            || servers_changed
            || setup.tools_blocked != state.tools_blocked
            || hooks != state.hooks
            || setup.scene != state.scene
            || setup.subagents != state.subagents
            || self.wiring.library() != library
            || json!(*old) != json!(settings);
        *lock(&self.settings) = Arc::new(settings);
        state.inputs = inputs;
        state.differs_from_lock = differs_from_lock;
        state.has_language_servers = has_language_servers;
        state.running = running;
        state.hooks = hooks;
        state.scene = setup.scene.clone();
        state.subagents = setup.subagents.clone();
        state.provider = Some(setup.provider.clone());
        state.tools_blocked = setup.tools_blocked.clone();
        Ok(Load {
            setup,
            warnings,
            bad_folder: problems.bad_folder,
            news,
            differs,
        })
    }

    /// One that is as it was keeps its code and its instances.
    fn start_plugin(
        &self,
        plugin: Installed,
        settings: &Settings,
        before: &[Arc<Plugin>],
    ) -> Option<Arc<Plugin>> {
        let (granted, contributions) = plugin.running?;
        let (folder, digest) = (plugin.folder.as_deref(), granted.snapshot().digest());
        let identity = self
            .plugins
            .identity(plugin.origin, folder, &plugin.name, digest);
        let secrets = plugins::secrets(&granted, &identity, settings, &self.plugins.place.home);
        let same = before
            .iter()
            .find(|old| old.is_same(&granted, &identity, &secrets))
            .cloned();
        Some(same.unwrap_or_else(|| {
            Plugin::new(
                granted,
                contributions,
                identity,
                secrets,
                self.wiring.surroundings.clone(),
            )
        }))
    }
}
