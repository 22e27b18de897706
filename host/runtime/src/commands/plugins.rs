//! `/plugins` and `/reload`.

use agent_core::Source;
use agent_protocol::{Answer, Choice, Choices, Expected};

use super::{Pick, Run, market::Errand};
use crate::{
    Error,
    plugins::{Listed, Origin, State},
    settings::{SettingsFile, SettingsScope},
};

const DISABLED: &str = "plugins.disabled";
/// On a plugin's page. The whole log is one step further.
const LOG_LINES: usize = 5;
const WHOLE_LOG_LINES: usize = 200;

#[derive(Clone, Copy)]
enum Step {
    Trust,
    Untrust,
    Enable,
    Disable,
    Reload,
    Log,
    Back,
}

impl Step {
    fn all_for(plugin: &Listed, is_for_now: bool) -> Vec<Self> {
        let has_record = matches!(plugin.origin, Origin::User | Origin::Project) && plugin.running;
        let steps = [
            (
                Self::Trust,
                matches!(plugin.state, State::Untrusted | State::Changed(_)),
            ),
            (Self::Enable, plugin.state == State::Disabled),
            (Self::Reload, plugin.state != State::Disabled),
            (Self::Disable, plugin.state != State::Disabled),
            (Self::Untrust, has_record || is_for_now),
            (Self::Log, true),
            (Self::Back, true),
        ];
        let steps = steps.into_iter().filter(|(_, applies)| *applies);
        steps.map(|(step, _)| step).collect()
    }

    fn label(self) -> &'static str {
        match self {
            Self::Trust => "Review and trust",
            Self::Untrust => "Withdraw trust",
            Self::Enable => "Enable",
            Self::Disable => "Disable",
            Self::Reload => "Reload",
            Self::Log => "Show the log",
            Self::Back => "Back",
        }
    }
}

impl Run<'_> {
    pub(super) async fn reload(&self) -> Result<String, Error> {
        self.loader.reload_now(self.session).await?;
        Ok(match &self.session.setup().scene.plugins[..] {
            [] => "Reloaded. Plugins: none.".to_owned(),
            names => format!("Reloaded. Plugins: {}.", names.join(", ")),
        })
    }

    pub(super) async fn plugin_choices(&self) -> Result<Choices, Error> {
        let (plugins, _) = self.loader.plugins.list().await?;
        Ok(plugins.iter().map(choice).collect())
    }

    pub(super) async fn plugins(&self, mut name: &str) -> Result<String, Error> {
        let (plugins, _) = self.loader.plugins.list().await?;
        let errands = if self.session.attended() {
            &Errand::ALL[..]
        } else {
            &[]
        };
        let rows = errands.iter().map(|errand| errand.choice());
        let rows = Choices::from_iter(rows.chain(plugins.iter().map(choice)));
        loop {
            let plugin = match std::mem::take(&mut name) {
                "" => match self.pick("Plugins", rows.clone()).await {
                    Pick::Chosen(index, _) => match errands.get(index) {
                        Some(&errand) => return self.run_errand(errand).await,
                        None => &plugins[index - errands.len()],
                    },
                    Pick::Typed(_) => continue,
                    Pick::Instead(text) => return Ok(text),
                },
                name => named(&plugins, name)?,
            };
            let is_for_now = self.loader.plugins.is_for_now(&plugin.name);
            let (page, steps) = (self.page(plugin).await, Step::all_for(plugin, is_for_now));
            let labels = steps.iter().map(|step| step.label().to_owned()).collect();
            let step = match self.ask(&page, Expected::Choice(labels)).await {
                Some(Answer::Choice { index }) if index < steps.len() => steps[index],
                Some(_) => return Ok(String::new()),
                None => return Ok(page),
            };
            if let Some(outcome) = self.take(step, plugin).await? {
                return Ok(outcome);
            }
        }
    }

    async fn page(&self, plugin: &Listed) -> String {
        let log = self.last_of_log(&plugin.name, LOG_LINES).await;
        let log = log.map(|log| format!("\n\nIts log ends:\n{log}"));
        plugin.describe() + &log.unwrap_or_default()
    }

    async fn last_of_log(&self, name: &str, count: usize) -> Option<String> {
        let log = self.loader.plugins.log(name).await.ok()?;
        let lines = Vec::from_iter(log.lines().map(|line| format!("  {line}")));
        (!lines.is_empty()).then(|| lines[lines.len().saturating_sub(count)..].join("\n"))
    }

    /// `None` goes back to the list.
    async fn take(&self, step: Step, plugin: &Listed) -> Result<Option<String>, Error> {
        let name = &plugin.name;
        Ok(Some(match step {
            Step::Back => return Ok(None),
            Step::Trust => self.trust(name).await?,
            Step::Untrust if plugin.origin == Origin::Folder => {
                self.loader.plugins.dismiss(name);
                self.loader.take_in_changes(self.session).await?;
                format!("`{name}` is unloaded.")
            }
            Step::Untrust => {
                self.loader.plugins.untrust(name)?;
                self.loader.clone().refresh(self.session).await;
                format!("`{name}` is no longer trusted.")
            }
            Step::Enable => self.switch(name, true).await?,
            Step::Disable => self.switch(name, false).await?,
            Step::Reload => {
                self.loader.restart(name, self.session).await?;
                format!("Reloaded `{name}`.")
            }
            Step::Log => {
                let log = self.last_of_log(name, WHOLE_LOG_LINES).await;
                log.unwrap_or_else(|| format!("`{name}` has logged nothing."))
            }
        }))
    }

    async fn switch(&self, name: &str, enabled: bool) -> Result<String, Error> {
        let place = &self.loader.plugins.place;
        let (items, scope) = ([name.to_owned()], SettingsScope::User);
        match enabled {
            true => SettingsFile::edit_list(place, scope, DISABLED, &[], &items)?,
            false => SettingsFile::edit_list(place, scope, DISABLED, &items, &[])?,
        };
        self.loader.clone().refresh(self.session).await;
        if self.loader.settings().plugins.disables(name) == enabled {
            return Ok(format!(
                "Saved that in your settings, but this project or a flag sets `{DISABLED}`."
            ));
        }
        let state = if enabled { "enabled" } else { "disabled" };
        Ok(format!("`{name}` is {state}."))
    }
}

fn choice(plugin: &Listed) -> Choice {
    let Listed {
        state,
        origin,
        description,
        ..
    } = plugin;
    Choice::new(
        plugin.name.clone(),
        format!("{} · {origin} · {description:.200}", state.name()),
    )
}

fn named<'a>(plugins: &'a [Listed], name: &str) -> Result<&'a Listed, Error> {
    let namesakes = plugins
        .iter()
        .filter(|it| it.name.eq_ignore_ascii_case(name));
    let plugin = namesakes.min_by_key(|plugin| plugin.state == State::Shadowed);
    plugin.ok_or_else(|| Error::Usage(format!("There is no plugin `{name}`. See /plugins.")))
}
