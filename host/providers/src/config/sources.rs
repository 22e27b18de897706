//! Reads a provider's address, key and headers from the settings and the environment.

use reqwest::{
    Url,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};

use super::{
    Api, BuiltIn, ConfigError, ProviderSettings, SavedKey,
    variables::{self, Env},
};

/// Shorter keys are placeholders, such as `none`, and hiding them would garble a message.
const SHORTEST_SECRET: usize = 8;
pub(super) const KEY_HEADERS: [&str; 4] =
    ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
/// Parts of the names of headers and query parameters that hold a secret.
const SECRET_SIGNS: [&str; 7] = ["auth", "cookie", "key", "pass", "secret", "sig", "token"];

pub(crate) struct Key {
    pub(crate) value: String,
    /// Whether it may only be sent as a bearer token.
    pub(crate) is_token: bool,
    pub(super) source: KeySource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeySource {
    Variable(String),
    Saved,
}

/// How to name one of a provider's settings in a message.
pub(super) fn setting(provider: &str, key: &str) -> String {
    format!("`providers.{provider}.{key}`")
}

/// The places that describe one provider.
pub(super) struct Sources<'a> {
    name: &'a str,
    built_in: Option<&'static BuiltIn>,
    settings: &'a ProviderSettings,
    env: Env<'a>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(name: &'a str, settings: &'a ProviderSettings, env: Env<'a>) -> Self {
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

    pub(super) fn api(&self, vendor: Option<&str>) -> Api {
        let is_elsewhere = vendor.is_none() || self.url_in_environment().is_some();
        let usual = match self.built_in.map(|built_in| built_in.api) {
            // Few of the servers that stand in for OpenAI speak more than Chat Completions.
            Some(Api::Responses) if is_elsewhere => Api::Chat,
            usual => usual.unwrap_or(Api::Chat),
        };
        self.settings.api.unwrap_or(usual)
    }

    /// The base URL, and the name of what set it.
    pub(super) fn url(&self) -> Result<(Url, String), ConfigError> {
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
    pub(super) fn prefix(&self, url: &Url, route: &str) -> String {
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

    pub(super) fn key_in_environment(&self) -> Option<Key> {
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

    pub(super) fn key(
        &self,
        saved: Option<&SavedKey>,
        url: &Url,
    ) -> Result<Option<Key>, ConfigError> {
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

    pub(super) fn key_advice(&self, key: Option<&Key>) -> String {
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
    pub(super) fn headers(
        &self,
        usual: Vec<(&'static str, String)>,
    ) -> Result<HeaderMap, ConfigError> {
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

    pub(super) fn secrets(&self, key: Option<Key>, headers: &HeaderMap, url: &Url) -> Vec<String> {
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
