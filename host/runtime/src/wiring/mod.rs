//! Turns settings and running plugins into the engine's setup.

pub(crate) mod command_hooks;
pub(crate) mod extensions;
pub(crate) mod language_servers;
mod manual;
mod model;
mod policy;
mod probation;
pub(crate) mod redaction;
mod tools;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use agent_core::{Compaction, Provider, Setup, Snapshots, Subagents, lock};
use agent_protocol::Scene;
use agent_system::{SpillFolder, Workspace, sandbox::Fence};
use agent_tools::{FileFinder, Toolkit};
use agent_wasm::{Plugin, Surroundings};

pub(crate) use self::tools::built_in_tools;
use self::{extensions::Extensions, redaction::redactor};
use crate::{
    Error, Options, ProjectFiles, commands,
    markdown::{MarkdownFiles, agents, instructions::InstructionFiles},
    plugins::{PluginProviders, Plugins},
    reload::{Inputs, Loader},
    sessions::rewind::Vault,
    settings::Settings,
    skills::Library,
};

/// What stays the same for as long as a session is open.
pub(crate) struct Wiring {
    pub(crate) surroundings: Surroundings,
    pub(crate) finder: Arc<FileFinder>,
    pub(crate) plugged: Arc<PluginProviders>,
    pub(crate) mcp: crate::mcp::Servers,
    pub(crate) is_saved: bool,
    options: Options,
    spill: SpillFolder,
    /// That of the latest setup.
    library: Mutex<Arc<Library>>,
    /// The model that the session last used, for when settings name none.
    last_model: Option<String>,
}

impl Wiring {
    pub(crate) fn new(
        plugins: &Plugins,
        session_id: &str,
        is_saved: bool,
        last_model: Option<String>,
    ) -> Result<Self, Error> {
        let Plugins {
            place,
            options,
            sandbox,
            ..
        } = plugins;
        let mut workspace = place.workspace.clone();
        for folder in &options.added_folders {
            workspace.add(folder).map_err(|error| {
                Error::Usage(format!(
                    "cannot add {}: {error}. Name a folder that exists",
                    folder.display()
                ))
            })?;
        }
        let outputs = place.home.outputs(session_id);
        workspace
            .make_readable(&outputs)
            .map_err(Error::io("use", &outputs))?;
        let workspace = Arc::new(workspace);
        let surroundings = Surroundings {
            fence: Arc::new(Fence::new(workspace.clone(), place.home.clone())),
            sandbox: sandbox.clone(),
            home: place.home.clone(),
            workspace,
            project: place.project_scope().key(),
            command_line: agent_tools::command_line,
        };
        Ok(Self {
            finder: FileFinder::new(surroundings.workspace.clone()),
            plugged: Arc::default(),
            mcp: Default::default(),
            surroundings,
            is_saved,
            options: options.clone(),
            spill: SpillFolder::new(outputs),
            library: Mutex::default(),
            last_model,
        })
    }

    pub(crate) fn workspace(&self) -> &Arc<Workspace> {
        &self.surroundings.workspace
    }

    pub(crate) fn library(&self) -> Arc<Library> {
        lock(&self.library).clone()
    }

    pub(crate) fn setup(
        &self,
        loader: &Arc<Loader>,
        settings: &Settings,
        provider: Result<Arc<dyn Provider>, String>,
        plugins: &[Arc<Plugin>],
        inputs: &mut Inputs,
        warnings: &mut Vec<String>,
    ) -> Result<Setup, Error> {
        let mut policy = self.policy(settings)?;
        let mut files = MarkdownFiles {
            plugins: &loader.plugins,
            running: plugins,
            policy: &policy,
            inputs,
            warnings,
        };
        let library = Arc::new(Library::load(&mut files, &settings.skills));
        let subagents = Subagents {
            profiles: agents::profiles(&mut files, &library),
            roles: settings.subagents.models.by_role(),
            max_depth: settings.subagents.max_depth.into(),
        };
        policy.lent = library.lent_folders();
        *lock(&self.library) = library.clone();
        let redactor = Arc::new(redactor(settings, plugins, &loader.plugins));
        let spill = self.spill.masked_by(redactor.clone());
        let (lsp, edit_checks) =
            (loader.plugins).wire_language_servers(settings, self.workspace(), warnings);
        let mut extensions = Extensions {
            plugins,
            settings,
            warnings,
        };
        let toolkit = Toolkit {
            workspace: self.workspace().clone(),
            spill: spill.clone(),
            redactor: redactor.clone(),
            fence: self.surroundings.fence.clone(),
            hidden_variables: agent_providers::key_variables(&settings.providers),
            manual: manual::PAGES,
            shell: Default::default(),
        };
        let own = self.own_tools(loader, toolkit, &library, &subagents, lsp);
        let tools = [extensions.tools(own), self.mcp.tools()].concat();
        extensions.warn_of_hidden_names();
        extensions
            .warnings
            .extend(policy.unknown_tools(&tools::names_for_rules(&tools)));
        let hooks = plugins
            .iter()
            .filter(|plugin| !plugin.contributions().hooks.is_empty());
        Ok(Setup {
            source: loader.clone(),
            provider,
            effort: settings.effort,
            tools: self.offered(tools),
            tools_blocked: None,
            hooks: hooks
                .map(|plugin| probation::hooks(plugin, loader))
                .chain(self.options.native.hooks())
                .chain(edit_checks)
                .collect(),
            commands: library.add_commands(
                extensions.commands(commands::built_in(loader)),
                self.workspace(),
            ),
            widgets: plugins.iter().flat_map(Plugin::widgets).collect(),
            scene: self.scene(&mut extensions),
            compaction: Compaction {
                strategy: extensions.strategy(),
                auto: settings.compaction.auto,
                threshold: settings.compaction.threshold.into(),
                keep_tokens: settings.compaction.keep_tokens,
            },
            policy: Arc::new(policy),
            instructions: Arc::new(InstructionFiles {
                home: self.surroundings.home.root().to_owned(),
                workspace: self.workspace().clone(),
                prompt: settings.prompt.clone(),
                project: self.options.project_files != ProjectFiles::None,
            }),
            spill: Arc::new(spill),
            redactor,
            snapshots: self.snapshots(loader, settings),
            max_requests: self.options.max_requests,
            subagents: Arc::new(subagents),
        })
    }

    fn snapshots(&self, loader: &Loader, settings: &Settings) -> Option<Arc<dyn Snapshots>> {
        let can_rewind = self.options.in_terminal || self.is_saved;
        let vault = || Arc::new(Vault::new(&loader.plugins.place, settings)) as _;
        (can_rewind && settings.rewind.snapshots).then(vault)
    }

    fn scene(&self, extensions: &mut Extensions<'_>) -> Scene {
        let (is_shown, settings) = (self.options.in_terminal, extensions.settings);
        let keys = settings.keys.iter();
        Scene {
            folder: with_tilde(self.workspace().cwd()),
            branch: is_shown.then(|| self.workspace().branch()).flatten(),
            plugins: Vec::from_iter(extensions.plugins.iter().map(|it| it.name().to_owned())),
            untrusted: Vec::new(),
            theme: is_shown.then(|| extensions.theme()).flatten(),
            keys: keys
                .map(|(name, keys)| (name.clone(), keys.to_vec()))
                .collect(),
            notify: settings.notify.0.clone(),
        }
    }
}

fn with_tilde(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) if below.as_os_str().is_empty() => "~".to_owned(),
        Some(below) => format!("~/{}", below.display()),
        None => path.display().to_string(),
    }
}
