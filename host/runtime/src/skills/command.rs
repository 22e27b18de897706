//! Each skill and Markdown command as a slash command.

use std::sync::Arc;

use agent_core::{Command, Session, permissions::Zone};
use agent_protocol::{CommandSpec, Part, Prompt, text::shortened};
use agent_system::Workspace;
use async_trait::async_trait;

use super::{Library, Skill};
use crate::commands;

const MAX_DESCRIPTION_CHARS: usize = 160;

impl Library {
    /// One whose name another command has is called by its full name.
    pub(crate) fn add_commands(
        &self,
        mut commands: Vec<Arc<dyn Command>>,
        workspace: &Arc<Workspace>,
    ) -> Vec<Arc<dyn Command>> {
        for skill in self.enabled().filter(|skill| skill.recipe.for_user) {
            let mut taken = commands.iter().map(|other| &other.spec().name);
            let is_taken = commands::is_reserved(&skill.name)
                || taken.any(|other| other.eq_ignore_ascii_case(&skill.name));
            let name = match is_taken {
                true => skill.full_name(),
                false => skill.name.clone(),
            };
            let description = match &skill.recipe.hint {
                Some(hint) => format!("{hint} · {}", skill.recipe.description),
                None => skill.recipe.description.clone(),
            };
            commands.push(Arc::new(SkillCommand {
                spec: CommandSpec::new(name, shortened(&description, MAX_DESCRIPTION_CHARS)),
                skill: skill.clone(),
                workspace: workspace.clone(),
            }));
        }
        commands
    }
}

struct SkillCommand {
    spec: CommandSpec,
    skill: Arc<Skill>,
    workspace: Arc<Workspace>,
}

impl SkillCommand {
    /// The files that `@path` names. Only the user's own words can name one outside the workspace.
    fn mentions(&self, arguments: &str) -> Vec<String> {
        let zone = |path: &str| {
            let target = self.workspace.target(path).ok()?;
            target.path.exists().then_some(target.zone)
        };
        let typed = paths_in(arguments).filter(|path| zone(path).is_some());
        let written = paths_in(&self.skill.recipe.body);
        let written = written.filter(|path| zone(path) == Some(Zone::Workspace));
        typed.chain(written).map(str::to_owned).collect()
    }
}

fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .split_whitespace()
        .filter_map(|it| it.strip_prefix('@'));
    let paths = words.map(|word| word.trim_end_matches(['.', ',', ';', ':', ')', '?', '!']));
    paths.filter(|path| !path.is_empty())
}

#[async_trait]
impl Command for SkillCommand {
    fn spec(&self) -> &CommandSpec {
        &self.spec
    }

    async fn run(&self, arguments: &str, session: &Arc<Session>) -> Result<String, String> {
        let (setup, name) = (session.setup(), &self.spec.name);
        setup.provider.as_ref().map_err(String::clone)?;
        let text = self.skill.open(arguments, session);
        let instructions = Part::Context {
            source: format!("{} /{name}", self.skill.noun()),
            text: format!(
                "The user's /{name} stands for this request.\n\n{}",
                setup.redactor.redact(&text)
            ),
        };
        let typed = Part::text(format!("/{name} {arguments}").trim_end());
        let prompt = Prompt::from(vec![typed, instructions]).mentioning(self.mentions(arguments));
        session.send_restrained_prompt(prompt, self.skill.restraint());
        Ok(String::new())
    }
}
