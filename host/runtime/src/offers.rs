//! The models that each of the user's providers offers.

use std::time::Duration;

use agent_providers::{KnownProvider, Listed, Models, ServerError};
use futures::future::join_all;

use crate::{Error, Options, Place, reload::Loader};

pub struct Offer {
    pub provider: String,
    /// The server's list, or else the models that are known without it.
    pub models: Vec<Listed>,
    /// Why the server gave no list.
    pub problem: Option<ServerError>,
}

pub struct Offers {
    pub offers: Vec<Offer>,
    /// `provider:model`.
    pub current: Option<String>,
    /// A sentence for each local server that is not set up.
    pub hints: Vec<String>,
}

impl Offers {
    /// Those of one provider, or of all that are set up.
    pub async fn load(place: Place, options: Options, only: Option<&str>) -> Result<Self, Error> {
        let (loader, load) = Loader::without_session(place, options).await?;
        let only = only.map(|name| loader.provider_named(name)).transpose()?;
        let mut offers = loader.offers(only.as_deref(), Duration::MAX).await;
        offers.current = load.setup.model();
        Ok(offers)
    }
}

impl Loader {
    pub(crate) fn models(&self) -> Models {
        self.wiring.models(&self.settings())
    }

    /// Those that are set up come first.
    pub(crate) fn known_providers(&self) -> Vec<KnownProvider> {
        let mut plugged = self.wiring.plugged.catalogue();
        let mut providers = self.models().providers();
        providers.retain(|provider| plugged.iter().all(|it| it.name != provider.name));
        providers.append(&mut plugged);
        providers.sort_by_key(|provider| !provider.is_set_up);
        providers
    }

    pub(crate) fn provider_named(&self, typed: &str) -> Result<String, Error> {
        let names = Vec::from_iter(self.known_providers().into_iter().map(|it| it.name));
        let name = names
            .iter()
            .find(|it| it.eq_ignore_ascii_case(typed.trim()));
        name.cloned().ok_or_else(|| {
            Error::Usage(format!(
                "There is no provider `{typed}`. Choose from {}, or add one to the settings.",
                names.join(", ")
            ))
        })
    }

    /// Asks the servers, all at once.
    pub(crate) async fn offers(&self, only: Option<&str>, patience: Duration) -> Offers {
        let models = self.models();
        let mut providers = self.known_providers();
        let mut hints = Vec::new();
        if only.is_none() {
            for server in models.local_servers().await {
                let (title, address) = (server.title, server.address());
                let is_it = |it: &&mut KnownProvider| it.name == server.provider;
                match providers.iter_mut().find(is_it) {
                    Some(built_in) if built_in.state == address => built_in.is_set_up = true,
                    _ => hints.push(format!("{title} runs at {address}. `agent setup` adds it.")),
                }
            }
        }
        providers.retain(|it| only.map_or(it.is_set_up, |name| name == it.name));
        let offers = providers.into_iter().map(|it| offer(&models, it, patience));
        Offers {
            offers: join_all(offers).await,
            current: None,
            hints,
        }
    }
}

async fn offer(models: &Models, provider: KnownProvider, patience: Duration) -> Offer {
    let name = &provider.name;
    let listed = match provider.has_server {
        true => tokio::time::timeout(patience, models.list(name)).await,
        false => Ok(Ok(without_asking(models, &provider))),
    };
    let slow = |_| ServerError::Unreachable(format!("{name} is slow to list its models."));
    let (models, problem) = match listed.map_err(slow).flatten() {
        Ok(listed) => (listed, None),
        Err(problem) => (without_asking(models, &provider), Some(problem)),
    };
    Offer {
        provider: provider.name,
        models,
        problem,
    }
}

/// The server's last list, and the models that the settings name.
pub(crate) fn without_asking(models: &Models, provider: &KnownProvider) -> Vec<Listed> {
    let mut listed = models.remembered(&provider.name);
    for id in &provider.models {
        if listed.iter().all(|model| model.id != *id) {
            listed.push(Listed::from(id.clone()));
        }
    }
    listed
}
