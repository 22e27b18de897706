//! Where the agent works, and where any path stands in relation to that.

use std::{
    io,
    path::{Path, PathBuf},
};

use agent_core::permissions::{Anchors, Target, Zone};

use crate::{Home, files, paths, sandbox::is_placeholder};

const MAX_POINTER_BYTES: u64 = 8192;

/// Names under which a write could change what git or an agent runs.
pub(crate) const PROTECTED: [&str; 5] = [".git", ".agent", ".agents", ".claude", ".mcp.json"];

/// Every path held here has its links resolved.
#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    cwd: PathBuf,
    added: Vec<PathBuf>,
    readable: Vec<PathBuf>,
    private: Vec<PathBuf>,
    /// The agent's home, and where its settings and the root's protected names lead, if links.
    protected: Vec<PathBuf>,
}

impl Workspace {
    /// The git work tree around `cwd`, or else `cwd`. People keep their dotfiles in git, so the
    /// user's home folder and what is above it count only when started there.
    pub fn around(cwd: &Path, home: &Home) -> io::Result<Self> {
        let cwd = existing_folder(cwd)?;
        let user_home = std::env::home_dir().and_then(|path| path.canonicalize().ok());
        let below_home = |folder: &&Path| {
            user_home
                .as_ref()
                .is_none_or(|home| !home.starts_with(folder))
        };
        let root = cwd
            .ancestors()
            .take_while(below_home)
            .find(|folder| folder.join(".git").exists() && !is_placeholder(&folder.join(".git")));
        let root = root.unwrap_or(&cwd).to_owned();
        let links = PROTECTED
            .iter()
            .map(|name| root.join(name))
            .chain([home.settings()])
            .filter(|path| path.is_symlink());
        let mut protected: Vec<_> = links
            .filter_map(|link| paths::resolve(&link).ok())
            .collect();
        if !root.starts_with(home.root()) || root == home.root() {
            protected.push(home.root().to_owned());
        }
        Ok(Self {
            root,
            cwd,
            added: Vec::new(),
            readable: Vec::new(),
            private: home.private_folders(),
            protected,
        })
    }

    /// Makes `folder`, relative to the current directory, part of the workspace.
    pub fn add(&mut self, folder: &Path) -> io::Result<()> {
        self.added
            .push(existing_folder(&paths::absolute(folder, &self.cwd))?);
        Ok(())
    }

    /// Lets `folder` be read with no question.
    pub fn make_readable(&mut self, folder: &Path) -> io::Result<()> {
        self.readable.push(paths::resolve(folder)?);
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// What identifies the project in trust records: the git directory that all of a repository's
    /// work trees share, or else the root.
    pub fn repository(&self) -> PathBuf {
        let dot_git = self.root.join(".git");
        if dot_git.is_dir() && !is_placeholder(&dot_git) {
            return dot_git;
        }
        shared_git_directory(&dot_git).unwrap_or_else(|| self.root.clone())
    }

    /// The file that names the branch.
    pub fn head(&self) -> PathBuf {
        let dot_git = self.root.join(".git");
        follow(&dot_git, "gitdir:").unwrap_or(dot_git).join("HEAD")
    }

    /// The branch that is checked out, read without running git.
    pub fn branch(&self) -> Option<String> {
        let head = files::read_text(&self.head(), MAX_POINTER_BYTES).ok()?;
        Some(head.strip_prefix("ref: refs/heads/")?.trim().to_owned())
    }

    /// Resolves a tool's path, which is relative to the current directory.
    pub fn target(&self, path: impl AsRef<Path>) -> io::Result<Target> {
        let named = paths::absolute(path.as_ref(), &self.cwd);
        Ok(self.classify(paths::resolve(&named)?, paths::normalize(&named)))
    }

    /// The target for a path that has no link in it, such as one found by walking a target.
    pub fn resolved_target(&self, path: PathBuf) -> Target {
        self.classify(path.clone(), path)
    }

    fn classify(&self, path: PathBuf, named: PathBuf) -> Target {
        // A guest's own outputs are in a folder that is private otherwise.
        let is_readable = self.readable.iter().any(|folder| path.starts_with(folder));
        let zone = if self.is_private(&path) && !is_readable {
            Zone::Private
        } else if self.roots().any(|root| path.starts_with(root)) {
            Zone::Workspace
        } else if is_readable {
            Zone::Readable
        } else {
            Zone::Outside
        };
        let is_among = |names| self.is_among(names, &path) || self.is_among(names, &named);
        let protected = is_among(&PROTECTED[..]);
        let needs_no_trust = protected && is_among(&[".git"][..]);
        let relative = path.strip_prefix(&self.root).ok().map(Path::to_owned);
        Target {
            path,
            named,
            relative,
            zone,
            protected,
            needs_no_trust,
        }
    }

    /// Linux shows each process's environment, and so the providers' keys, as a file.
    fn is_private(&self, path: &Path) -> bool {
        self.private
            .iter()
            .any(|folder| paths::is_under(path, folder))
            || (path.starts_with("/proc") && path.ends_with("environ"))
    }

    /// Whether `folder` or anything in it may be private.
    pub fn may_hold_private(&self, folder: &Path) -> bool {
        let mut places = self.private.iter().map(PathBuf::as_path);
        let overlaps = |place| paths::is_under(place, folder) || paths::is_under(folder, place);
        places.any(overlaps) || overlaps(Path::new("/proc"))
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.root).chain(&self.added)
    }

    /// Whether `path` has one of `names` in it, or is in a protected place.
    /// Only the part below the root counts, so that a workspace may itself be in `.claude/`.
    fn is_among(&self, names: &[&str], path: &Path) -> bool {
        let below = path.strip_prefix(&self.root).unwrap_or(path);
        below
            .iter()
            .any(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
            || self
                .protected
                .iter()
                .any(|folder| paths::is_under(path, folder))
    }

    /// `path` as a tool should be given it: from the current directory, where it is under the root.
    pub fn shown(&self, path: &Path) -> String {
        let mut ups = self
            .cwd
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.root))
            .enumerate();
        let relative = ups.find_map(|(up, folder)| {
            Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(folder).ok()?))
        });
        match relative {
            Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
            relative => relative.as_deref().unwrap_or(path).display().to_string(),
        }
    }
}

impl Anchors for Workspace {
    fn anchor(&self, path: &str) -> [PathBuf; 2] {
        let written = paths::normalize(&paths::absolute(Path::new(path), &self.root));
        let resolved = paths::resolve(&written).unwrap_or_else(|_| written.clone());
        [written, resolved]
    }
}

fn existing_folder(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    if path.is_dir() {
        Ok(path)
    } else {
        Err(io::ErrorKind::NotADirectory.into())
    }
}

/// Follows a linked work tree's `.git` file. The repository must point back at it, since anyone
/// can ship a file that claims to belong to a repository that the user trusts.
fn shared_git_directory(dot_git: &Path) -> Option<PathBuf> {
    let own = follow(dot_git, "gitdir:")?;
    let shared = own
        .parent()
        .filter(|parent| parent.ends_with("worktrees"))?
        .parent()?;
    (follow(&own.join("gitdir"), "")? == dot_git).then(|| shared.to_owned())
}

/// Where one of git's files that hold a path leads.
fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = files::read_text(file, MAX_POINTER_BYTES).ok()?;
    file.parent()?
        .join(text.strip_prefix(prefix)?.trim())
        .canonicalize()
        .ok()
}
