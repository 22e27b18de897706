//! The providers that a user has, and the models that they offer.

mod cache;
mod entry;
mod listing;
mod local;
mod provider;
mod pull;
mod server;
mod sign_in;
mod trial;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agent_core::{Provider, Tier};
use agent_protocol::Origin;
use agent_system::Home;

use self::{cache::Cache, provider::Informed, server::Server};
pub use self::{
    entry::Listed, local::LocalServer, pull::PullProgress, server::ServerError, sign_in::SignIn,
    trial::try_out,
};
use crate::config::{
    Api, BUILT_INS, BuiltIn, ConfigError, Endpoint, Env, Facts, KeySource, KeyStore,
    ProviderSettings, SavedKey, WindowSource, parse_name,
};

const NO_ENV: Env<'_> = Env(&|_| None);

/// Only its `async` methods use the network.
#[derive(Clone)]
pub struct Models {
    providers: BTreeMap<String, ProviderSettings>,
    home: Home,
    /// Keys that are being tried, and are not saved yet.
    new_keys: BTreeMap<String, SavedKey>,
}

#[derive(Default)]
pub struct KnownProvider {
    pub name: String,
    /// A few words: where its requests go, or what it lacks.
    pub state: String,
    /// Whether the user has given it a key or an address.
    pub is_set_up: bool,
    /// Whether it has one to ask for its models, as a plugin's has not.
    pub has_server: bool,
    pub key: Option<KeySource>,
    /// The ids that the settings name, and then its default.
    pub models: Vec<String>,
}

/// What requests to one model go by.
pub struct Profile {
    pub facts: Facts,
    pub tier: Tier,
    pub window_source: WindowSource,
    pub key: Option<KeySource>,
}

impl Models {
    pub fn new(providers: BTreeMap<String, ProviderSettings>, home: Home) -> Self {
        Self {
            providers,
            home,
            new_keys: BTreeMap::new(),
        }
    }

    /// The provider for `PROVIDER:MODEL`, or for a bare id whose provider is clear.
    pub fn connect(&self, model: &str) -> Result<Arc<dyn Provider>, ConfigError> {
        let endpoint = self.endpoint(parse_name(model, &self.providers)?)?;
        let cache = Cache::of(&self.home, &endpoint);
        Ok(Arc::new(Informed::new(endpoint, cache)))
    }

    /// Asks the server afresh, and goes by what is known if that does not tell.
    pub async fn profile(&self, model: &str) -> Result<Profile, ConfigError> {
        let endpoint = self.endpoint(parse_name(model, &self.providers)?)?;
        let cache = Cache::of(&self.home, &endpoint);
        let told = provider::learn(&endpoint, &cache).await;
        let told = told.unwrap_or_else(|| cache.facts(&endpoint.model.origin.model).0);
        let endpoint = endpoint.informed(told);
        Ok(Profile {
            facts: endpoint.model.facts,
            tier: endpoint.tier,
            window_source: endpoint.window_source,
            key: endpoint.key_source,
        })
    }

    /// Those that are set up come first.
    pub fn providers(&self) -> Vec<KnownProvider> {
        let built_in = BUILT_INS.iter().map(|built_in| built_in.name);
        let names = BTreeSet::from_iter(built_in.chain(self.providers.keys().map(|it| &**it)));
        let mut known = Vec::from_iter(names.into_iter().map(|name| self.known(name)));
        known.sort_by_key(|provider| !provider.is_set_up);
        known
    }

    fn env(&self) -> Env<'static> {
        if self.home.reads_environment() {
            Env(&|name| std::env::var(name).ok())
        } else {
            NO_ENV
        }
    }

    fn known(&self, name: &str) -> KnownProvider {
        let (settings, built_in) = (self.providers.get(name), BuiltIn::named(name));
        let endpoint = self.any_endpoint(name);
        let state = match (&endpoint, built_in.filter(|_| settings.is_none())) {
            (Ok(endpoint), _) => endpoint.url.authority().rsplit('@').take(1).collect(),
            (Err(_), Some(built_in)) => format!("needs {}", built_in.key_variables.join(" or ")),
            (Err(error), None) => error.to_string(),
        };
        let key = endpoint.as_ref().ok().and_then(|it| it.key_source.clone());
        let has_address =
            settings.is_some() || built_in.is_some_and(|b| b.url_in(self.env()).is_some());
        let listed = settings.iter().flat_map(|settings| settings.models.keys());
        let default = built_in.and_then(|built_in| built_in.default_model);
        KnownProvider {
            name: name.to_owned(),
            state,
            is_set_up: endpoint.is_ok() && (key.is_some() || has_address),
            has_server: true,
            key,
            models: listed.cloned().chain(default.map(str::to_owned)).collect(),
        }
    }

    /// The default model of the only hosted provider that has a key.
    pub fn default_model(&self) -> Option<String> {
        let with_key = BUILT_INS.iter().filter_map(|built_in| {
            let model = built_in.default_model?;
            self.any_endpoint(built_in.name).ok()?.key_source?;
            Some(format!("{}:{model}", built_in.name))
        });
        let [only] = Vec::from_iter(with_key).try_into().ok()?;
        Some(only)
    }

    /// The models that a provider's server listed when it was last asked.
    pub fn remembered(&self, provider: &str) -> Vec<Listed> {
        let listed = |endpoint| Cache::of(&self.home, &endpoint).listing();
        self.any_endpoint(provider).map(listed).unwrap_or_default()
    }

    /// Uses an address from now on, without saving it.
    pub fn set_address(&mut self, provider: &str, url: String) {
        let settings = self.providers.entry(provider.to_owned()).or_default();
        settings.base_url = Some(url);
    }

    /// Uses a key from now on, without saving it.
    pub fn set_key(&mut self, provider: &str, key: &str) -> Result<(), ConfigError> {
        let key = Endpoint::key_to_save(provider, &self.settings(provider), key, self.env())?;
        self.new_keys.insert(provider.to_owned(), key);
        Ok(())
    }

    /// Saves what [`Self::set_key`] was given. Returns whether there was any.
    pub fn save_keys(&self) -> Result<bool, ConfigError> {
        for (provider, key) in &self.new_keys {
            self.keys().set(provider, key.clone())?;
        }
        Ok(!self.new_keys.is_empty())
    }

    pub fn keys(&self) -> KeyStore {
        KeyStore::new(&self.home)
    }

    /// Where its requests go, unless that is a hosted provider's own server.
    pub fn other_server(&self, provider: &str) -> Option<String> {
        let endpoint = self.any_endpoint(provider).ok()?;
        let origin = endpoint.base.origin().ascii_serialization();
        endpoint.model.vendor.is_none().then_some(origin)
    }

    /// Whether its server can download models.
    pub fn can_pull(&self, provider: &str) -> bool {
        self.any_endpoint(provider)
            .is_ok_and(|endpoint| endpoint.api == Api::Ollama)
    }

    fn settings(&self, provider: &str) -> ProviderSettings {
        self.providers.get(provider).cloned().unwrap_or_default()
    }

    fn endpoint(&self, origin: Origin) -> Result<Endpoint, ConfigError> {
        let saved = match self.new_keys.get(&origin.provider) {
            Some(key) => Ok(Some(key.clone())),
            None => self.keys().get(&origin.provider),
        };
        let settings = self.settings(&origin.provider);
        let key = saved.as_ref().ok().and_then(Option::as_ref);
        // Saved keys that cannot be read stop only a provider that cannot do without them.
        Endpoint::new(origin, &settings, key, self.env())
            .map_err(|error| saved.err().unwrap_or(error))
    }

    fn any_endpoint(&self, provider: &str) -> Result<Endpoint, ConfigError> {
        self.endpoint(Self::any_model(provider))
    }

    fn any_model(provider: &str) -> Origin {
        Origin {
            provider: provider.to_owned(),
            model: "MODEL".to_owned(),
        }
    }

    fn server(&self, provider: &str) -> Result<Server, ServerError> {
        Server::new(self.any_endpoint(provider)?)
    }
}
