//! Everything that a request to one model needs, resolved and checked.

use std::{num::NonZeroU64, time::Duration};

use agent_core::Tier;
use agent_protocol::Origin;
use agent_system::http;
use reqwest::{Url, header::HeaderMap};

use super::{
    Api, ConfigError, Facts, ModelSettings, ProviderSettings, SavedKey, WindowSource,
    built_in::BuiltIn,
    limits::CONTEXT_WINDOW,
    sources::{KEY_HEADERS, KeySource, Sources, setting},
    variables::Env,
};
use crate::{
    retry::USUAL_RETRIES,
    wire::{self, Model, Protocol},
};

/// A model may think, or a local one read the prompt, for minutes before its first byte.
const IDLE_SECONDS: u64 = 300;
const PROXY_VARIABLES: [&str; 3] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/// It holds keys, so it is not `Debug`.
#[derive(Clone)]
pub(crate) struct Endpoint {
    pub(crate) model: Model,
    pub(crate) tier: Tier,
    pub(crate) window_source: WindowSource,
    /// The model's own, with the gaps filled from its provider's.
    pub(crate) settings: ModelSettings,
    pub(crate) api: Api,
    pub(crate) protocol: &'static dyn Protocol,
    pub(crate) url: Url,
    /// Where the server's other routes start.
    pub(crate) base: Url,
    /// The setting or variable to change for another URL.
    pub(crate) url_source: String,
    pub(crate) headers: HeaderMap,
    pub(crate) key_source: Option<KeySource>,
    /// What to do if the server does not accept the key.
    pub(crate) key_advice: String,
    pub(crate) proxy_is_set: bool,
    pub(crate) idle_timeout: Duration,
    pub(crate) retries: u32,
    secrets: Vec<String>,
}

impl Endpoint {
    /// It knows nothing yet of what the server tells: see [`Self::informed`].
    pub(crate) fn new(
        origin: Origin,
        settings: &ProviderSettings,
        saved: Option<&SavedKey>,
        env: Env<'_>,
    ) -> Result<Self, ConfigError> {
        let sources = Sources::new(&origin.provider, settings, env);
        let (mut url, url_source) = sources.url()?;
        let vendor = BuiltIn::hosting(&url).map(|built_in| built_in.name);
        let api = sources.api(vendor);
        let protocol = wire::protocol(api);
        let prefix = sources.prefix(&url, protocol.path());
        let mut base = url.clone();
        base.set_path(&base_path(api, &prefix));
        url.set_path(&protocol.route(&prefix, &origin.model));
        let model = Model {
            origin: origin.clone(),
            vendor,
            context_window: CONTEXT_WINDOW,
            max_output_tokens: None,
            facts: Facts::default(),
            extra_fields: settings.body.clone(),
        };
        let key = sources.key(saved, &url)?;
        let headers = sources.headers(protocol.headers(&model, key.as_ref()))?;
        let key_advice = sources.key_advice(key.as_ref());
        if vendor.is_some() && !KEY_HEADERS.iter().any(|name| headers.contains_key(*name)) {
            let name = &origin.provider;
            return Err(ConfigError(format!("{name} needs a key. {key_advice}")));
        }
        let is_set = |name: &&str| env.get(name).or(env.get(&name.to_lowercase())).is_some();
        let idle_seconds = settings.idle_timeout.map_or(IDLE_SECONDS, NonZeroU64::get);
        Ok(Self {
            key_source: key.as_ref().map(|key| key.source.clone()),
            secrets: sources.secrets(key, &headers, &url),
            model,
            tier: Tier::default(),
            window_source: WindowSource::Default,
            settings: settings.of_model(&origin.model),
            api,
            base,
            protocol,
            url,
            url_source,
            headers,
            key_advice,
            proxy_is_set: PROXY_VARIABLES.iter().any(is_set),
            idle_timeout: Duration::from_secs(idle_seconds),
            retries: settings.retries.unwrap_or(USUAL_RETRIES),
        })
    }

    /// A provider's address as it was given, which needs no key to be known.
    pub(crate) fn url_of(
        provider: &str,
        settings: &ProviderSettings,
        env: Env<'_>,
    ) -> Result<Url, ConfigError> {
        Ok(Sources::new(provider, settings, env).url()?.0)
    }

    /// `key` as it is to be saved, so that it is used from now on.
    pub(crate) fn key_to_save(
        provider: &str,
        settings: &ProviderSettings,
        key: &str,
        env: Env<'_>,
    ) -> Result<SavedKey, ConfigError> {
        let (sources, key) = (Sources::new(provider, settings, env), key.trim());
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_graphic()) {
            let problem = "That is not a key: it is empty, or has a space or an odd character.";
            return Err(ConfigError(problem.to_owned()));
        }
        let (url, _) = sources.url()?;
        let replaced = sources.key_in_environment().map(|key| key.value);
        Ok(SavedKey::new(key.to_owned(), &url, replaced.as_deref()))
    }

    /// An error is a sentence.
    pub(crate) fn http_client(&self) -> Result<reqwest::Client, String> {
        let failed = |cause: String| format!("The HTTP client could not be set up: {cause}.");
        let builder = http::client().map_err(|error| failed(error.to_string()))?;
        // This covers the wait for the headers, and then each wait for more of the body.
        let client = builder.read_timeout(self.idle_timeout).build();
        client.map_err(|error| failed(http::root_cause(&error)))
    }

    /// The URL without its password and query, which may hold a key.
    pub(crate) fn address(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    /// Servers quote the keys that they refuse.
    pub(crate) fn redact(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, "[key]");
        self.secrets.iter().fold(text.to_owned(), hide)
    }

    /// How to name one of this provider's settings in a message.
    pub(crate) fn setting(&self, key: &str) -> String {
        setting(&self.model.origin.provider, key)
    }
}

/// Ollama's other routes start at its root, and all the others' at the version.
fn base_path(api: Api, prefix: &str) -> String {
    let has_version = prefix.rsplit('/').take(1).any(|it| it.starts_with("v1"));
    match api {
        Api::Ollama => prefix.trim_end_matches("/v1").trim_end_matches("/api"),
        Api::Gemini if !has_version => return format!("{prefix}/v1"),
        _ => prefix,
    }
    .to_owned()
}
