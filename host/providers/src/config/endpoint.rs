//! Everything that a request to one model needs, resolved and checked.

use std::{num::NonZeroU64, time::Duration};

use agent_protocol::Origin;
use reqwest::{
    Url,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};

use super::{
    Api, ConfigError, ProviderSettings,
    built_in::BuiltIn,
    variables::{self, Env},
};
use crate::wire::{self, Model, Protocol};

const CONTEXT_WINDOW: u64 = 128_000;
/// A model may think, or a local one read the prompt, for minutes before its first byte.
const IDLE_SECONDS: u64 = 300;
const RETRIES: u32 = 3;
/// Shorter keys are placeholders, such as `none`, and hiding them would garble a message.
const SHORTEST_SECRET: usize = 8;
const KEY_HEADERS: [&str; 3] = ["authorization", "x-api-key", "api-key"];
const PROXY_VARIABLES: [&str; 3] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/// It holds keys, so it is not `Debug`.
pub(crate) struct Endpoint {
    pub(crate) model: Model,
    pub(crate) protocol: &'static dyn Protocol,
    pub(crate) url: Url,
    /// The setting or variable to change for another URL.
    pub(crate) url_source: String,
    pub(crate) headers: HeaderMap,
    /// What to do if the server does not accept the key.
    pub(crate) key_advice: String,
    pub(crate) proxy_is_set: bool,
    pub(crate) idle_timeout: Duration,
    pub(crate) retries: u32,
    secrets: Vec<String>,
}

pub(crate) struct Key {
    pub(crate) value: String,
    /// Whether it may only be sent as a bearer token.
    pub(crate) is_token: bool,
    variable: String,
}

impl Endpoint {
    pub(super) fn new(
        origin: Origin,
        settings: ProviderSettings,
        env: Env<'_>,
    ) -> Result<Self, ConfigError> {
        let sources = Sources {
            name: &origin.provider,
            built_in: BuiltIn::named(&origin.provider),
            settings: &settings,
            env,
        };
        let api = settings.api.or(sources.built_in.map(|b| b.api));
        let protocol = wire::protocol(api.unwrap_or(Api::Chat));
        let (url, url_source) = sources.url(protocol.path())?;
        let vendor = BuiltIn::hosting(&url).map(|built_in| built_in.name);
        let model = sources.model(origin.clone(), vendor);
        let key = sources.key()?;
        let headers = sources.headers(protocol.headers(&model, key.as_ref()))?;
        let key_advice = sources.key_advice(key.as_ref());
        if vendor.is_some() && !KEY_HEADERS.iter().any(|name| headers.contains_key(*name)) {
            return Err(ConfigError(format!("{origin} needs a key. {key_advice}")));
        }
        let is_set = |name: &&str| env.get(name).or(env.get(&name.to_lowercase())).is_some();
        let idle_seconds = settings.idle_timeout.map_or(IDLE_SECONDS, NonZeroU64::get);
        Ok(Self {
            secrets: sources.secrets(key, &headers),
            model,
            protocol,
            url,
            url_source,
            headers,
            key_advice,
            proxy_is_set: PROXY_VARIABLES.iter().any(is_set),
            idle_timeout: Duration::from_secs(idle_seconds),
            retries: settings.retries.unwrap_or(RETRIES),
        })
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

fn setting(provider: &str, key: &str) -> String {
    format!("`providers.{provider}.{key}`")
}

/// The places that describe one provider.
struct Sources<'a> {
    name: &'a str,
    built_in: Option<&'static BuiltIn>,
    settings: &'a ProviderSettings,
    env: Env<'a>,
}

impl Sources<'_> {
    fn model(&self, origin: Origin, vendor: Option<&'static str>) -> Model {
        let own = self.settings.models.get(&origin.model);
        let own = own.copied().unwrap_or_default();
        let window = own.context_window.or(self.settings.context_window);
        let output = own.max_output_tokens.or(self.settings.max_output_tokens);
        let usual_window = self.built_in.and_then(|built_in| built_in.context_window);
        Model {
            origin,
            vendor,
            context_window: window.map_or(usual_window.unwrap_or(CONTEXT_WINDOW), NonZeroU64::get),
            max_output_tokens: output.map(NonZeroU64::get),
            extra_fields: self.settings.body.clone(),
        }
    }

    /// The URL to post to, and the name of what set it.
    fn url(&self, path: &str) -> Result<(Url, String), ConfigError> {
        let variable = self.built_in.and_then(|built_in| built_in.url_variable);
        let from_env = variable.and_then(|name| Some((self.env.get(name)?, name.to_owned())));
        let lacks_version =
            from_env.is_some() && self.built_in.is_some_and(|b| b.url_variable_lacks_version);
        let (base, source) = from_env.unwrap_or_else(|| {
            let usual = self.built_in.map(|built_in| built_in.base_url);
            let base = self.settings.base_url.as_deref().or(usual);
            let source = setting(self.name, "baseUrl");
            (base.unwrap_or_default().to_owned(), source)
        });
        let url = Url::parse(&base).ok();
        let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return Err(ConfigError(format!(
                "Set {source} to a URL that starts with http:// or https://, \
                 such as http://127.0.0.1:8080/v1."
            )));
        };
        let prefix = url.path().trim_end_matches('/').trim_end_matches(path);
        let needs_version = lacks_version && !prefix.ends_with("/v1");
        let version = if needs_version { "/v1" } else { "" };
        url.set_path(&format!("{prefix}{version}{path}"));
        Ok((url, source))
    }

    fn key_variable(&self) -> Option<&str> {
        let named = self.settings.api_key_env.as_deref().map(str::trim);
        named.or(self.built_in.map(|built_in| built_in.key_variable))
    }

    fn key(&self) -> Result<Option<Key>, ConfigError> {
        let Some(variable) = self.key_variable() else {
            return Ok(None);
        };
        if !variables::is_name(variable) {
            return Err(ConfigError(format!(
                "Set {} to the name of an environment variable, such as MY_API_KEY, \
                 and put the key in that variable.",
                setting(self.name, "apiKeyEnv"),
            )));
        }
        let read = |variable: &str, is_token| {
            Some(Key {
                value: self.env.get(variable)?,
                is_token,
                variable: variable.to_owned(),
            })
        };
        let token = self.built_in.and_then(|built_in| built_in.token_variable);
        let token = token.filter(|_| self.settings.api_key_env.is_none());
        let token = token.and_then(|variable| read(variable, true));
        match token.or_else(|| read(variable, false)) {
            Some(key) if !key.value.chars().all(|c| matches!(c, ' '..='~')) => {
                Err(ConfigError(format!(
                    "{} holds a line break or another character that no key has. \
                     Set it to the key alone.",
                    key.variable,
                )))
            }
            key => Ok(key),
        }
    }

    fn key_advice(&self, key: Option<&Key>) -> String {
        let is_key_header = |name: &String| KEY_HEADERS.contains(&name.to_lowercase().as_str());
        if self.settings.headers.keys().any(is_key_header) {
            return format!("Check the key in {}.", setting(self.name, "headers"));
        }
        match (key, self.key_variable()) {
            (Some(key), _) => format!("Check the key in {}.", key.variable),
            (None, Some(variable)) => format!("Set {variable} to your key."),
            (None, None) => format!(
                "Put your key in an environment variable, and name that in {}.",
                setting(self.name, "apiKeyEnv"),
            ),
        }
    }

    /// The protocol's headers, and over them those of the settings.
    fn headers(&self, usual: Vec<(&'static str, String)>) -> Result<HeaderMap, ConfigError> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let fault = |name: &str, problem: &str| {
            let headers = setting(self.name, "headers");
            ConfigError(format!("The header {name:?} in {headers} {problem}."))
        };
        let mut add = |name: &str, value: &str| {
            let header = HeaderName::try_from(name.trim());
            let header = header.map_err(|_| fault(name, "needs a name such as X-Team"))?;
            let mut value = HeaderValue::from_str(value.trim())
                .map_err(|_| fault(name, "must hold no line break or control character"))?;
            value.set_sensitive(true);
            headers.insert(header, value);
            Ok(())
        };
        for (name, value) in usual {
            add(name, &value)?;
        }
        for (name, template) in &self.settings.headers {
            let unset = |variable| fault(name, &format!("uses {variable}. Set that variable"));
            add(name, &self.env.expand(template).map_err(unset)?)?;
        }
        Ok(headers)
    }

    fn secrets(&self, key: Option<Key>, headers: &HeaderMap) -> Vec<String> {
        let templates = self.settings.headers.values();
        let names = templates.flat_map(|template| variables::references(template));
        let names = names.filter(|name| variables::is_secret(name));
        let mut secrets: Vec<_> = names.filter_map(|name| self.env.get(name)).collect();
        secrets.extend(key.map(|key| key.value));
        let sent = KEY_HEADERS.iter().filter_map(|name| headers.get(*name));
        let sent = sent.filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        secrets.extend(sent.map(str::to_owned));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets
    }
}
