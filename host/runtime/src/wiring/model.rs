//! Finds the provider of a session's model.

use std::sync::Arc;

use agent_core::Provider;
use agent_providers::{Models, Script};

use super::Wiring;
use crate::settings::Settings;

impl Wiring {
    /// For `model`, or else for the configured one.
    pub(crate) fn provider(
        &self,
        settings: &Settings,
        model: Option<&str>,
    ) -> Result<Arc<dyn Provider>, String> {
        if let Some(own) = &self.options.native.provider
            && model.is_none_or(|model| model == own.origin().to_string())
        {
            return Ok(own.clone());
        }
        let default = model.is_none().then(|| self.default_model(settings));
        let default = default.flatten();
        let model = model
            .or(settings.model.as_deref())
            .or(self.last_model.as_deref())
            .or(default.as_deref())
            .ok_or(agent_providers::NO_MODEL)?;
        if let Some(file) = Script::file_of(model) {
            return Ok(Arc::new(Script::open(file, self.workspace().cwd())?));
        }
        if let Some(provider) = self.plugged.find(model, settings) {
            return provider;
        }
        let provider = self.models(settings).connect(model);
        provider.map_err(|error| error.to_string())
    }

    /// The model that stands in where none is named.
    pub(crate) fn default_model(&self, settings: &Settings) -> Option<String> {
        let is_named = settings.model.is_some() || self.last_model.is_some();
        let applies = self.options.default_model && !is_named;
        applies.then(|| self.models(settings).default_model())?
    }

    pub(crate) fn models(&self, settings: &Settings) -> Models {
        Models::new(settings.providers.clone(), self.surroundings.home.clone())
    }
}
