//! The providers that need no settings.

use reqwest::Url;

use super::{Api, variables::Env};

const OLLAMA_PORT: u16 = 11434;

pub struct BuiltIn {
    pub name: &'static str,
    /// As its maker writes it.
    pub title: &'static str,
    pub(crate) api: Api,
    pub(crate) base_url: &'static str,
    pub(crate) url_variable: Option<&'static str>,
    /// Whether `url_variable` by convention stops short of `/v1`.
    pub(super) url_variable_lacks_version: bool,
    /// The first that is set counts.
    pub(crate) key_variables: &'static [&'static str],
    /// Holds a bearer token, which takes the place of the key.
    pub(super) token_variable: Option<&'static str>,
    /// Other servers that its keys belong to.
    pub(super) other_urls: &'static [&'static str],
    /// Where a person gets a key, if one is needed.
    pub key_page: Option<&'static str>,
    pub(super) context_window: Option<u64>,
    pub default_model: Option<&'static str>,
}

pub static BUILT_INS: [BuiltIn; 5] = [
    BuiltIn {
        name: "anthropic",
        title: "Anthropic",
        api: Api::Messages,
        base_url: "https://api.anthropic.com/v1",
        url_variable: Some("ANTHROPIC_BASE_URL"),
        url_variable_lacks_version: true,
        key_variables: &["ANTHROPIC_API_KEY"],
        token_variable: Some("ANTHROPIC_AUTH_TOKEN"),
        other_urls: &[],
        key_page: Some("https://platform.claude.com/settings/keys"),
        context_window: Some(200_000),
        default_model: Some("claude-sonnet-5-6"),
    },
    BuiltIn {
        name: "openai",
        title: "OpenAI",
        api: Api::Responses,
        base_url: "https://api.openai.com/v1",
        url_variable: Some("OPENAI_BASE_URL"),
        url_variable_lacks_version: false,
        key_variables: &["OPENAI_API_KEY"],
        token_variable: None,
        other_urls: &[],
        key_page: Some("https://platform.openai.com/api-keys"),
        context_window: None,
        default_model: Some("gpt-6.2-sol"),
    },
    BuiltIn {
        name: "gemini",
        title: "Google Gemini",
        api: Api::Gemini,
        base_url: "https://generativelanguage.googleapis.com",
        url_variable: Some("GOOGLE_GEMINI_BASE_URL"),
        url_variable_lacks_version: false,
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        token_variable: None,
        other_urls: &["https://aiplatform.googleapis.com"],
        key_page: Some("https://aistudio.google.com/apikey"),
        context_window: None,
        default_model: Some("gemini-4-hydrogen"),
    },
    BuiltIn {
        name: "openrouter",
        title: "OpenRouter",
        api: Api::Chat,
        base_url: "https://openrouter.ai/api/v1",
        url_variable: None,
        url_variable_lacks_version: false,
        key_variables: &["OPENROUTER_API_KEY"],
        token_variable: None,
        other_urls: &[],
        key_page: Some("https://openrouter.ai/keys"),
        context_window: None,
        default_model: Some("openrouter/auto"),
    },
    BuiltIn {
        name: "ollama",
        title: "Ollama",
        api: Api::Ollama,
        base_url: "http://127.0.0.1:11434",
        url_variable: Some("OLLAMA_HOST"),
        url_variable_lacks_version: false,
        key_variables: &["OLLAMA_API_KEY"],
        token_variable: None,
        other_urls: &["https://ollama.com"],
        key_page: None,
        context_window: None,
        default_model: None,
    },
];

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_INS.iter().find(|built_in| built_in.name == name)
    }

    /// The one whose own servers `url` leads to.
    pub(super) fn hosting(url: &Url) -> Option<&'static Self> {
        let origin = format!("https://{}/", url.host_str()?);
        let mut built_ins = BUILT_INS.iter();
        built_ins.find(|built_in| format!("{}/", built_in.base_url).starts_with(&origin))
    }

    pub(super) fn secret_variables(&self) -> impl Iterator<Item = &'static str> {
        let keys = self.key_variables.iter().copied();
        keys.chain(self.token_variable)
    }

    /// The address that the environment gives. Ollama's may by convention be a bare host or port.
    pub(crate) fn url_in(&self, env: Env<'_>) -> Option<String> {
        let value = env.get(self.url_variable?)?;
        if self.api != Api::Ollama || value.contains("://") {
            return Some(value);
        }
        let has_port = value.contains(':') && !value.ends_with(']');
        Some(match has_port {
            true if value.starts_with(':') => format!("http://127.0.0.1{value}"),
            true => format!("http://{value}"),
            false => format!("http://{value}:{OLLAMA_PORT}"),
        })
    }
}
