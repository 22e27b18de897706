//! What one source offers at one commit.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use agent_system::jsonc;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Commit, Git, Pin, Source, claude, tree::Tree};
use crate::{Embedded, Kind, MANIFEST, Manifest, Package, documents, package::read_manifest};

/// How far below a marketplace's root a plugin's folder may be.
pub const MAX_DEPTH: usize = 3;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// What a search shows. Its text comes from strangers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    /// Empty where the entry gives none.
    pub version: String,
    pub description: String,
    pub kinds: Vec<String>,
    /// The names of those that it asks for.
    pub capabilities: Vec<String>,
    /// Why it cannot be installed, as a clause.
    pub problem: Option<String>,
}

pub struct Catalogue {
    source: Source,
    commit: Option<Commit>,
    tree: Tree,
    entries: Vec<(Listing, Recipe)>,
}

pub(super) enum Recipe {
    /// The plugin's folder.
    Own(String),
    Claude(Box<claude::Entry>),
    /// The listing says why.
    Unusable,
}

/// A plugin that has been read, and not yet run.
pub struct Fetched {
    pub package: Package,
    pub pin: Pin,
    /// What it came with that is not supported, and so is left out or does nothing.
    pub unsupported: Vec<String>,
}

impl Git {
    /// Fetches first.
    pub async fn catalogue(
        &self,
        source: &Source,
        commit: Option<&Commit>,
    ) -> Result<Catalogue, String> {
        let (tree, commit) = match source {
            Source::BuiltIn => (Tree::embedded(Embedded::folder("plugins")), None),
            Source::Folder(folder) => (Tree::of_folder(folder)?, None),
            Source::Git(remote) => {
                let pinned = commit.map(|commit| remote.at(commit));
                let commit = self.fetch(pinned.as_ref().unwrap_or(remote)).await?;
                let tree = Tree::of_commit(self.mirror(remote), &commit).await?;
                (tree, Some(commit))
            }
        };
        Catalogue::read(source, commit, tree).await
    }

    /// As of the last fetch, with no network.
    pub async fn last_catalogue(&self, source: &Source) -> Option<Catalogue> {
        let Source::Git(remote) = source else {
            return None;
        };
        let commit = self.last_fetched(remote).await?;
        let tree = Tree::of_commit(self.mirror(remote), &commit).await.ok()?;
        Catalogue::read(source, Some(commit), tree).await.ok()
    }
}

impl Catalogue {
    pub(super) async fn read(
        source: &Source,
        commit: Option<Commit>,
        tree: Tree,
    ) -> Result<Self, String> {
        let mut foreign = claude::entries(&tree, source).await;
        let claimed = HashSet::<_>::from_iter(foreign.iter().filter_map(claimed_folder));
        let manifests = manifests(&tree);
        let mut own = Vec::new();
        for (path, bytes) in manifests.iter().zip(tree.read_each(&manifests).await?) {
            let folder = &path[..path.len() - MANIFEST.len()];
            // Other agents keep a plugin.json of their own beside Claude Code's.
            let is_claimed = claimed.contains(folder) || (folder.is_empty() && !foreign.is_empty());
            if !is_claimed
                || bytes
                    .as_ref()
                    .is_ok_and(|it| loosely(it).contains_key("main"))
            {
                let listing = list(&tree, folder, path, bytes);
                own.push((listing, Recipe::Own(folder.to_owned())));
            }
        }
        let mut entries = outermost(own);
        foreign.retain(|entry| {
            let folder = claimed_folder(entry);
            let mut recipes = entries.iter().map(|(_, recipe)| recipe);
            !recipes.any(|it| matches!(it, Recipe::Own(own) if Some(own) == folder.as_ref()))
        });
        entries.extend(foreign);
        mark_namesakes(&mut entries);
        entries.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
        Ok(Self {
            source: source.clone(),
            commit,
            tree,
            entries,
        })
    }

    pub fn commit(&self) -> Option<&Commit> {
        self.commit.as_ref()
    }

    pub fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.entries.iter().map(|(listing, _)| listing)
    }

    pub(super) fn recipes(&self) -> impl Iterator<Item = (&str, &Recipe)> {
        let entries = self.entries.iter();
        entries.map(|(listing, recipe)| (&*listing.name, recipe))
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.tree
    }

    /// `elsewhere` pins an entry that points to another repository.
    pub async fn fetch(
        &self,
        git: &Git,
        name: &str,
        elsewhere: Option<&Commit>,
    ) -> Result<Fetched, String> {
        let entry = self.entries.iter().find(|(it, _)| it.name == name);
        let (listing, recipe) =
            entry.ok_or_else(|| format!("{} does not offer it", self.source))?;
        let mut unsupported = Vec::new();
        let (files, plugin_commit) = match (recipe, &listing.problem) {
            (Recipe::Own(folder), None) => {
                let files = self.tree.unpack(folder, |_| true, &mut unsupported);
                (files.await?, None)
            }
            (Recipe::Claude(entry), None) => {
                let files = entry.unpack(git, &self.tree, elsewhere, &mut unsupported);
                files.await?
            }
            (_, problem) => return Err(problem.clone().unwrap_or_default()),
        };
        let package = Package::from_files(Path::new(name), files);
        let package = package.map_err(|error| error.to_string())?;
        if package.main().is_some_and(|it| it.starts_with(LFS_POINTER)) {
            return Err("its `main` is kept in Git LFS, which is not supported".to_owned());
        }
        let pin = Pin {
            source: self.source.clone(),
            commit: self.commit.clone(),
            plugin_commit,
            digest: package.digest(),
        };
        Ok(Fetched {
            package,
            pin,
            unsupported,
        })
    }
}

fn claimed_folder((_, recipe): &(Listing, Recipe)) -> Option<String> {
    match recipe {
        Recipe::Claude(entry) => entry.folder_here().map(str::to_owned),
        _ => None,
    }
}

fn manifests(tree: &Tree) -> Vec<String> {
    let is_manifest = |path: &&str| {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_hidden = |part: &str| part.starts_with('.') || Package::leaves_out(part.as_ref());
        name.eq_ignore_ascii_case(MANIFEST)
            && folder.split('/').count() <= MAX_DEPTH
            && !folder.split('/').any(is_hidden)
    };
    Vec::from_iter(tree.below("").filter(is_manifest).map(str::to_owned))
}

/// A manifest inside a plugin is just one of its files.
fn outermost(mut entries: Vec<(Listing, Recipe)>) -> Vec<(Listing, Recipe)> {
    let folder = |recipe: &Recipe| match recipe {
        Recipe::Own(folder) => folder.clone(),
        _ => String::new(),
    };
    entries.sort_by_cached_key(|(_, recipe)| folder(recipe));
    entries.dedup_by(|(_, later), (_, outer)| folder(later).starts_with(&folder(outer)));
    entries
}

fn mark_namesakes(entries: &mut [(Listing, Recipe)]) {
    let mut counts = HashMap::<String, usize>::new();
    for (listing, _) in &*entries {
        *counts.entry(listing.name.clone()).or_default() += 1;
    }
    for (listing, _) in entries.iter_mut().filter(|(it, _)| counts[&it.name] > 1) {
        let problem = "the marketplace has several plugins of this name. Its owner must rename one";
        listing.problem.get_or_insert_with(|| problem.to_owned());
    }
}

/// It reads what it can of a manifest that is broken, or is meant for a newer host.
fn list(tree: &Tree, folder: &str, path: &str, bytes: Result<Vec<u8>, String>) -> Listing {
    let fields = bytes.as_deref().map(loosely).unwrap_or_default();
    let manifest = bytes.and_then(|bytes| match path.ends_with(MANIFEST) {
        true => read_manifest(path.as_ref(), &bytes).map_err(|error| error.to_string()),
        false => Err(format!("{path} must be named {MANIFEST}, in lower case")),
    });
    let text = |key: &str| fields.get(key).and_then(Value::as_str).unwrap_or_default();
    let folder_name = folder.split('/').rfind(|part| !part.is_empty());
    let name = Some(text("name")).filter(|name| !name.is_empty());
    let declared = fields.get("kinds").and_then(Value::as_array).into_iter();
    let declared = declared.flatten().filter_map(Value::as_str);
    let mut kinds = Vec::from_iter(declared.map(|kind| format!("{kind:.20}")));
    if kinds.is_empty() {
        kinds = evident_kinds(tree.below(folder), manifest.as_ref().ok());
    }
    let asked = fields.get("capabilities").and_then(Value::as_object);
    let asked = asked.into_iter().flatten().filter(|(_, value)| {
        !matches!(value, Value::Bool(false)) && value.as_array().is_none_or(|it| !it.is_empty())
    });
    Listing {
        name: format!("{:.64}", name.or(folder_name).unwrap_or(MANIFEST)),
        version: format!("{:.32}", text("version")),
        description: format!("{:.500}", text("description")),
        kinds,
        capabilities: asked.map(|(name, _)| format!("{name:.20}")).collect(),
        problem: manifest.err(),
    }
}

fn loosely(manifest: &[u8]) -> Map<String, Value> {
    jsonc::parse(Path::new(MANIFEST), manifest).unwrap_or_default()
}

/// Those that show without running the plugin.
pub(super) fn evident_kinds<'a>(
    paths: impl Iterator<Item = &'a str>,
    manifest: Option<&Manifest>,
) -> Vec<String> {
    let mut kinds = Vec::from_iter(paths.filter_map(|path| Some(documents::classify(path)?.0)));
    if let Some(Manifest { capabilities, .. }) = manifest {
        kinds.extend((!capabilities.hooks.is_empty()).then_some(Kind::Hooks));
        kinds.extend(capabilities.compaction.then_some(Kind::Compaction));
        kinds.extend((!capabilities.providers.is_empty()).then_some(Kind::Providers));
    }
    kinds.sort();
    kinds.dedup();
    kinds.iter().map(Kind::to_string).collect()
}
