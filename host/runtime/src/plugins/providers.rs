//! The providers that a session's plugins add.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use agent_core::{Provider, Session, lock};
use agent_packages::ProviderSpec;
use agent_protocol::Origin;
use agent_providers::{BuiltIn, KnownProvider, ModelSettings, OnPiece, Relay, Relayed};
use agent_wasm::Plugin;
use async_trait::async_trait;

use crate::settings::Settings;

#[derive(Default)]
pub(crate) struct PluginProviders {
    offers: Mutex<Vec<Offer>>,
    session: OnceLock<Weak<Session>>,
}

#[derive(Clone)]
struct Offer {
    plugin: Arc<Plugin>,
    spec: ProviderSpec,
}

impl PluginProviders {
    /// The calls run on behalf of this session, which is made after its first provider.
    pub(crate) fn serve(&self, session: &Arc<Session>) {
        self.session.get_or_init(|| Arc::downgrade(session));
    }

    /// Takes in the plugins that run now. Returns whether a name may mean something else.
    pub(crate) fn update(
        &self,
        running: &[Arc<Plugin>],
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> bool {
        let mut offers = Vec::<Offer>::new();
        for plugin in running {
            for spec in &plugin.contributions().providers {
                let (name, owner) = (&spec.name, plugin.name());
                if is_the_hosts(name, settings) || offers.iter().any(|it| it.is_named(name)) {
                    warnings.push(format!(
                        "Skipped the provider `{name}` of the plugin `{owner}`: that name is taken."
                    ));
                } else {
                    let (plugin, spec) = (plugin.clone(), spec.clone());
                    offers.push(Offer { plugin, spec });
                }
            }
        }
        let mut known = lock(&self.offers);
        let changed = !(known.iter().map(Offer::identity)).eq(offers.iter().map(Offer::identity));
        *known = offers;
        changed
    }

    /// The provider for `PROVIDER:MODEL`, if a plugin has the first part.
    pub(crate) fn find(
        self: &Arc<Self>,
        model: &str,
        settings: &Settings,
    ) -> Option<Result<Arc<dyn Provider>, String>> {
        let (name, id) = model.split_once(':').unwrap_or((model, ""));
        let (Offer { plugin, spec }, id) = (self.offer(name.trim())?, id.trim());
        let name = spec.name.clone();
        if id.is_empty() {
            let problem = format!("{model:?} names no model. Write {name}:MODEL, with its id.");
            return Some(Err(problem));
        }
        let (own, usual) = (spec.models.get(id).unwrap_or(&spec.usual), spec.usual);
        let told = ModelSettings {
            context_window: own.context_window.or(usual.context_window),
            max_output_tokens: own.max_output_tokens.or(usual.max_output_tokens),
            images: own.images.or(usual.images),
            tier: own.tier.or(usual.tier),
            ..ModelSettings::default()
        };
        let configured = settings.providers.get(&name).cloned().unwrap_or_default();
        let origin = Origin {
            provider: name.clone(),
            model: id.to_owned(),
        };
        let relay = Selected {
            providers: self.clone(),
            plugin: plugin.name().to_owned(),
            name,
        };
        Some(Ok(Arc::new(Relayed::new(relay, origin, told, &configured))))
    }

    pub(crate) fn catalogue(&self) -> Vec<KnownProvider> {
        let known = |Offer { plugin, spec }: &Offer| KnownProvider {
            name: spec.name.clone(),
            state: format!("plugin {}", plugin.name()),
            is_set_up: true,
            models: spec.models.keys().cloned().collect(),
            ..KnownProvider::default()
        };
        lock(&self.offers).iter().map(known).collect()
    }

    fn offer(&self, name: &str) -> Option<Offer> {
        let offers = lock(&self.offers);
        offers.iter().find(|offer| offer.is_named(name)).cloned()
    }
}

impl Offer {
    fn is_named(&self, name: &str) -> bool {
        self.spec.name.eq_ignore_ascii_case(name)
    }

    fn identity(&self) -> (&str, &ProviderSpec) {
        (self.plugin.name(), &self.spec)
    }
}

/// Settings that give no address only describe a plugin's models.
fn is_the_hosts(name: &str, settings: &Settings) -> bool {
    let mut configured = settings.providers.iter();
    BuiltIn::named(&name.to_lowercase()).is_some()
        || name.eq_ignore_ascii_case("script")
        || configured.any(|(other, it)| other.eq_ignore_ascii_case(name) && it.base_url.is_some())
}

/// Finds its plugin for each request, so that a reload or withdrawn trust holds at once, and no
/// other plugin inherits the conversation by taking the name.
struct Selected {
    providers: Arc<PluginProviders>,
    plugin: String,
    name: String,
}

#[async_trait]
impl Relay for Selected {
    async fn relay(&self, request: &str, on_piece: OnPiece<'_>) -> Result<(), String> {
        let Self { plugin, name, .. } = self;
        let offer = self.providers.offer(name);
        let offer = offer.filter(|offer| offer.plugin.name() == plugin);
        let session = self.providers.session.get().and_then(Weak::upgrade);
        let (offer, session) = offer.zip(session).ok_or_else(|| {
            format!(
                "The plugin `{plugin}` no longer provides `{name}`. See `agent plugin list`, or \
                 choose another model."
            )
        })?;
        let done = offer.plugin.complete(&session, name, request, on_piece);
        done.await.map_err(|sentence| {
            format!("{sentence}\nSee `agent plugin logs {plugin}`, or choose another model.")
        })
    }

    fn key_advice(&self) -> String {
        let plugin = &self.plugin;
        format!("Check the key that the plugin sends, with `agent plugin configure {plugin}`.")
    }
}
