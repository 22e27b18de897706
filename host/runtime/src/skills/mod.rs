//! Skills and Markdown commands: text that enters the conversation when it is called for.

mod arguments;
mod command;
#[cfg(test)]
mod fuzz;
mod skill;
mod tool;

use std::sync::Arc;

use agent_core::permissions::{Target, Zone, wildcard_match};
use agent_packages::{Kind, Recipe};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{skill::Skill, tool::NAME as TOOL};
use crate::markdown::{MarkdownFile, MarkdownFiles};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `disabled`")]
pub(crate) struct SkillSettings {
    /// Skills and Markdown commands, each as `name` or `owner:name`, with `*` for any text.
    pub(crate) disabled: Vec<String>,
}

/// The skills and then the commands, also those that are turned off. No two have one name.
#[derive(Default, PartialEq)]
pub(crate) struct Library(Vec<Arc<Skill>>);

impl Library {
    pub(crate) fn load(files: &mut MarkdownFiles<'_>, settings: &SkillSettings) -> Self {
        let mut library = Self::default();
        let project = files.plugins.place.root().to_owned();
        for kind in [Kind::Skills, Kind::Commands] {
            files.each(kind, |file| {
                let recipe = match kind {
                    Kind::Skills => Recipe::of_skill(&file.name, &file.text)?,
                    _ => Recipe::of_command(&file.name, &file.text)?,
                };
                let MarkdownFile {
                    root, path, bounds, ..
                } = file;
                let mut skill = Skill {
                    name: recipe.name.clone(),
                    is_command: kind == Kind::Commands,
                    is_enabled: true,
                    recipe,
                    root,
                    path,
                    bounds,
                    project: project.clone(),
                };
                let names = [skill.name.clone(), skill.full_name()];
                skill.is_enabled = !settings.disabled.iter().any(|pattern| {
                    let pattern = pattern.trim().trim_start_matches('/').to_lowercase();
                    names.iter().any(|name| wildcard_match(&pattern, name))
                });
                library.add(skill)
            });
        }
        library
    }

    /// The first to have a name keeps it, so nobody can put a skill in the place of the user's.
    fn add(&mut self, mut skill: Skill) -> Result<(), String> {
        // Installers put a copy or a link in the folder of each agent that they know.
        let is_copy = |it: &Skill| it.recipe == skill.recipe && it.is_enabled == skill.is_enabled;
        if self.all().any(is_copy) {
            return Ok(());
        }
        let holder = |name: &str| self.all().find(|other| other.name == name);
        if holder(&skill.name).is_some() {
            skill.name = skill.full_name();
        }
        if let Some(other) = holder(&skill.name) {
            return Err(format!(
                "{} has the name `{}`; give it another",
                other.path.display(),
                skill.recipe.name
            ));
        }
        self.0.push(Arc::new(skill));
        Ok(())
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Skill> {
        self.0.iter().map(Arc::as_ref)
    }

    fn enabled(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.0.iter().filter(|skill| skill.is_enabled)
    }

    /// Its owner's name can come first, as it does where one of a plugin's skills names another.
    pub(crate) fn find(&self, name: &str) -> Option<&Arc<Skill>> {
        let name = name.trim().trim_start_matches('/').to_lowercase();
        let exact = self.0.iter().find(|skill| skill.name == name);
        exact.or_else(|| self.0.iter().find(|skill| skill.full_name() == name))
    }

    /// The whole of a skill, for the system prompt of a subagent.
    pub(crate) fn preloaded(&self, name: &str) -> Option<String> {
        let skill = self.find(name).filter(|it| it.is_for_model())?;
        Some(skill.text("", "", usize::MAX))
    }

    /// The folders outside the workspace that their instructions can send the model to.
    pub(crate) fn lent_folders(&self) -> Vec<Target> {
        let mut folders = Vec::new();
        for skill in self.enabled().filter(|skill| skill.has_files()) {
            if skill.bounds.zone != Zone::Workspace && !folders.contains(&skill.bounds) {
                folders.push(skill.bounds.clone());
            }
        }
        folders
    }
}
