//! The providers that need no settings.

use reqwest::Url;

use super::Api;

pub(super) struct BuiltIn {
    pub(super) name: &'static str,
    pub(super) api: Api,
    pub(super) base_url: &'static str,
    pub(super) url_variable: Option<&'static str>,
    /// Whether `url_variable` by convention stops short of `/v1`.
    pub(super) url_variable_lacks_version: bool,
    pub(super) key_variable: &'static str,
    /// Holds a bearer token, which takes the place of the key.
    pub(super) token_variable: Option<&'static str>,
    pub(super) context_window: Option<u64>,
    pub(super) usual_model: Option<&'static str>,
}

pub(super) static BUILT_INS: [BuiltIn; 3] = [
    BuiltIn {
        name: "anthropic",
        api: Api::Messages,
        base_url: "https://api.anthropic.com/v1",
        url_variable: Some("ANTHROPIC_BASE_URL"),
        url_variable_lacks_version: true,
        key_variable: "ANTHROPIC_API_KEY",
        token_variable: Some("ANTHROPIC_AUTH_TOKEN"),
        context_window: Some(200_000),
        usual_model: Some("claude-sonnet-5-6"),
    },
    BuiltIn {
        name: "openai",
        api: Api::Chat,
        base_url: "https://api.openai.com/v1",
        url_variable: Some("OPENAI_BASE_URL"),
        url_variable_lacks_version: false,
        key_variable: "OPENAI_API_KEY",
        token_variable: None,
        context_window: None,
        usual_model: Some("gpt-6.2-sol"),
    },
    BuiltIn {
        name: "openrouter",
        api: Api::Chat,
        base_url: "https://openrouter.ai/api/v1",
        url_variable: None,
        url_variable_lacks_version: false,
        key_variable: "OPENROUTER_API_KEY",
        token_variable: None,
        context_window: None,
        usual_model: None,
    },
];

/// The key of a well-known provider, which is worth guarding even while unused.
pub(super) struct OtherKey {
    pub(super) variable: &'static str,
    pub(super) provider: &'static str,
    pub(super) base_urls: &'static [&'static str],
    pub(super) url_variable: &'static str,
}

const GEMINI: &str = "https://generativelanguage.googleapis.com";

pub(super) static OTHER_KEYS: [OtherKey; 3] = [
    OtherKey {
        variable: "GEMINI_API_KEY",
        provider: "gemini",
        base_urls: &[GEMINI],
        url_variable: "GOOGLE_GEMINI_BASE_URL",
    },
    OtherKey {
        variable: "GOOGLE_API_KEY",
        provider: "gemini",
        base_urls: &[GEMINI, "https://aiplatform.googleapis.com"],
        url_variable: "GOOGLE_GEMINI_BASE_URL",
    },
    OtherKey {
        variable: "OLLAMA_API_KEY",
        provider: "ollama",
        base_urls: &["https://ollama.com"],
        url_variable: "OLLAMA_HOST",
    },
];

impl BuiltIn {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        BUILT_INS.iter().find(|built_in| built_in.name == name)
    }

    /// The one whose own servers `url` leads to.
    pub(super) fn hosting(url: &Url) -> Option<&'static Self> {
        let host = format!("https://{}/", url.host_str()?);
        let mut built_ins = BUILT_INS.iter();
        built_ins.find(|built_in| built_in.base_url.starts_with(&host))
    }
}
