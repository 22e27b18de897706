//! Finds and reads the skills, commands and agents of the user, the project and the plugins.

pub(crate) mod agents;
pub(crate) mod instructions;

use std::{
    error::Error,
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::permissions::{Access, Policy, Target};
use agent_packages::{Kind, Package, agent_name, command_name};
use agent_system::files;
use agent_wasm::Plugin;

use crate::{ProjectFiles, plugins::Plugins, reload::Inputs};

const MAX_FILE_BYTES: u64 = 1_000_000;
/// How many folders can lie between `skills`, `commands` or `agents` and a file.
const MAX_DEPTH: usize = 4;
/// Of each of those three, so that a link to a huge tree cannot hold up the start.
const MAX_FOLDERS: usize = 5000;
/// Where other agents keep theirs, in a home folder or a project.
const FOREIGN: [&str; 2] = [".agents", ".claude"];
const SKILL: &str = "SKILL.md";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    User,
    Project,
    Plugin(String),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Plugin(name) => name,
        })
    }
}

/// A folder that may have `skills`, `commands` and `agents` in it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Root {
    pub(crate) owner: Owner,
    pub(crate) folder: PathBuf,
}

pub(crate) struct MarkdownFile {
    pub(crate) root: Root,
    /// What its path calls it.
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// The folder that it and its own files are in, with links followed.
    pub(crate) bounds: Target,
}

pub(crate) struct MarkdownFiles<'a> {
    pub(crate) plugins: &'a Plugins,
    pub(crate) running: &'a [Arc<Plugin>],
    pub(crate) policy: &'a Policy,
    pub(crate) inputs: &'a mut Inputs,
    pub(crate) warnings: &'a mut Vec<String>,
}

type Fallible<T> = Result<T, Box<dyn Error>>;

impl MarkdownFiles<'_> {
    /// Gives `take` each file of a kind, the user's first and the plugins' last. A file that cannot
    /// be read, or that `take` refuses with a clause, gets a warning.
    pub(crate) fn each(
        &mut self,
        kind: Kind,
        mut take: impl FnMut(MarkdownFile) -> Result<(), String>,
    ) {
        for root in self.roots(kind) {
            for (name, path) in self.list(&root, kind) {
                let place = match &root.owner {
                    Owner::Plugin(plugin) => format!("`{name}` of the plugin `{plugin}`"),
                    _ => format!("in {}", path.display()),
                };
                let file = self.read(&root, kind, name, path);
                if let Err(problem) = file.map_err(|it| it.to_string()).and_then(&mut take) {
                    let kind = kind.to_string();
                    let noun = kind.trim_end_matches('s');
                    let warning = format!("Skipped the {noun} {place}: {problem}.");
                    self.warnings.push(warning);
                }
            }
        }
    }

    fn roots(&self, kind: Kind) -> Vec<Root> {
        let Plugins { place, options, .. } = self.plugins;
        let mut roots = Vec::<Root>::new();
        // In the home folder, the project's are the user's.
        let mut add = |owner: Owner, folder: PathBuf| {
            if roots.iter().all(|root| root.folder != folder) {
                roots.push(Root { owner, folder });
            }
        };
        add(Owner::User, place.home.root().to_owned());
        if let Some(home) = place
            .home
            .user_folder()
            .and_then(|it| it.canonicalize().ok())
        {
            for name in FOREIGN {
                add(Owner::User, home.join(name));
            }
        }
        if options.project_files != ProjectFiles::None {
            let above = place.workspace.cwd().ancestors();
            let above = above.take_while(|folder| folder.starts_with(place.root()));
            let foreign = above.flat_map(|folder| FOREIGN.map(|name| folder.join(name)));
            for folder in place.project_folder().into_iter().chain(foreign) {
                add(Owner::Project, folder);
            }
        }
        for plugin in self.running {
            let mut documents = plugin.contributions().documents.iter();
            if documents.any(|(other, _)| *other == kind)
                && let Some(approved) = plugin.granted().snapshot().folder()
            {
                add(Owner::Plugin(plugin.name().into()), approved.to_owned());
            }
        }
        roots
    }

    /// Each file after the name that its path gives it, the shallow first.
    fn list(&mut self, root: &Root, kind: Kind) -> Vec<(String, PathBuf)> {
        let shelf = root.folder.join(kind.to_string());
        let (mut folders, mut found) = (vec![(shelf.clone(), 0)], Vec::new());
        for index in 0..MAX_FOLDERS {
            let Some((folder, depth)) = folders.get(index).cloned() else {
                return found;
            };
            let entries = self.entries(root, &folder).unwrap_or_else(|error| {
                let warning = format!("Skipped the {kind} in {}: {error}.", folder.display());
                self.warnings.push(warning);
                Vec::new()
            });
            let (inner, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| it.is_dir());
            let before = found.len();
            found.extend(files.into_iter().filter_map(|file| {
                let name = name_of(kind, &shelf, &file)?;
                Some((name, file))
            }));
            // What is below a skill's folder is that skill's own.
            let is_skill = kind == Kind::Skills && depth > 0 && found.len() > before;
            if depth < MAX_DEPTH && !is_skill {
                folders.extend(inner.into_iter().map(|folder| (folder, depth + 1)));
            }
        }
        self.warnings.push(format!(
            "Only the first {MAX_FOLDERS} folders in {} were searched. Move what is not {kind} \
             out of it.",
            shelf.display()
        ));
        found
    }

    /// In order, less those that are hidden or generated.
    fn entries(&mut self, root: &Root, folder: &Path) -> Fallible<Vec<PathBuf>> {
        if !matches!(root.owner, Owner::Plugin(_)) {
            self.inputs.add_shelf(folder);
        }
        let Some(entries) = files::optional(fs::read_dir(folder))? else {
            return Ok(Vec::new());
        };
        if root.owner == Owner::Project {
            let root = self.plugins.place.root();
            if !folder.canonicalize()?.starts_with(root) {
                return Err(leads_outside(root));
            }
        }
        let names = entries.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.retain(|it| !it.as_encoded_bytes().starts_with(b".") && !Package::leaves_out(it));
        names.sort();
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }

    fn read(
        &mut self,
        root: &Root,
        kind: Kind,
        name: String,
        path: PathBuf,
    ) -> Fallible<MarkdownFile> {
        let place = &self.plugins.place;
        let (bytes, bounds) = match root.owner {
            Owner::Plugin(_) => {
                let bytes = files::read_path(&path, MAX_FILE_BYTES)?;
                (bytes, place.workspace.target(&root.folder)?)
            }
            Owner::Project => self.read_within(&path, &[place.root()])?,
            Owner::User => {
                // People link whole folders to where they keep them, such as their dotfiles.
                let shelf = root.folder.join(kind.to_string());
                let folder = path.parent().unwrap_or(&shelf);
                let mut allowed = vec![&*shelf, folder];
                allowed.extend((kind != Kind::Skills).then_some(&*root.folder));
                self.read_within(&path, &allowed)?
            }
        };
        Ok(MarkdownFile {
            root: root.clone(),
            name,
            path,
            text: text(&bytes)?,
            bounds,
        })
    }

    /// With the first of the `allowed` folders that the file is really in.
    fn read_within(&mut self, file: &Path, allowed: &[&Path]) -> Fallible<(Vec<u8>, Target)> {
        self.inputs.add_file(file);
        let workspace = &self.plugins.place.workspace;
        let target = workspace.target(file)?;
        let mut folders = allowed.iter().flat_map(|folder| workspace.target(folder));
        let bounds = folders.find(|folder| target.path.starts_with(&folder.path));
        let bounds = bounds.ok_or_else(|| leads_outside(allowed[0]))?;
        let access = Access::Read(target.clone());
        match self.policy.refusal(self.policy.mode, "read", &access) {
            Some(refusal) => Err(refusal.into()),
            None => Ok((files::read(&target, MAX_FILE_BYTES)?, bounds)),
        }
    }
}

/// With line feeds, however an editor ended its lines.
fn text(bytes: &[u8]) -> io::Result<String> {
    let text = files::text(bytes)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `None` for a file that is not of this kind.
fn name_of(kind: Kind, shelf: &Path, file: &Path) -> Option<String> {
    let below = || file.strip_prefix(shelf).ok()?.to_str();
    match kind {
        Kind::Agents => agent_name(below()?),
        Kind::Commands => command_name(below()?),
        _ => {
            let folder = file.parent()?.file_name()?.to_string_lossy();
            let is_skill = file.file_name()?.eq_ignore_ascii_case(SKILL);
            is_skill.then(|| folder.into_owned())
        }
    }
}

fn leads_outside(folder: &Path) -> Box<dyn Error> {
    let folder = folder.display();
    format!("it leads outside {folder}; put a copy there instead").into()
}
