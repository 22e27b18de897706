//! One pass over the settings and the plugins, which ends in a setup.

use std::sync::Arc;

use agent_core::{Provider, Setup, Subagents, lock};
use agent_protocol::Scene;
use agent_wasm::Plugin;
use serde_json::json;

use super::{
    Inputs, Loader,
    notices::{Problems, news},
};
use crate::{
    Error, mcp,
    plugins::{self, Installed},
    settings::{Effective, Settings},
    skills::Library,
    wiring::command_hooks,
};

/// What the current setup was made from. It changes only once a reload has got to its end.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) inputs: Inputs,
    pub(super) running: Vec<Arc<Plugin>>,
    provider: Option<Result<Arc<dyn Provider>, String>>,
    outline: Outline,
    pub(super) differs_from_lock: bool,
    /// The user has been given these, and is not given them again while they last.
    pub(super) warnings: Vec<String>,
    /// Whether the next refresh would only repeat the first load.
    pub(super) is_fresh: bool,
}

/// The parts of a setup that can change while the settings and the running plugins stay the same.
#[derive(Default, PartialEq)]
struct Outline {
    tools_blocked: Option<String>,
    scene: Scene,
    subagents: Arc<Subagents>,
    library: Arc<Library>,
    hooks: Vec<agent_bridges::hooks::Source>,
    has_language_servers: bool,
}

/// What a load found.
pub(crate) struct Load {
    pub(crate) setup: Setup,
    pub(crate) warnings: Vec<String>,
    /// Why a folder that the command line named cannot be used.
    pub(crate) bad_folder: Option<String>,
    /// A sentence for each plugin that came or went.
    pub(super) news: Vec<String>,
    pub(super) differs: bool,
}

impl Loader {
    pub(super) async fn load(self: &Arc<Self>, state: &mut Loaded) -> Result<Load, Error> {
        let (place, options) = (&self.plugins.place, &self.plugins.options);
        let mut inputs = Inputs::of_place(place);
        if options.in_terminal {
            inputs.add_file(&place.workspace.head());
        }
        let old = self.settings();
        let (settings, mut warnings) = self.read_settings(state)?;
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
        let outline = Outline {
            tools_blocked: setup.tools_blocked.clone(),
            scene: setup.scene.clone(),
            subagents: setup.subagents.clone(),
            library: self.wiring.library(),
            hooks,
            has_language_servers: self.plugins.language_servers.is_trusted(),
        };
        let differs = !news.is_empty()
            || providers_changed
            || servers_changed
            || outline != state.outline
            || json!(*old) != json!(settings);
        *lock(&self.settings) = Arc::new(settings);
        state.inputs = inputs;
        state.running = running;
        state.provider = Some(setup.provider.clone());
        state.outline = outline;
        state.differs_from_lock = differs_from_lock;
        Ok(Load {
            setup,
            warnings,
            bad_folder: problems.bad_folder,
            news,
            differs,
        })
    }

    fn read_settings(&self, state: &Loaded) -> Result<(Settings, Vec<String>), Error> {
        match Effective::load(&self.plugins.place, &self.plugins.options) {
            Ok(effective) => Ok((effective.settings, effective.warnings)),
            // Trust can still be withdrawn, and plugins changed, while a settings file is broken.
            Err(error) if state.provider.is_some() => {
                let warning = format!("The last good settings stay in force: {error}.");
                Ok((Settings::clone(&self.settings()), vec![warning]))
            }
            Err(error) => Err(error),
        }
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
