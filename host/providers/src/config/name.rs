//! Which provider and model a name means.

use std::collections::{BTreeMap, BTreeSet};

use agent_protocol::Origin;

use super::{ConfigError, NO_MODEL, ProviderSettings, built_in::BUILT_INS};

type Providers = BTreeMap<String, ProviderSettings>;

pub(crate) fn parse(name: &str, providers: &Providers) -> Result<Origin, ConfigError> {
    let name = name.trim();
    if name.is_empty() {
        return Err(ConfigError(NO_MODEL.to_owned()));
    }
    let built_in = BUILT_INS.iter().map(|built_in| built_in.name);
    let known: BTreeSet<_> = built_in.chain(providers.keys().map(|p| &**p)).collect();
    let (provider, model) = match name.split_once(':').unwrap_or((name, "")) {
        (provider, "") if known.contains(provider) && listing(name, providers).is_empty() => {
            return Err(ConfigError(format!(
                "{name:?} names no model. Write {provider}:MODEL, with the model's id."
            )));
        }
        (provider, model) if known.contains(provider) && !model.is_empty() => (provider, model),
        _ => match provider_of(name, providers) {
            Some(provider) => (provider, name),
            None => return Err(unclear(name, known)),
        },
    };
    Ok(Origin {
        provider: provider.to_owned(),
        model: model.trim().to_owned(),
    })
}

/// The providers that have `id` under `models`.
fn listing<'a>(id: &str, providers: &'a Providers) -> Vec<&'a str> {
    let listing = providers.iter().filter(|(_, p)| p.models.contains_key(id));
    listing.map(|(name, _)| name.as_str()).collect()
}

fn provider_of<'a>(id: &str, providers: &'a Providers) -> Option<&'a str> {
    match listing(id, providers)[..] {
        [provider] => Some(provider),
        [_, _, ..] => None,
        // A misspelt provider must not pass for a part of some other provider's id.
        [] if id.contains(':') => None,
        [] if id.starts_with("claude-") => Some("anthropic"),
        [] if id.starts_with("gemini-") => Some("gemini"),
        [] if id.starts_with("gpt-") && !id.starts_with("gpt-oss") => Some("openai"),
        [] if providers.len() == 1 => providers.keys().next().map(String::as_str),
        [] => None,
    }
}

fn unclear(name: &str, known: BTreeSet<&str>) -> ConfigError {
    let (problem, new) = match name.split_once(':') {
        Some((provider, _)) => (format!("There is no provider {provider:?}"), provider),
        None => (format!("It is not clear who provides {name:?}"), "NAME"),
    };
    // Ollama's ids have a colon of their own, followed by a size or `latest`.
    let is_tag = |tag: &str| tag == "latest" || tag.starts_with(|c: char| c.is_ascii_digit());
    if name.split_once(':').is_some_and(|(_, tag)| is_tag(tag)) {
        let name = name.escape_debug();
        let known = Vec::from_iter(known).join(", ");
        return ConfigError(format!(
            "{problem}. Put one of {known} in front, as in ollama:{name}."
        ));
    }
    ConfigError(format!(
        "{problem}. Write PROVIDER:MODEL, where PROVIDER is one of {}; or add a provider with \
         `agent config set providers.{}.baseUrl http://HOST:PORT/v1`.",
        Vec::from_iter(known).join(", "),
        new.escape_debug(),
    ))
}
