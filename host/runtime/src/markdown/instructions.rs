//! The system prompt, and the `AGENTS.md` files that add to it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::{
    Instructions, Session, Tier,
    permissions::{Access, Anchors, Target},
};
use agent_protocol::Part;
use agent_system::{Workspace, files};

use crate::settings::Prompt;

const BASE: &str = include_str!("system_prompt.txt").trim_ascii_end();
const SMALL_BASE: &str = include_str!("system_prompt_small.txt").trim_ascii_end();

/// In each folder, the first of these that exists.
const NAMES: [&str; 6] = [
    "AGENTS.md",
    "agents.md",
    "Agents.md",
    "AGENTS.MD",
    "CLAUDE.md",
    "claude.md",
];
const MAX_FILE_BYTES: u64 = 256_000;

pub(crate) struct InstructionFiles {
    pub(crate) home: PathBuf,
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) prompt: Prompt,
    /// Whether the project's own files apply.
    pub(crate) project: bool,
}

impl Instructions for InstructionFiles {
    /// What changes least comes first, so that providers' caches keep the most.
    fn system_prompt(&self, session: &Session) -> String {
        let (root, cwd) = (self.workspace.root(), self.workspace.cwd());
        let base = match session.setup().tier() {
            Tier::Small => SMALL_BASE,
            _ => BASE,
        };
        let mut sections = vec![self.prompt.base.as_deref().unwrap_or(base).to_owned()];
        sections.push(format!(
            "System: {}\nWorkspace: {}\nCurrent directory: {}",
            std::env::consts::OS,
            root.display(),
            cwd.display()
        ));
        let users = instructions_in(&self.home).map(|file| (file, &*self.home));
        let projects = self
            .folders_down_to(cwd)
            .into_iter()
            .filter_map(instructions_in)
            .map(|file| (file, root));
        let listed = self.prompt.files.iter().map(|file| self.listed(file));
        for (file, root) in users.into_iter().chain(projects).chain(listed) {
            sections.extend(self.load(&file, root, session));
        }
        sections.extend(self.prompt.append.clone());
        sections.retain(|section| !section.trim().is_empty());
        sections.join("\n\n")
    }

    fn governing(&self, target: &Target, session: &Session) -> Vec<Part> {
        let mut folders = self.folders_down_to(&target.path);
        folders.retain(|folder| !self.workspace.cwd().starts_with(folder) && folder.is_dir());
        let parts = folders
            .into_iter()
            .filter_map(instructions_in)
            .filter_map(|file| {
                let text = self.load(&file, self.workspace.root(), session)?;
                Some(Part::Context {
                    source: self.workspace.shown(&file),
                    text,
                })
            });
        parts.collect()
    }
}

impl InstructionFiles {
    /// From the workspace's root to `path` itself.
    fn folders_down_to<'a>(&self, path: &'a Path) -> Vec<&'a Path> {
        let inside = |folder: &&Path| self.project && folder.starts_with(self.workspace.root());
        let mut folders: Vec<_> = path.ancestors().take_while(inside).collect();
        folders.reverse();
        folders
    }

    /// A file that `prompt.files` names, and the root that it must stay in.
    fn listed(&self, file: &str) -> (PathBuf, &Path) {
        let [file, _] = self.workspace.anchor(file);
        let root = if file.starts_with(&self.home) {
            &self.home
        } else {
            self.workspace.root()
        };
        (file, root)
    }

    /// A file that cannot be used gets a warning, and the turn goes on without it.
    fn load(&self, file: &Path, root: &Path, session: &Session) -> Option<String> {
        match self.read(file, root, session) {
            Ok(text) if text.is_empty() => None,
            Ok(text) => Some(format!(
                "# Instructions from {}\n\n{text}",
                self.workspace.shown(file)
            )),
            Err(problem) => {
                session.warn(format!(
                    "Skipped the instructions in {}: {problem}.",
                    file.display()
                ));
                None
            }
        }
    }

    fn read(
        &self,
        file: &Path,
        root: &Path,
        session: &Session,
    ) -> Result<String, Box<dyn std::error::Error>> {
        let target = self.workspace.target(file)?;
        if !target.path.starts_with(root) {
            return Err(format!(
                "it leads outside {}; put a copy there instead",
                root.display()
            )
            .into());
        }
        if let Some(refusal) = session.refusal("read", &Access::Read(target.clone())) {
            return Err(refusal.into());
        }
        let bytes = files::read(&target, MAX_FILE_BYTES)?;
        Ok(super::text(&bytes)?.trim().to_owned())
    }
}

fn instructions_in(folder: &Path) -> Option<PathBuf> {
    NAMES
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.symlink_metadata().is_ok())
}
