//! Everything that a request to one model needs, resolved and checked.

use std::{num::NonZeroU64, time::Duration};

use agent_core::Tier;
use agent_protocol::Origin;
use reqwest::{
    Url,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};

use super::{
    Api, ConfigError, Facts, ModelSettings, ProviderSettings, SavedKey, WindowSource,
    built_in::BuiltIn,
    limits::CONTEXT_WINDOW,
    variables::{self, Env},
};
use crate::wire::{self, Model, Protocol};

/// A model may think, or a local one read the prompt, for minutes before its first byte.
const IDLE_SECONDS: u64 = 300;
const RETRIES: u32 = 3;
/// Shorter keys are placeholders, such as `none`, and hiding them would garble a message.
const SHORTEST_SECRET: usize = 8;
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
/// Parts of the names of headers and query parameters that hold a secret.
const SECRET_SIGNS: [&str; 7] = ["auth", "cookie", "key", "pass", "secret", "sig", "token"];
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

pub(crate) struct Key {
    pub(crate) value: String,
    /// Whether it may only be sent as a bearer token.
    pub(crate) is_token: bool,
    source: KeySource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeySource {
    Variable(String),
    Saved,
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
            retries: settings.retries.unwrap_or(RETRIES),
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

/// The places that describe one provider.
struct Sources<'a> {
    name: &'a str,
    built_in: Option<&'static BuiltIn>,
    settings: &'a ProviderSettings,
    env: Env<'a>,
}

impl<'a> Sources<'a> {
    fn new(name: &'a str, settings: &'a ProviderSettings, env: Env<'a>) -> Self {
        Self {
            name,
            built_in: BuiltIn::named(name),
            settings,
            env,
        }
    }

    fn url_in_environment(&self) -> Option<String> {
        self.built_in?.url_in(self.env)
    }

    fn api(&self, vendor: Option<&str>) -> Api {
        let is_elsewhere = vendor.is_none() || self.url_in_environment().is_some();
        let usual = match self.built_in.map(|built_in| built_in.api) {
            // Few of the servers that stand in for OpenAI speak more than Chat Completions.
            Some(Api::Responses) if is_elsewhere => Api::Chat,
            usual => usual.unwrap_or(Api::Chat),
        };
        self.settings.api.unwrap_or(usual)
    }

    /// The base URL, and the name of what set it.
    fn url(&self) -> Result<(Url, String), ConfigError> {
        let variable = self.built_in.and_then(|built_in| built_in.url_variable);
        let from_env = self.url_in_environment().zip(variable.map(str::to_owned));
        let (base, source) = from_env.unwrap_or_else(|| {
            let usual = self.built_in.map(|built_in| built_in.base_url);
            let base = self.settings.base_url.as_deref().or(usual);
            let source = setting(self.name, "baseUrl");
            (base.unwrap_or_default().to_owned(), source)
        });
        let url = Url::parse(&base).ok();
        match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) => Ok((url, source)),
            None => Err(ConfigError(format!(
                "Set {source} to a URL that starts with http:// or https://, \
                 such as http://127.0.0.1:8080/v1."
            ))),
        }
    }

    /// The part of the URL's path that comes before `route`.
    fn prefix(&self, url: &Url, route: &str) -> String {
        let lacks_version = self.built_in.is_some_and(|b| b.url_variable_lacks_version)
            && self.url_in_environment().is_some();
        let prefix = url.path().trim_end_matches('/').trim_end_matches(route);
        let needs_version = lacks_version && !prefix.ends_with("/v1");
        format!("{prefix}{}", if needs_version { "/v1" } else { "" })
    }

    /// The first is the one to advise.
    fn key_variables(&self) -> Vec<&str> {
        match (&self.settings.api_key_env, self.built_in) {
            (Some(named), _) => vec![named.trim()],
            (None, Some(built_in)) => built_in.key_variables.to_vec(),
            (None, None) => Vec::new(),
        }
    }

    fn key_in_environment(&self) -> Option<Key> {
        let read = |variable: &str, is_token| {
            Some(Key {
                value: self.env.get(variable)?,
                is_token,
                source: KeySource::Variable(variable.to_owned()),
            })
        };
        let token = self.built_in.and_then(|built_in| built_in.token_variable);
        let token = token.filter(|_| self.settings.api_key_env.is_none());
        let token = token.and_then(|variable| read(variable, true));
        token.or_else(|| self.key_variables().iter().find_map(|it| read(it, false)))
    }

    fn key(&self, saved: Option<&SavedKey>, url: &Url) -> Result<Option<Key>, ConfigError> {
        if !self.key_variables().into_iter().all(variables::is_name) {
            return Err(ConfigError(format!(
                "Set {} to the name of an environment variable, such as MY_API_KEY, \
                 and put the key in that variable.",
                setting(self.name, "apiKeyEnv"),
            )));
        }
        let key = self.key_in_environment();
        let in_environment = key.as_ref().map(|key| key.value.as_str());
        if let Some(saved) = saved.filter(|saved| saved.applies(url, in_environment)) {
            return Ok(Some(Key {
                value: saved.key.clone(),
                is_token: false,
                source: KeySource::Saved,
            }));
        }
        match key {
            Some(Key {
                value,
                source: KeySource::Variable(variable),
                ..
            }) if !value.chars().all(|c| matches!(c, ' '..='~')) => Err(ConfigError(format!(
                "{variable} holds a line break or another character that no key has. \
                 Set it to the key alone."
            ))),
            key => Ok(key),
        }
    }

    fn key_advice(&self, key: Option<&Key>) -> String {
        let is_key_header = |name: &String| KEY_HEADERS.contains(&name.to_lowercase().as_str());
        if self.settings.headers.keys().any(is_key_header) {
            return format!("Check the key in {}.", setting(self.name, "headers"));
        }
        match (key.map(|key| &key.source), self.key_variables().first()) {
            (Some(KeySource::Variable(variable)), _) => format!("Check the key in {variable}."),
            (Some(KeySource::Saved), _) => "Replace the saved key with `agent setup`.".to_owned(),
            (None, Some(variable)) => format!("Set {variable} to your key, or run `agent setup`."),
            (None, None) => format!(
                "Save a key with `agent setup`, or name the variable that holds it in {}.",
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

    fn secrets(&self, key: Option<Key>, headers: &HeaderMap, url: &Url) -> Vec<String> {
        let templates = self.settings.headers.values();
        let names = templates.flat_map(|text| agent_system::template::names(text));
        let names = names.filter(|name| variables::is_secret(name));
        let mut secrets: Vec<_> = names.filter_map(|name| self.env.get(name)).collect();
        secrets.extend(key.map(|key| key.value));
        let is_secret = |name: &str| {
            let name = name.to_lowercase();
            SECRET_SIGNS.iter().any(|sign| name.contains(sign))
        };
        let sent = headers.iter().filter(|(name, _)| is_secret(name.as_str()));
        let sent = sent.filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next());
        secrets.extend(sent.chain(url.password()).map(str::to_owned));
        let in_query = url.query_pairs().filter(|(name, _)| is_secret(name));
        secrets.extend(in_query.map(|(_, value)| value.into_owned()));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets
    }
}
