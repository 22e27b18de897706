//! A provider as the settings describe it.

use std::{collections::BTreeMap, fmt, num::NonZeroU64};

use agent_core::Tier;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Map, Value};

use super::Prices;

/// A provider of your own, or changes to a built-in one.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProviderSettings {
    /// The wire protocol. The default is `chat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    /// The server's address, up to and including the version: `http://127.0.0.1:8080/v1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
    /// Extra request headers. `${NAME}` stands for an environment variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// Fields merged into each request. Null removes a field.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub body: Map<String, Value>,
    /// How many tokens a request and its reply may hold together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<NonZeroU64>,
    /// The most tokens in one reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<NonZeroU64>,
    /// `small` or `large`. The default follows the model's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub tier: Option<Tier>,
    /// Whether the model can see images.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    /// US dollars for a million tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    /// The seconds of silence after which a request has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout: Option<NonZeroU64>,
    /// How often to repeat a request that failed for a passing reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    /// Settings for single models, by id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, ModelSettings>,
}

impl ProviderSettings {
    pub(crate) fn of_model(&self, id: &str) -> ModelSettings {
        let own = self.models.get(id).copied().unwrap_or_default();
        ModelSettings {
            context_window: own.context_window.or(self.context_window),
            max_output_tokens: own.max_output_tokens.or(self.max_output_tokens),
            tier: own.tier.or(self.tier),
            images: own.images.or(self.images),
            prices: own.prices.or(self.prices),
        }
    }
}

/// Leaves out the fields that people paste keys into.
impl fmt::Debug for ProviderSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProviderSettings")
            .field("api", &self.api)
            .field("models", &self.models)
            .finish_non_exhaustive()
    }
}

/// Settings of one model, which override those of its provider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelSettings {
    /// How many tokens a request and its reply may hold together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<NonZeroU64>,
    /// The most tokens in one reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<NonZeroU64>,
    /// `small` or `large`. The default follows the model's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub tier: Option<Tier>,
    /// Whether the model can see images.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    /// US dollars for a million tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
}

/// A wire protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// OpenAI's Chat Completions.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// Google's Interactions.
    Gemini,
    /// Ollama's native API.
    Ollama,
}

impl<'de> Deserialize<'de> for Api {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match name.trim().to_lowercase().as_str() {
            "chat" => Ok(Self::Chat),
            "responses" => Ok(Self::Responses),
            "messages" => Ok(Self::Messages),
            "gemini" => Ok(Self::Gemini),
            "ollama" => Ok(Self::Ollama),
            _ => Err(D::Error::custom(format!(
                "unknown api {name:?}; use \"chat\" for OpenAI Chat Completions, \
                 \"responses\" for OpenAI Responses, \"messages\" for Anthropic Messages, \
                 \"gemini\" or \"ollama\""
            ))),
        }
    }
}
