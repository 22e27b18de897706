//! The servers that a provider's key belongs to.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Url;

use super::{
    ProviderSettings,
    built_in::{BUILT_INS, BuiltIn, OTHER_KEYS},
    variables::{self, Env, key_variables},
};

const OLLAMA_PORT: u16 = 11434;

/// The base URLs of the providers that `variable` holds a key for, in order and with no password
/// or query. None if it is not among [`key_variables`].
pub fn key_owner_urls(
    variable: &str,
    providers: &BTreeMap<String, ProviderSettings>,
    env: &dyn Fn(&str) -> Option<String>,
) -> Option<Vec<String>> {
    if !key_variables(providers).iter().any(|key| key == variable) {
        return None;
    }
    let env = Env(env);
    let mut urls = Vec::new();
    for (name, vendor_urls, url_variable) in vendors_of(variable) {
        urls.extend(vendor_urls.into_iter().map(str::to_owned));
        // A provider that was given another key is never sent this one.
        let settings = providers.get(name);
        if settings.is_none_or(|s| s.api_key_env.is_none() || names(s, variable)) {
            urls.extend(settings.and_then(|settings| settings.base_url.clone()));
            urls.extend(url_variable.and_then(|name| url_in(name, env)));
        }
    }
    for (name, settings) in providers.iter().filter(|(_, s)| names(s, variable)) {
        let built_in = BuiltIn::named(name);
        let from_env = built_in.and_then(|built_in| env.get(built_in.url_variable?));
        let usual = built_in.map(|built_in| built_in.base_url.to_owned());
        urls.extend(from_env.or(settings.base_url.clone()).or(usual));
    }
    let urls = BTreeSet::from_iter(urls.iter().filter_map(|url| presentable(url)));
    Some(urls.into_iter().collect())
}

/// The name, own URLs and URL variable of each provider whose usual key this is.
fn vendors_of(variable: &str) -> impl Iterator<Item = (&str, Vec<&str>, Option<&str>)> {
    let is_own =
        move |b: &&BuiltIn| [Some(b.key_variable), b.token_variable].contains(&Some(variable));
    let built_ins = BUILT_INS.iter().filter(is_own);
    let built_ins = built_ins.map(|b| (b.name, vec![b.base_url], b.url_variable));
    let others = OTHER_KEYS.iter().filter(move |k| k.variable == variable);
    built_ins.chain(others.map(|k| (k.provider, k.base_urls.to_vec(), Some(k.url_variable))))
}

fn names(settings: &ProviderSettings, variable: &str) -> bool {
    let templates = settings.headers.values();
    let mut quoted = templates.flat_map(|template| variables::references(template));
    settings.api_key_env.as_deref().map(str::trim) == Some(variable)
        || quoted.any(|name| name == variable)
}

/// `OLLAMA_HOST` may by convention be a bare host, with or without a port.
fn url_in(variable: &str, env: Env<'_>) -> Option<String> {
    let value = env.get(variable)?;
    if variable != "OLLAMA_HOST" || value.contains("://") {
        return Some(value);
    }
    let has_port = value.contains(':') && !value.ends_with(']');
    Some(match has_port {
        true => format!("http://{value}"),
        false => format!("http://{value}:{OLLAMA_PORT}"),
    })
}

fn presentable(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let is_http = matches!(url.scheme(), "http" | "https");
    is_http.then(|| url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
}
