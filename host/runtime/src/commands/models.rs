//! `/model`, `/provider`, `/effort` and `/logout`.

use std::{collections::HashSet, time::Duration};

use agent_protocol::{Choice, Choices, Effort, Level, text::count};
use agent_providers::{KeySource, Listed, ServerError};
use serde_json::Value;

use super::Run;
use crate::{
    Error,
    offers::without_asking,
    settings::{SettingsFile, SettingsScope},
};

/// How far back the list of models looks for ones that were used.
const RECENT_SESSIONS: usize = 30;
/// After this, a picker opens with what a server listed the last time.
const PATIENCE: Duration = Duration::from_secs(4);
const SAVE: &str = "--save";
const DEFAULT_EFFORT: &str = "default";

impl Run<'_> {
    /// What is known without asking a server.
    pub(super) fn known_models(&self) -> Choices {
        let models = self.loader.models();
        let providers = self.loader.known_providers().into_iter();
        let listed = providers.map(|it| (without_asking(&models, &it), it.name));
        self.model_choices(None, listed)
    }

    async fn offered_models(&self, only: Option<&str>) -> Choices {
        let offers = self.loader.offers(only, PATIENCE).await.offers;
        for problem in offers.iter().filter_map(|offer| offer.problem.as_ref()) {
            if !matches!(problem, ServerError::NotOffered(_)) {
                self.session.notify(Level::Warning, problem.to_string());
            }
        }
        self.model_choices(only, offers.into_iter().map(|it| (it.models, it.provider)))
    }

    /// The current one, those of recent sessions, and then those of each provider.
    fn model_choices(
        &self,
        only: Option<&str>,
        listed: impl Iterator<Item = (Vec<Listed>, String)>,
    ) -> Choices {
        let (current, settings) = (self.session.setup().model(), self.loader.settings());
        let mut seen = HashSet::new();
        let recent = self.sessions().recent_models(RECENT_SESSIONS);
        let mut used = Vec::from_iter(current.iter().cloned().chain(recent));
        used.retain(|model| only.is_none_or(|name| model.starts_with(&format!("{name}:"))));
        used.retain(|model| seen.insert(model.clone()));
        let used = used.into_iter().map(|model| {
            let detail = match self.loader.wiring.provider(&settings, Some(&model)) {
                Ok(model) => format!("{} window", count(model.context_window())),
                Err(_) => "not set up".to_owned(),
            };
            Choice::new(model, detail)
        });
        let listed = listed.flat_map(|(models, provider)| {
            models.into_iter().map(move |model| {
                Choice::new(format!("{provider}:{}", model.id), model.facts.summary())
            })
        });
        let listed = listed.filter(|option| seen.insert(option.label.clone()));
        Choices::from_iter(used.chain(listed))
            .on(&current.unwrap_or_default())
            .with_text()
    }

    pub(super) async fn model(&self, arguments: &str) -> Result<String, Error> {
        let (typed, save) = without_save(arguments);
        if let Some(flag) = typed.split_whitespace().find(|it| it.starts_with('-')) {
            return Err(Error::Usage(format!(
                "`{flag}` is no part of a model's name. Write /model PROVIDER:MODEL [{SAVE}]."
            )));
        }
        let model = match self.session.setup().model() {
            Some(current) if save && typed.is_empty() => current,
            _ if !typed.is_empty() => typed,
            _ => {
                let title = "Choose a model, or type PROVIDER:MODEL";
                let choices = self.offered_models(None).await;
                match self.typed_or_picked("", title, choices).await {
                    Ok(model) => model,
                    Err(text) => return Ok(text),
                }
            }
        };
        self.switch_model(&model, save)
    }

    fn switch_model(&self, model: &str, save: bool) -> Result<String, Error> {
        let settings = self.loader.settings();
        let provider = self.loader.wiring.provider(&settings, Some(model));
        let provider = provider.map_err(Error::Usage)?;
        let name = provider.origin().to_string();
        self.session.set_provider(provider);
        let lasting = self.save_or_hint("model", name.as_str().into(), save)?;
        Ok(format!("The model is now {name}. {lasting}"))
    }

    /// A sentence on how long the choice lasts. The command has the name of the setting.
    pub(super) fn save_or_hint(
        &self,
        key: &str,
        value: Value,
        save: bool,
    ) -> Result<String, Error> {
        if !save {
            return Ok(format!("`/{key} {SAVE}` keeps it for later runs."));
        }
        self.save(key, value)?;
        Ok(match self.effective()?.layers_of(key)[..] {
            [layer @ ("project" | "local")] => {
                format!("It is saved, but the {layer} settings override it here.")
            }
            ["environment"] => "It is saved, but AGENT_MODEL overrides it.".to_owned(),
            _ => "It is saved for later runs.".to_owned(),
        })
    }

    pub(super) fn save(&self, key: &str, value: Value) -> Result<(), Error> {
        let place = &self.loader.plugins.place;
        let warnings = SettingsFile::set(place, SettingsScope::User, key, value)?;
        warnings.into_iter().for_each(|it| self.session.warn(it));
        Ok(())
    }

    pub(super) fn providers(&self) -> Choices {
        let providers = self.loader.known_providers().into_iter();
        let options = providers.map(|provider| Choice::new(provider.name, provider.state));
        let current = self.session.setup().model().unwrap_or_default();
        Choices::from_iter(options).on(current.split(':').next().unwrap_or_default())
    }

    pub(super) async fn provider(&self, typed: &str) -> Result<String, Error> {
        let picked = self.typed_or_picked(typed, "Choose a provider", self.providers());
        let name = match picked.await {
            Ok(name) => self.loader.provider_named(&name)?,
            Err(text) => return Ok(text),
        };
        let title = format!("Choose a model of {name}, or type its id");
        let choices = self.offered_models(Some(&name)).await;
        match self.typed_or_picked("", &title, choices).await {
            Ok(model) if model.starts_with(&format!("{name}:")) => self.switch_model(&model, false),
            Ok(id) => self.switch_model(&format!("{name}:{id}"), false),
            Err(text) => Ok(text),
        }
    }

    pub(super) fn efforts(&self) -> Choices {
        let default = (DEFAULT_EFFORT, "leaves it to the model");
        let levels = Effort::ALL.map(|effort| (effort.name(), effort.description()));
        let options = [default].into_iter().chain(levels);
        let options = options.map(|(name, description)| Choice::new(name, description));
        Choices::from_iter(options).on(self.effort_name())
    }

    fn effort_name(&self) -> &'static str {
        let effort = self.session.setup().effort;
        effort.map_or(DEFAULT_EFFORT, Effort::name)
    }

    pub(super) async fn effort(&self, arguments: &str) -> Result<String, Error> {
        let (mut typed, save) = without_save(arguments);
        if save && typed.is_empty() {
            typed = self.effort_name().to_owned();
        }
        let title = "Choose how hard the model thinks";
        let effort: Option<Effort> = match self.typed_or_picked(&typed, title, self.efforts()).await
        {
            Ok(name) if name.eq_ignore_ascii_case(DEFAULT_EFFORT) => None,
            Ok(name) => Some(name.parse().map_err(Error::Usage)?),
            Err(text) => return Ok(text),
        };
        self.session.set_effort(effort);
        let lasting = self.save_or_hint("effort", effort.map(Effort::name).into(), save)?;
        Ok(match effort {
            Some(effort) => format!("The effort is now {effort}. {lasting}"),
            None => format!("The effort is now the model's own. {lasting}"),
        })
    }

    pub(super) fn providers_with_saved_keys(&self) -> Result<Vec<String>, Error> {
        let keys = self.loader.models().keys();
        keys.providers().map_err(Error::failed)
    }

    pub(super) async fn logout(&self, typed: &str) -> Result<String, Error> {
        let saved = self.providers_with_saved_keys()?;
        if saved.is_empty() {
            return Ok("No key is saved. One in the environment lasts until you unset it.".into());
        }
        let choices = Choices::from_iter(saved.clone());
        let typed = match self
            .typed_or_picked(typed, "Delete the key of", choices)
            .await
        {
            Ok(name) => name,
            Err(text) => return Ok(text),
        };
        let Some(name) = saved.iter().find(|it| it.eq_ignore_ascii_case(&typed)) else {
            return Err(Error::Usage(format!(
                "No key is saved for `{typed}`. Choose from {}.",
                saved.join(", ")
            )));
        };
        let keys = self.loader.models().keys();
        keys.forget(name).map_err(Error::failed)?;
        let current = self.session.setup().model();
        if let Some(model) = current.filter(|model| model.starts_with(&format!("{name}:"))) {
            let settings = self.loader.settings();
            match self.loader.wiring.provider(&settings, Some(&model)) {
                Ok(provider) => self.session.set_provider(provider),
                Err(problem) => self.session.lose_provider(problem),
            }
        }
        let mut providers = self.loader.known_providers().into_iter();
        let left = match providers.find(|it| it.name == *name).and_then(|it| it.key) {
            Some(KeySource::Variable(variable)) => format!("The key in {variable} now applies."),
            _ => "It stays valid until you revoke it with the provider.".to_owned(),
        };
        Ok(format!("The saved key of {name} is deleted. {left}"))
    }
}

/// The arguments apart from the flag, and whether that is among them.
fn without_save(arguments: &str) -> (String, bool) {
    let arguments = arguments.trim();
    let rest = arguments
        .strip_suffix(SAVE)
        .or(arguments.strip_prefix(SAVE));
    (rest.unwrap_or(arguments).trim().to_owned(), rest.is_some())
}
