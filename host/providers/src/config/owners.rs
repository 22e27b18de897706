//! The servers that a provider's key belongs to.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Url;

use super::{
    ProviderSettings,
    built_in::{BUILT_INS, BuiltIn},
    variables::{Env, key_variables},
};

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
    let is_its_key = |vendor: &&BuiltIn| vendor.secret_variables().any(|name| name == variable);
    for vendor in BUILT_INS.iter().filter(is_its_key) {
        let own = vendor.other_urls.iter().chain([&vendor.base_url]);
        urls.extend(own.map(|url| (*url).to_owned()));
        // A provider that was given another key is never sent this one.
        let settings = providers.get(vendor.name);
        if settings.is_none_or(|s| s.api_key_env.is_none() || names(s, variable)) {
            urls.extend(settings.and_then(|settings| settings.base_url.clone()));
            urls.extend(vendor.url_in(env));
        }
    }
    for (name, settings) in providers.iter().filter(|(_, s)| names(s, variable)) {
        let built_in = BuiltIn::named(name);
        let from_env = built_in.and_then(|built_in| built_in.url_in(env));
        let usual = built_in.map(|built_in| built_in.base_url.to_owned());
        urls.extend(from_env.or(settings.base_url.clone()).or(usual));
    }
    let urls = BTreeSet::from_iter(urls.iter().filter_map(|url| presentable(url)));
    Some(urls.into_iter().collect())
}

fn names(settings: &ProviderSettings, variable: &str) -> bool {
    let templates = settings.headers.values();
    let mut quoted = templates.flat_map(|text| agent_system::template::names(text));
    settings.api_key_env.as_deref().map(str::trim) == Some(variable)
        || quoted.any(|name| name == variable)
}

fn presentable(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let is_http = matches!(url.scheme(), "http" | "https");
    is_http.then(|| url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
}
