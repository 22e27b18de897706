//! Offers a plugin to a marketplace, as a new branch and a pull request.

mod commit;
mod forge;

use std::{collections::BTreeMap, sync::Arc};

use agent_system::{credentials, digest::Digest};

use self::forge::Forge;
use super::{
    Catalogue, Commit, Git, Remote, Source, catalogue::Recipe, git::Repository, tree::Tree,
};
use crate::{MANIFEST, Package};

/// What servers say to someone who may read but not write.
const NO_ACCESS: [&str; 9] = [
    "403",
    "denied",
    "permission",
    "not allowed",
    "not permitted",
    "not enabled",
    "unauthorized",
    "read-only",
    "read only",
];

/// A commit that is ready to push. Making it has only read from the marketplace.
pub struct Submission {
    package: Arc<Package>,
    mirror: Repository,
    marketplace: Remote,
    commit: Commit,
    title: String,
    /// The branch that it asks to be merged into.
    pub base: String,
    /// The plugin's folder in the marketplace.
    pub folder: String,
    pub branch: String,
    /// What the marketplace has under its name.
    pub replaces: Option<Package>,
}

pub struct Published {
    /// Where the branch went, if not to the marketplace.
    pub fork: Option<Remote>,
    /// The pull request that `gh` opened, or why it did not. `None` without `gh`.
    pub opened: Option<Result<String, String>>,
    /// A page that opens one.
    pub link: Option<String>,
}

impl Submission {
    pub async fn prepare(git: &Git, to: &Remote, package: Arc<Package>) -> Result<Self, String> {
        refuse_secrets(&package)?;
        let (mirror, manifest) = (git.mirror(to), package.manifest());
        let base = base_branch(&mirror, to).await?;
        let marketplace = Remote::new(to.url(), Some(&format!("refs/heads/{base}")))?;
        let parent = git.fetch_history(&marketplace).await?;
        let tree = Tree::of_commit(mirror.clone(), &parent).await?;
        let catalogue = Catalogue::read(&Source::Git(to.clone()), None, tree).await?;
        let (folder, verb) = folder_for(&manifest.name, &catalogue)?;
        let there = catalogue.fetch(git, &manifest.name, None).await;
        let replaces = there.ok().map(|there| there.package);
        if replaces
            .as_ref()
            .is_some_and(|it| it.digest() == package.digest())
        {
            return Err(format!("{to} has exactly these files already"));
        }
        let title = format!("{verb} {} {}", manifest.name, manifest.version);
        let commit = commit::create(&mirror, &parent, &folder, &package, &title).await?;
        let content = Digest::of(format!("{parent} {}", package.digest()));
        Ok(Self {
            replaces,
            branch: format!(
                "publish/{}-{}-{content:.8}",
                manifest.name, manifest.version
            ),
            marketplace: Remote::new(to.url(), None)?,
            package,
            mirror,
            commit,
            title,
            base,
            folder,
        })
    }

    /// Without a `fork`, one is made if the marketplace refuses the push.
    pub async fn send(&self, mut fork: Option<Remote>) -> Result<Published, String> {
        let forge = Forge::of(&self.marketplace);
        let mut pushed = self.push(fork.as_ref().unwrap_or(&self.marketplace)).await;
        let is_refusal = |it: &&String| NO_ACCESS.iter().any(|w| it.to_lowercase().contains(w));
        if let Some(refusal) = pushed.as_ref().err().filter(is_refusal)
            && fork.is_none()
        {
            let made = forge.fork().await.map_err(|cause| {
                format!("{refusal}. {cause}. Fork it yourself, and pass the fork's URL to --fork")
            })?;
            pushed = self.push(fork.insert(made)).await;
        }
        let remarks = pushed?;
        let head = match fork.as_ref().and_then(forge::owner) {
            Some(owner) => format!("{owner}:{}", self.branch),
            None => self.branch.clone(),
        };
        let manifest = self.package.manifest();
        let body = format!(
            "{}\n\nDigest: {}",
            manifest.description,
            self.package.digest()
        );
        Ok(Published {
            opened: forge.open(&self.base, &head, &self.title, &body).await,
            link: forge.link(&self.base, &head, &remarks),
            fork,
        })
    }

    /// Nothing is forced. The branch is named after its content, so one that is there will do.
    async fn push(&self, remote: &Remote) -> Result<String, String> {
        let refspec = format!("{}:refs/heads/{}", self.commit, self.branch);
        let options = ["--progress", "--no-follow-tags", "--no-recurse-submodules"];
        let arguments = [&["push"], &options[..], &["--", remote.url(), &refspec]].concat();
        let doing = format!("Pushing to {remote}");
        match self.mirror.talk(remote, &doing, &arguments).await {
            Err(cause) if cause.contains("! [rejected]") => Ok(String::new()),
            Err(cause) => Err(format!("cannot push to {remote}: {cause}")),
            pushed => pushed,
        }
    }
}

fn refuse_secrets(package: &Package) -> Result<(), String> {
    let files = package.files().iter();
    let found = Vec::from_iter(files.filter_map(|(path, bytes)| {
        Some(format!("{path} ({})", credentials::in_file(path, bytes)?))
    }));
    if found.is_empty() {
        return Ok(());
    }
    Err(format!(
        "these look like secrets: {}. Move them out of the plugin's folder; ignoring them in git \
         is not enough",
        found.join(", ")
    ))
}

/// The branch that the marketplace was added with, or else its default one.
async fn base_branch(mirror: &Repository, remote: &Remote) -> Result<String, String> {
    let _lock = mirror.claim().await?;
    let named = remote.reference().unwrap_or("HEAD");
    let branch = format!("refs/heads/{named}");
    let arguments = ["ls-remote", "--symref", "--", remote.url(), "HEAD", &branch];
    let doing = format!("Asking {remote}");
    let refs = mirror.talk(remote, &doing, &arguments).await;
    let refs = refs.map_err(|cause| format!("cannot reach {remote}: {cause}"))?;
    let mut refs = refs.lines().filter_map(|line| line.split_once('\t'));
    if refs.clone().any(|(_, name)| name == branch) {
        return Ok(named.to_owned());
    }
    let default = refs.find_map(|(target, _)| target.strip_prefix("ref: refs/heads/"));
    // In an empty repository, the first branch to be pushed would become the default.
    let empty = || format!("{remote} has no default branch. Its owner must push a first commit");
    default.map(str::to_owned).ok_or_else(empty)
}

/// Where the plugin is now, or else beside most of the others; and whether that adds or updates.
fn folder_for(name: &str, catalogue: &Catalogue) -> Result<(String, &'static str), String> {
    let mut parents = BTreeMap::<&str, usize>::new();
    for (other, recipe) in catalogue.recipes() {
        match recipe {
            Recipe::Own(folder) if folder.is_empty() => {
                return Err(format!(
                    "that repository has a {MANIFEST} at its root, so it is one plugin. Push to \
                     it with git"
                ));
            }
            Recipe::Own(folder) if other == name => return Ok((folder.clone(), "Update")),
            Recipe::Own(folder) => {
                let end = folder.trim_end_matches('/').rfind('/');
                let parent = &folder[..end.map_or(0, |slash| slash + 1)];
                *parents.entry(parent).or_default() += 1;
            }
            _ if other == name => {
                return Err(format!("its Claude Code list has a `{name}`. Rename yours"));
            }
            _ => {}
        }
    }
    let usual = parents.into_iter().max_by_key(|&(_, count)| count);
    let path = format!("{}{name}", usual.map_or("plugins/", |(parent, _)| parent));
    let mut neighbours = catalogue.tree().below(&path);
    if neighbours.any(|rest| rest.is_empty() || rest.starts_with('/')) {
        return Err(format!(
            "{path} holds something else there. Rename the plugin"
        ));
    }
    Ok((format!("{path}/"), "Add"))
}
