//! From a model's name, the settings and the environment to a provider that is ready to ask.

mod built_in;
mod catalogue;
mod endpoint;
mod name;
mod owners;
mod settings;
#[cfg(test)]
mod tests;
mod variables;

use std::{collections::BTreeMap, sync::Arc};

use agent_core::Provider;

pub use catalogue::{KnownProvider, catalogue};
pub(crate) use endpoint::{Endpoint, Key};
pub use owners::key_owner_urls;
pub use settings::{Api, ModelSettings, ProviderSettings};
pub use variables::key_variables;

use crate::client::Client;
use variables::Env;

pub const NO_MODEL: &str = r#"No model is configured. Name one as PROVIDER:MODEL with -m, with
AGENT_MODEL, or for good with `agent config set model PROVIDER:MODEL`.

A hosted model needs its provider's key:
  export ANTHROPIC_API_KEY=...    then  agent -m anthropic:claude-sonnet-5-6
  export OPENAI_API_KEY=...       then  agent -m openai:gpt-6.2-sol
  export OPENROUTER_API_KEY=...   then  agent -m openrouter:VENDOR/MODEL

A local server, such as llama.cpp, Ollama or vLLM, needs its address:
  agent config set providers.local.baseUrl http://127.0.0.1:8080/v1
  agent config set model local:MODEL

For a tour that needs no model, run `agent demo`."#;

/// Why a model cannot be used, and what to set so that it can.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

/// The provider for `PROVIDER:MODEL`, or for a bare id whose provider is clear. It does no I/O.
pub fn connect(
    model: &str,
    providers: &BTreeMap<String, ProviderSettings>,
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<Arc<dyn Provider>, ConfigError> {
    Ok(Arc::new(Client::new(resolve(model, providers, env)?)))
}

fn resolve(
    model: &str,
    providers: &BTreeMap<String, ProviderSettings>,
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<Endpoint, ConfigError> {
    let origin = name::parse(model, providers)?;
    let settings = providers.get(&origin.provider).cloned();
    Endpoint::new(origin, settings.unwrap_or_default(), Env(env))
}
