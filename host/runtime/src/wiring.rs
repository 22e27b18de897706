//! Turns settings and running plugins into the engine's setup.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use agent_bridges::lsp;
use agent_core::{
    Compaction, Offered, Provider, Setup, Snapshots, Subagents, Tool, lock,
    permissions::{Effect, Openings, Policy, Rule, names_tool},
};
use agent_protocol::Scene;
use agent_providers::{Models, Script};
use agent_system::{SpillFolder, Workspace, sandbox::Fence};
use agent_tools::{FileFinder, Toolkit};
use agent_wasm::{Plugin, Surroundings};

use crate::{
    Error, Options, ProjectFiles, agent_files, commands,
    extensions::Extensions,
    instructions::InstructionFiles,
    load_plugin, manual,
    markdown_files::MarkdownFiles,
    market_tools,
    plugins::{PluginProviders, Plugins},
    probation,
    redaction::redactor,
    reload::{Inputs, Loader},
    sessions::rewind::Vault,
    settings::{Settings, sandbox::SandboxPath},
    skills::{self, Library},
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
            profiles: agent_files::profiles(&mut files, &library),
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
        let mut tools = agent_tools::builtin(
            Toolkit {
                workspace: self.workspace().clone(),
                spill: spill.clone(),
                redactor: redactor.clone(),
                fence: self.surroundings.fence.clone(),
                hidden_variables: agent_providers::key_variables(&settings.providers),
                manual: manual::PAGES,
            },
            self.options.attended && !self.options.native.has_approver(),
        );
        tools.extend(library.tool());
        if subagents.max_depth > 0 {
            tools.push(agent_core::subagent_tool(&subagents.profiles));
        }
        tools.push(load_plugin::tool(loader));
        tools.extend(market_tools::tools(loader));
        tools.extend(lsp);
        tools.push(agent_core::tool_search());
        self.options.native.add_tools(&mut tools);
        let tools = [extensions.tools(tools), self.mcp.tools()].concat();
        extensions.warn_of_hidden_names();
        let mut names: Vec<_> = tools.iter().map(|tool| tool.spec().name.clone()).collect();
        // A rule may name these while nothing calls for them.
        for occasional in [lsp::NAME, skills::TOOL] {
            if !names.iter().any(|name| name == occasional) {
                names.push(occasional.to_owned());
            }
        }
        extensions.warnings.extend(policy.unknown_tools(&names));
        let hooks = plugins
            .iter()
            .filter(|plugin| !plugin.contributions().hooks.is_empty());
        Ok(Setup {
            source: loader.clone(),
            provider,
            effort: settings.effort,
            tools: self
                .chosen(tools)
                .map(|tool| Arc::new(Offered::new(tool)))
                .collect(),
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

    /// For `model`, or else for the configured one.
    pub(crate) fn provider(
        &self,
        settings: &Settings,
        model: Option<&str>,
    ) -> Result<Arc<dyn Provider>, String> {
        if let Some(own) = &self.options.native.provider
            && model.is_none_or(|model| model == own.origin().to_string())
        {
            return Ok(own.clone());
        }
        let default = model.is_none().then(|| self.default_model(settings));
        let default = default.flatten();
        let model = model
            .or(settings.model.as_deref())
            .or(self.last_model.as_deref())
            .or(default.as_deref())
            .ok_or(agent_providers::NO_MODEL)?;
        if let Some(file) = Script::file_of(model) {
            return Ok(Arc::new(Script::open(file, self.workspace().cwd())?));
        }
        if let Some(provider) = self.plugged.find(model, settings) {
            return provider;
        }
        let provider = self.models(settings).connect(model);
        provider.map_err(|error| error.to_string())
    }

    /// The model that stands in where none is named.
    pub(crate) fn default_model(&self, settings: &Settings) -> Option<String> {
        let is_named = settings.model.is_some() || self.last_model.is_some();
        let applies = self.options.default_model && !is_named;
        applies.then(|| self.models(settings).default_model())?
    }

    pub(crate) fn models(&self, settings: &Settings) -> Models {
        Models::new(settings.providers.clone(), self.surroundings.home.clone())
    }

    fn policy(&self, settings: &Settings) -> Result<Policy, Error> {
        let parse = |rules: &[String], effect| {
            let rules = rules
                .iter()
                .map(|rule| Rule::parse(rule, effect, &**self.workspace()));
            rules.collect::<Result<_, _>>().map_err(Error::usage)
        };
        let sandbox = &settings.sandbox;
        let outside = Vec::from_iter(sandbox.outside.iter().map(|it| format!("bash({})", it.0)));
        let paths = |paths: &[SandboxPath]| paths.iter().map(|path| path.0.clone()).collect();
        Ok(Policy {
            mode: settings.permissions.mode,
            approve_all: self.options.approve_all,
            allow: parse(&settings.permissions.allow, Effect::Allow)?,
            deny: parse(&settings.permissions.deny, Effect::Deny)?,
            lent: Vec::new(),
            openings: Openings {
                write: paths(&sandbox.write),
                read: paths(&sandbox.read),
                network: sandbox.network,
                sockets: sandbox.sockets,
                processes: sandbox.processes,
                variables: sandbox.variables.clone(),
                outside: parse(&outside, Effect::Allow)?,
            },
        })
    }

    fn chosen(&self, tools: Vec<Arc<dyn Tool>>) -> impl Iterator<Item = Arc<dyn Tool>> {
        let is_wanted = |name: &str| {
            self.options.tools.as_ref().is_none_or(|wanted| {
                wanted
                    .iter()
                    .any(|other| names_tool(&other.to_lowercase(), &name.to_lowercase()))
            })
        };
        tools
            .into_iter()
            .filter(|tool| self.options.offers_tool(&tool.spec().name))
            .filter(move |tool| is_wanted(&tool.spec().name))
    }
}

pub(crate) fn built_in_tools() -> Vec<&'static str> {
    [
        &agent_tools::NAMES[..],
        &[
            agent_core::SUBAGENT,
            skills::TOOL,
            load_plugin::NAME,
            lsp::NAME,
            agent_core::TOOL_SEARCH,
        ],
        &market_tools::NAMES,
    ]
    .concat()
}

fn with_tilde(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) if below.as_os_str().is_empty() => "~".to_owned(),
        Some(below) => format!("~/{}", below.display()),
        None => path.display().to_string(),
    }
}
