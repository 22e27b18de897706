//! The providers and models that are known without asking a server.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    ProviderSettings,
    built_in::{BUILT_INS, BuiltIn},
    resolve,
};

pub struct KnownProvider {
    pub name: String,
    /// A few words: where its requests go, or what it lacks.
    pub state: String,
    /// As `provider:model`.
    pub models: Vec<String>,
}

/// Those that are ready come first.
pub fn catalogue(
    providers: &BTreeMap<String, ProviderSettings>,
    env: &dyn Fn(&str) -> Option<String>,
) -> Vec<KnownProvider> {
    let built_in = BUILT_INS.iter().map(|built_in| built_in.name);
    let names: BTreeSet<_> = built_in.chain(providers.keys().map(|p| &**p)).collect();
    let known = names.into_iter().map(|name| {
        let (settings, built_in) = (providers.get(name), BuiltIn::named(name));
        let endpoint = resolve(&format!("{name}:any"), providers, env);
        let state = match (&endpoint, built_in) {
            (Ok(endpoint), _) => endpoint.url.authority().rsplit('@').take(1).collect(),
            (Err(_), Some(built_in)) => format!("needs {}", built_in.key_variable),
            (Err(error), None) => error.to_string(),
        };
        let listed = settings.iter().flat_map(|settings| settings.models.keys());
        let models = listed.map(String::as_str);
        let models = models.chain(built_in.and_then(|built_in| built_in.usual_model));
        let provider = KnownProvider {
            name: name.to_owned(),
            state,
            models: models.map(|model| format!("{name}:{model}")).collect(),
        };
        (endpoint.is_err(), provider)
    });
    let mut known = Vec::from_iter(known);
    known.sort_by_key(|(lacks_something, _)| *lacks_something);
    known.into_iter().map(|(_, provider)| provider).collect()
}
