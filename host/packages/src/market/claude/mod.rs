//! Claude Code's marketplaces, read as catalogues of plugins that are data only.

mod layout;

use std::path::Path;

use agent_system::jsonc;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Commit, Git, Listing, Remote, Source,
    catalogue::{Recipe, evident_kinds},
    tree::{Files, Tree, as_folder, inside},
};
use crate::{Name, Native};

pub(super) const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const MANIFEST: &str = ".claude-plugin/plugin.json";

type Fields = Map<String, Value>;

pub(super) struct Entry {
    name: Name,
    /// `None` is the marketplace's own.
    repository: Option<Remote>,
    folder: String,
    /// They add to those of the plugin's own manifest.
    fields: Fields,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a list of `plugins`")]
struct Marketplace {
    plugins: Vec<Value>,
    #[serde(default)]
    metadata: Value,
}

/// A marketplace's entries, or the one plugin at the root. A list that cannot be read is an entry
/// with a problem, so that it hides no other plugin.
pub(super) async fn entries(tree: &Tree, source: &Source) -> Vec<(Listing, Recipe)> {
    let read = async {
        if tree.below(MARKETPLACE).next().is_some() {
            return parse(MARKETPLACE, &tree.read_one(MARKETPLACE).await?);
        }
        let mut plugins = Vec::new();
        if tree.has_file(MANIFEST) {
            let mut fields: Fields = parse(MANIFEST, &tree.read_one(MANIFEST).await?)?;
            fields.retain(|key, _| ["name", "version", "description"].contains(&key.as_str()));
            fields.insert("source".to_owned(), "./".into());
            plugins.push(fields.into());
        }
        let metadata = Value::Null;
        Ok(Marketplace { plugins, metadata })
    };
    match read.await {
        Ok(Marketplace { plugins, metadata }) => {
            let root = metadata["pluginRoot"].as_str().unwrap_or(".");
            let entries = plugins
                .iter()
                .map(|fields| list(fields, root, tree, source));
            entries.collect()
        }
        Err(problem) => {
            let listing = Listing {
                name: ".claude-plugin".to_owned(),
                problem: Some(problem),
                ..Listing::default()
            };
            vec![(listing, Recipe::Unusable)]
        }
    }
}

fn parse<T: serde::de::DeserializeOwned>(path: &str, bytes: &[u8]) -> Result<T, String> {
    jsonc::parse(Path::new(path), bytes).map_err(|error| error.to_string())
}

fn list(fields: &Value, root: &str, tree: &Tree, source: &Source) -> (Listing, Recipe) {
    let text = |key: &str| fields[key].as_str().unwrap_or_default();
    let mut listing = Listing {
        name: format!("{:.64}", text("name")),
        version: format!("{:.32}", text("version")),
        description: format!("{:.500}", text("description")),
        ..Listing::default()
    };
    match Entry::new(fields, root, tree, source) {
        Ok(entry) => {
            listing.name = entry.name.to_string();
            entry.describe(tree, &mut listing);
            (listing, Recipe::Claude(Box::new(entry)))
        }
        Err(problem) => {
            listing.problem = Some(problem);
            (listing, Recipe::Unusable)
        }
    }
}

impl Entry {
    fn new(fields: &Value, root: &str, tree: &Tree, source: &Source) -> Result<Self, String> {
        let name = fields["name"].as_str().ok_or("the entry has no `name`")?;
        let name = Name::try_from(name.to_lowercase().replace(['.', ' '], "-"))
            .or_else(|_| Name::try_from(name.to_owned()))?;
        let (repository, folder) = match &fields["source"] {
            Value::String(path) if !path.contains(':') => (None, local_folder(path, root, tree)?),
            Value::String(url) => (Some(Remote::new(url, None)?), String::new()),
            Value::Null => return Err("the entry has no `source`".to_owned()),
            elsewhere => {
                let path = inside(elsewhere["path"].as_str().unwrap_or_default())?;
                (Some(remote(elsewhere)?), as_folder(&path))
            }
        };
        if let Some(remote) = repository.as_ref().filter(|it| it.is_local())
            && !source.is_local()
        {
            return Err(format!(
                "its source {remote} is on this machine, where a remote marketplace cannot point"
            ));
        }
        Ok(Self {
            name,
            repository,
            folder,
            fields: fields.as_object().cloned().unwrap_or_default(),
        })
    }

    pub(super) fn folder_here(&self) -> Option<&str> {
        self.repository.is_none().then_some(&self.folder)
    }

    /// Of one in another repository, only what the entry says is known.
    fn describe(&self, tree: &Tree, listing: &mut Listing) {
        let paths = || self.folder_here().into_iter().flat_map(|it| tree.below(it));
        let has = |key: &str, file: &str| {
            self.fields.contains_key(key) || paths().any(|path| path == file)
        };
        listing.kinds = evident_kinds(paths().filter(|it| !it.starts_with("themes/")), None);
        for kind in ["commands", "skills", "agents"].map(str::to_owned) {
            if self.fields.contains_key(&kind) && !listing.kinds.contains(&kind) {
                listing.kinds.push(kind);
            }
        }
        for (kind, Native { file, key }) in [("hooks", Native::HOOKS), ("mcp", Native::SERVERS)] {
            if has(key, file) {
                listing.kinds.push(kind.to_owned());
                listing.capabilities = vec!["native programs".to_owned()];
            }
        }
        if has("lspServers", ".lsp.json") && listing.kinds.is_empty() && self.repository.is_none() {
            listing.problem = Some(layout::nothing_but(&["language servers".to_owned()]));
        }
    }

    /// The files of one of our plugins, and the commit of the other repository if it is in one.
    pub(super) async fn unpack(
        &self,
        git: &Git,
        marketplace: &Tree,
        pinned: Option<&Commit>,
        unsupported: &mut Vec<String>,
    ) -> Result<(Files, Option<Commit>), String> {
        let Some(remote) = &self.repository else {
            return Ok((self.convert(marketplace, unsupported).await?, None));
        };
        let pinned = pinned.map(|commit| remote.at(commit));
        let commit = git.fetch(pinned.as_ref().unwrap_or(remote)).await?;
        let tree = Tree::of_commit(git.mirror(remote), &commit).await?;
        if tree.below(&self.folder).next().is_none() {
            return Err(format!("{remote} has no folder {}", self.folder));
        }
        Ok((self.convert(&tree, unsupported).await?, Some(commit)))
    }

    async fn convert(&self, tree: &Tree, unsupported: &mut Vec<String>) -> Result<Files, String> {
        let manifest = format!("{}{MANIFEST}", self.folder);
        let own = match tree.has_file(&manifest) {
            true => parse(MANIFEST, &tree.read_one(&manifest).await?)?,
            false => Fields::new(),
        };
        let layout = layout::Layout::new(self, own)?;
        let files = tree.unpack(&self.folder, |path| layout.takes(path), unsupported);
        layout.arrange(files.await?, unsupported)
    }
}

/// `root` is where the marketplace keeps the plugins that it names without a `./`.
fn local_folder(path: &str, root: &str, tree: &Tree) -> Result<String, String> {
    let folders = [inside(path)?, inside(&format!("{root}/{path}"))?].map(|it| as_folder(&it));
    let folder = folders
        .into_iter()
        .find(|it| tree.below(it).next().is_some());
    folder.ok_or_else(|| format!("its source {path} is missing, or is a link or a submodule"))
}

fn remote(source: &Value) -> Result<Remote, String> {
    let text = |key: &str| source[key].as_str();
    let place = match text("source").unwrap_or_default() {
        "github" => text("repo").ok_or("its source has no `repo`")?,
        "url" | "git" | "git-subdir" => text("url").ok_or("its source has no `url`")?,
        other => {
            return Err(format!(
                "its source is of the kind `{other:.20}`, and only git's are supported"
            ));
        }
    };
    Remote::new(place, text("sha").or(text("ref")))
}
