//! Turns settings into the engine's setup.

use std::{path::Path, sync::Arc};

use agent_core::{
    Offered, Provider, Setup, Tool,
    permissions::{Effect, Policy, Rule},
};
use agent_system::{Home, SpillFolder, Workspace};
use agent_tools::Toolkit;
use agent_wasm::Plugin;

use crate::{
    Error, Options, Place, ProjectFiles, instructions::InstructionFiles, settings::Settings,
};

/// What stays the same for as long as a session is open.
pub(crate) struct Wiring {
    pub(crate) home: Home,
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) options: Options,
    spill: SpillFolder,
    /// The model that the session last used, for when settings name none.
    last_model: Option<String>,
}

impl Wiring {
    pub(crate) fn new(
        place: Place,
        options: Options,
        session_id: &str,
        last_model: Option<String>,
    ) -> Result<Self, Error> {
        let Place {
            home,
            mut workspace,
        } = place;
        for folder in &options.added_folders {
            workspace.add(folder).map_err(|error| {
                Error::Usage(format!(
                    "cannot add {}: {error}. Name a folder that exists",
                    folder.display()
                ))
            })?;
        }
        let spill = SpillFolder(home.outputs(session_id));
        workspace
            .make_readable(&spill.0)
            .map_err(Error::io("use", &spill.0))?;
        Ok(Self {
            home,
            workspace: Arc::new(workspace),
            options,
            spill,
            last_model,
        })
    }

    pub(crate) fn setup(
        &self,
        settings: &Settings,
        plugins: &[Arc<Plugin>],
    ) -> Result<Setup, Error> {
        let mut tools = agent_tools::builtin(Toolkit {
            workspace: self.workspace.clone(),
            spill: self.spill.clone(),
            hidden_variables: agent_providers::key_variables(&settings.providers),
        });
        for tool in plugins.iter().flat_map(Plugin::tools) {
            if tools
                .iter()
                .all(|other| other.spec().name != tool.spec().name)
            {
                tools.push(tool);
            }
        }
        Ok(Setup {
            provider: self.provider(settings),
            tools: self.chosen(tools)?.into_iter().map(Offered::new).collect(),
            policy: Arc::new(self.policy(settings)?),
            instructions: Arc::new(InstructionFiles {
                home: self.home.root().to_owned(),
                workspace: self.workspace.clone(),
                prompt: settings.prompt.clone(),
                project: self.options.project_files != ProjectFiles::None,
            }),
            spill: Arc::new(self.spill.clone()),
            max_requests: self.options.max_requests,
            folder: with_tilde(self.workspace.cwd()),
        })
    }

    fn provider(&self, settings: &Settings) -> Result<Arc<dyn Provider>, String> {
        let model = settings
            .model
            .as_ref()
            .or(self.last_model.as_ref())
            .ok_or(agent_providers::NO_MODEL)?;
        let env = |name: &str| std::env::var(name).ok();
        agent_providers::connect(model, &settings.providers, &env)
            .map_err(|error| error.to_string())
    }

    fn policy(&self, settings: &Settings) -> Result<Policy, Error> {
        let parse = |rules: &[String], effect| {
            let rules = rules
                .iter()
                .map(|rule| Rule::parse(rule, effect, &*self.workspace));
            rules.collect::<Result<_, _>>().map_err(Error::usage)
        };
        Ok(Policy {
            mode: settings.permissions.mode,
            approve_all: self.options.approve_all,
            allow: parse(&settings.permissions.allow, Effect::Allow)?,
            deny: parse(&settings.permissions.deny, Effect::Deny)?,
        })
    }

    fn chosen(&self, mut tools: Vec<Arc<dyn Tool>>) -> Result<Vec<Arc<dyn Tool>>, Error> {
        let Some(wanted) = &self.options.tools else {
            return Ok(tools);
        };
        let names: Vec<_> = tools.iter().map(|tool| tool.spec().name.clone()).collect();
        let is_among =
            |name: &str, list: &[String]| list.iter().any(|other| other.eq_ignore_ascii_case(name));
        if let Some(unknown) = wanted.iter().find(|name| !is_among(name, &names)) {
            return Err(Error::Usage(format!(
                "there is no tool `{unknown}`. Choose from {}",
                names.join(", ")
            )));
        }
        tools.retain(|tool| is_among(&tool.spec().name, wanted));
        Ok(tools)
    }
}

fn with_tilde(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) if below.as_os_str().is_empty() => "~".to_owned(),
        Some(below) => format!("~/{}", below.display()),
        None => path.display().to_string(),
    }
}
