//! `/model`, `/provider`, `/mode` and `/tools`, whose choices hold until the agent ends.

use agent_protocol::{Choice, Choices, Mode, text::headline};

use super::{Run, table};
use crate::Error;

/// How far back the list of models looks for ones that were used.
const RECENT_SESSIONS: usize = 30;
const ALL_TOOLS: &str = "all";

impl Run<'_> {
    /// The current one, those of recent sessions, and those that the settings name.
    pub(super) fn models(&self, provider: Option<&str>) -> Choices {
        let current = self.session.setup().model();
        let settings = self.loader.settings();
        let recent = self.sessions().recent_models(RECENT_SESSIONS);
        let known = agent_providers::catalogue(&settings.providers, &env);
        let known = known.into_iter().flat_map(|provider| provider.models);
        let mut options = Vec::<Choice>::new();
        for model in current.iter().cloned().chain(recent).chain(known) {
            let fits = provider.is_none_or(|name| model.starts_with(&format!("{name}:")));
            if !fits || options.iter().any(|option| option.label == model) {
                continue;
            }
            let detail = match self.loader.wiring.provider(&settings, Some(&model)) {
                Ok(model) => format!("{}k window", model.context_window() / 1000),
                Err(_) => "not set up".to_owned(),
            };
            options.push(Choice {
                detail,
                ..model.into()
            });
        }
        Choices {
            or_text: true,
            ..Choices::from_iter(options).on(&current.unwrap_or_default())
        }
    }

    pub(super) async fn model(&self, typed: &str) -> Result<String, Error> {
        let title = "Choose a model, or type PROVIDER:MODEL";
        match self.typed_or_picked(typed, title, self.models(None)).await {
            Ok(model) => self.switch_model(&model),
            Err(text) => Ok(text),
        }
    }

    fn switch_model(&self, model: &str) -> Result<String, Error> {
        let settings = self.loader.settings();
        let provider = self.loader.wiring.provider(&settings, Some(model));
        let provider = provider.map_err(Error::Usage)?;
        let name = provider.origin().to_string();
        self.session.set_provider(provider);
        Ok(format!("The model is now {name}."))
    }

    pub(super) fn providers(&self) -> Choices {
        let providers = agent_providers::catalogue(&self.loader.settings().providers, &env);
        let options = providers.into_iter().map(|provider| Choice {
            detail: provider.state,
            ..provider.name.into()
        });
        let current = self.session.setup().model().unwrap_or_default();
        Choices::from_iter(options).on(current.split(':').next().unwrap_or_default())
    }

    pub(super) async fn provider(&self, typed: &str) -> Result<String, Error> {
        let choices = self.providers();
        let names = Vec::from_iter(choices.options.iter().map(|option| option.label.clone()));
        let name = match self
            .typed_or_picked(typed, "Choose a provider", choices)
            .await
        {
            Ok(name) => name,
            Err(text) => return Ok(text),
        };
        let Some(name) = names.iter().find(|known| known.eq_ignore_ascii_case(&name)) else {
            let names = names.join(", ");
            return Err(Error::Usage(format!(
                "There is no provider `{name}`. Choose from {names}, or add one to the settings."
            )));
        };
        let title = format!("Choose a model of {name}, or type its id");
        match self
            .typed_or_picked("", &title, self.models(Some(name)))
            .await
        {
            Ok(model) if model.starts_with(&format!("{name}:")) => self.switch_model(&model),
            Ok(id) => self.switch_model(&format!("{name}:{id}")),
            Err(text) => Ok(text),
        }
    }

    pub(super) async fn mode(&self, typed: &str) -> Result<String, Error> {
        let options = Mode::ALL.map(|mode| Choice {
            detail: mode.description().to_owned(),
            ..mode.name().to_owned().into()
        });
        let choices = Choices::from_iter(options).on(self.session.mode().name());
        let mode: Mode = match self.typed_or_picked(typed, "Choose a mode", choices).await {
            Ok(name) => name.parse().map_err(Error::Usage)?,
            Err(text) => return Ok(text),
        };
        self.session.set_mode(mode);
        Ok(format!("The mode is now {mode}: {}.", mode.description()))
    }

    pub(super) async fn tools(&self, list: &str) -> Result<String, Error> {
        if !list.is_empty() {
            let names = list.split([',', ' ']).filter(|name| !name.is_empty());
            let names = (list != ALL_TOOLS).then(|| names.map(str::to_owned).collect());
            self.session.set_tools(names).map_err(Error::Usage)?;
        }
        let (setup, plugins) = (self.session.setup(), self.loader.running().await);
        let rows = setup.tools.iter().map(|offered| {
            let spec = offered.tool().spec();
            let owner = plugins
                .iter()
                .find(|plugin| plugin.contributions().tools.contains(spec));
            let owner = owner.map_or("built in".to_owned(), |it| format!("plugin {}", it.name()));
            let purpose = spec.description.split(". ").next().unwrap_or_default();
            [spec.name.clone(), owner, headline(purpose)]
        });
        let mut text = table(rows);
        if setup.tools.len() < self.session.available_tools().len() {
            text += "\n\nOthers are left out. `/tools all` offers them again.";
        }
        Ok(text)
    }

    /// Ways to finish the last name of a list.
    pub(super) fn tool_lists(&self, typed: &str) -> Vec<String> {
        let done = typed.trim_end_matches(|c| c != ',' && c != ' ');
        let all = done.is_empty().then(|| ALL_TOOLS.to_owned());
        let names = all.into_iter().chain(self.session.available_tools());
        names.map(|name| format!("{done}{name}")).collect()
    }
}

fn env(name: &str) -> Option<String> {
    std::env::var(name).ok()
}
