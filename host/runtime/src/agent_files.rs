//! Finds the `agents/*.md` files of the user, the project and the running plugins.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::{
    ModelChoice, Profile,
    permissions::{Access, Policy},
};
use agent_packages::{Kind, agent_name, read_agent};
use agent_system::files;
use agent_wasm::Plugin;

use crate::{ProjectFiles, plugins::Plugins, reload::Inputs};

const MAX_FILE_BYTES: u64 = 256_000;
/// How far below `agents` a file can be.
const MAX_SUBFOLDERS: usize = 3;

pub(crate) struct AgentFiles<'a> {
    pub(crate) plugins: &'a Plugins,
    pub(crate) policy: &'a Policy,
    pub(crate) inputs: &'a mut Inputs,
    pub(crate) warnings: &'a mut Vec<String>,
}

#[derive(Clone, Copy)]
enum Owner<'a> {
    User,
    Project,
    Plugin(&'a str),
}

impl AgentFiles<'_> {
    /// The first to have a name keeps it, so nobody can put an agent in the place of the user's.
    pub(crate) fn profiles(mut self, running: &[Arc<Plugin>]) -> Vec<Profile> {
        let Plugins { place, options, .. } = self.plugins;
        let mut folders = vec![(Owner::User, place.home.root().to_owned())];
        if options.project_files != ProjectFiles::None {
            let claudes = place.root().join(".claude");
            let projects = place.project_folder().into_iter().chain([claudes]);
            folders.extend(projects.map(|folder| (Owner::Project, folder)));
        }
        for plugin in running {
            let mut documents = plugin.contributions().documents.iter();
            let has_agents = documents.any(|(kind, _)| *kind == Kind::Agents);
            let approved = plugin.granted().snapshot().folder().filter(|_| has_agents);
            folders.extend(approved.map(|it| (Owner::Plugin(plugin.name()), it.to_owned())));
        }
        let mut profiles = Vec::new();
        for (owner, folder) in folders {
            for (name, file) in self.list(owner, &folder.join("agents"), 0) {
                let profile = self.read(owner, &name, &file);
                if let Err(problem) = profile.and_then(|it| add(it, owner, &mut profiles)) {
                    let agent = match owner {
                        Owner::Plugin(plugin) => format!("`{name}` of the plugin `{plugin}`"),
                        _ => format!("in {}", file.display()),
                    };
                    let warning = format!("Skipped the agent {agent}: {problem}.");
                    self.warnings.push(warning);
                }
            }
        }
        profiles
    }

    /// Each file after its agent's default name, in order.
    fn list(&mut self, owner: Owner<'_>, folder: &Path, depth: usize) -> Vec<(String, PathBuf)> {
        if !matches!(owner, Owner::Plugin(_)) {
            self.inputs.add_shelf(folder);
        }
        let entries = files::optional(fs::read_dir(folder)).unwrap_or_else(|error| {
            let warning = format!("Skipped the agents in {}: {error}.", folder.display());
            self.warnings.push(warning);
            None
        });
        let mut entries = Vec::from_iter(entries.into_iter().flatten().flatten());
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut found = Vec::new();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(agent_name(&name).map(|name| (name, entry.path())));
            } else if depth < MAX_SUBFOLDERS && !name.starts_with('.') {
                found.extend(self.list(owner, &entry.path(), depth + 1));
            }
        }
        found
    }

    fn read(&mut self, owner: Owner<'_>, name: &str, file: &Path) -> Fallible<Profile> {
        let Plugins { place, options, .. } = self.plugins;
        let (bytes, is_trusted) = match owner {
            Owner::User => (self.read_within(place.home.root(), file)?, true),
            Owner::Project => {
                let is_trusted = options.project_files == ProjectFiles::All;
                (self.read_within(place.root(), file)?, is_trusted)
            }
            Owner::Plugin(_) => (files::read_path(file, MAX_FILE_BYTES)?, false),
        };
        let mut profile = read_agent(name, files::text(&bytes)?)?;
        if is_trusted && let ModelChoice::Suggested(model) = &profile.model {
            profile.model = ModelChoice::Named(model.clone());
        }
        Ok(profile)
    }

    fn read_within(&mut self, root: &Path, file: &Path) -> Fallible<Vec<u8>> {
        self.inputs.add_file(file);
        let target = self.plugins.place.workspace.target(file)?;
        if !target.path.starts_with(root) {
            let root = root.display();
            return Err(format!("it leads outside {root}; put a copy there instead").into());
        }
        let access = Access::Read(target.clone());
        match self.policy.refusal(self.policy.mode, "read", &access) {
            Some(refusal) => Err(refusal.into()),
            None => Ok(files::read(&target, MAX_FILE_BYTES)?),
        }
    }
}

type Fallible<T> = Result<T, Box<dyn Error>>;

/// A plugin's agent whose name is taken becomes `plugin:name`.
fn add(mut profile: Profile, owner: Owner<'_>, profiles: &mut Vec<Profile>) -> Fallible<()> {
    let is_taken = |name: &str| profiles.iter().any(|other| other.name == name);
    if let Owner::Plugin(plugin) = owner
        && is_taken(&profile.name)
    {
        profile.name = format!("{plugin}:{}", profile.name);
    }
    if is_taken(&profile.name) {
        return Err(format!("the name `{}` is taken; give it another", profile.name).into());
    }
    profiles.push(profile);
    Ok(())
}
