//! `/skills`.

use agent_protocol::text::shortened;

use super::{Run, table};
use crate::{
    Error,
    settings::{SettingsFile, SettingsScope},
    skills::Skill,
};

const DISABLED: &str = "skills.disabled";
const NONE: &str = "There are no skills. Write one in .agent/skills/NAME/SKILL.md, or find some \
    with /plugins.";

impl Run<'_> {
    pub(super) async fn skills(&self, arguments: &str) -> Result<String, Error> {
        match Vec::from_iter(arguments.to_lowercase().split_whitespace())[..] {
            [] => Ok(self.list_skills()),
            ["enable", name] => self.switch_skill(name, true).await,
            ["disable", name] => self.switch_skill(name, false).await,
            _ => Err(Error::Usage(
                "write `/skills`, `/skills enable NAME` or `/skills disable NAME`".to_owned(),
            )),
        }
    }

    pub(super) fn skill_orders(&self) -> Vec<String> {
        let library = self.loader.wiring.library();
        let orders = library.all().map(|skill| match skill.is_enabled {
            true => format!("disable {}", skill.name),
            false => format!("enable {}", skill.name),
        });
        orders.collect()
    }

    fn list_skills(&self) -> String {
        let library = self.loader.wiring.library();
        let rows = table(library.all().map(|skill| {
            [
                skill.name.clone(),
                skill.root.owner.to_string(),
                state(skill).to_owned(),
                shortened(&skill.recipe.description, 50),
            ]
        }));
        if rows.is_empty() {
            return NONE.to_owned();
        }
        let ignoring = library.all().filter(|it| !it.recipe.ignored.is_empty());
        let notes = ignoring.map(|skill| {
            let ignored = skill.recipe.ignored.join(", ");
            format!("Ignored in `{}`: {ignored}.", skill.name)
        });
        Vec::from_iter([rows].into_iter().chain(notes)).join("\n")
    }

    async fn switch_skill(&self, name: &str, enabled: bool) -> Result<String, Error> {
        let find = || self.loader.wiring.library().find(name).cloned();
        let missing = || Error::Usage(format!("there is no skill `{name}`. See /skills"));
        let skill = find().ok_or_else(missing)?;
        let (place, scope) = (&self.loader.plugins.place, SettingsScope::User);
        let names = [skill.name.clone(), skill.full_name()];
        match enabled {
            true => SettingsFile::edit_list(place, scope, DISABLED, &[], &names)?,
            false => SettingsFile::edit_list(place, scope, DISABLED, &names[..1], &[])?,
        };
        self.loader.take_in_changes(self.session).await?;
        if find().is_some_and(|skill| skill.is_enabled != enabled) {
            return Ok(format!(
                "Saved that in your settings, but a pattern, this project or a flag overrules it. \
                 See `/settings {DISABLED}`."
            ));
        }
        let state = if enabled { "enabled" } else { "disabled" };
        Ok(format!("The {} `{}` is {state}.", skill.noun(), skill.name))
    }
}

fn state(skill: &Skill) -> &'static str {
    match (skill.recipe.for_user, skill.recipe.for_model) {
        _ if !skill.is_enabled => "disabled",
        _ if skill.is_command => "command",
        (true, true) => "skill",
        (true, false) => "only for you",
        (false, true) => "only for the model",
        (false, false) => "for nobody",
    }
}
