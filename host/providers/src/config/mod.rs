//! From a model's name, the settings and the environment to all that a request needs.

mod address;
mod built_in;
mod endpoint;
mod facts;
mod keys;
mod limits;
mod name;
mod owners;
mod settings;
mod sources;
#[cfg(test)]
mod tests;
mod variables;

pub use address::base_url;
pub use built_in::{BUILT_INS, BuiltIn};
pub(crate) use endpoint::Endpoint;
pub(crate) use facts::parameters_in;
pub use facts::{Facts, Prices};
pub use keys::KeyStore;
pub(crate) use keys::SavedKey;
pub use limits::WindowSource;
pub(crate) use limits::{CONTEXT_WINDOW, MESSAGES_REPLY};
pub(crate) use name::parse as parse_name;
pub use owners::key_owner_urls;
pub use settings::{Api, ModelSettings, ProviderSettings};
pub(crate) use sources::Key;
pub use sources::KeySource;
pub(crate) use variables::Env;
pub use variables::key_variables;

pub const NO_MODEL: &str = r#"No model is configured. Run `agent setup`, or name one as
PROVIDER:MODEL with -m, with AGENT_MODEL, or with `agent config set model PROVIDER:MODEL`.

A hosted model needs its provider's key: ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or
OPENROUTER_API_KEY. With just one of them set, -p uses that provider's default model.

Ollama needs nothing but -m ollama:MODEL. Another local server needs its address:
  agent config set providers.local.baseUrl http://127.0.0.1:8080/v1
  agent config set model local:MODEL

For a tour that needs no model, run `agent demo`."#;

/// Why a model cannot be used, and what to set so that it can.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(crate) String);
