//! Finds the model servers that run on this machine.

use std::time::Duration;

use futures::future::join_all;
use reqwest::Url;

use super::{Listed, Models, NO_ENV};
use crate::config::{Api, Endpoint, ProviderSettings, base_url};

/// Addresses, separated by commas, to look at in place of the usual ones.
const VARIABLE: &str = "AGENT_LOCAL_SERVERS";
/// Ollama's, LM Studio's and llama.cpp's.
const USUAL: &str = "http://127.0.0.1:11434, http://127.0.0.1:1234, http://127.0.0.1:8080";
const PATIENCE: Duration = Duration::from_secs(3);
/// No settings describe this provider, so no key goes to whatever listens at an address.
const STRANGER: &str = "local";
/// Each one's name in the settings, and its title.
const LLAMA_CPP: (&str, &str) = ("llamacpp", "llama.cpp");
const LM_STUDIO: (&str, &str) = ("lmstudio", "LM Studio");

pub struct LocalServer {
    /// The name to give it in the settings.
    pub provider: &'static str,
    pub title: &'static str,
    /// Its `baseUrl`.
    pub url: String,
    pub models: Vec<Listed>,
}

impl LocalServer {
    /// For a provider that setup has named after its kind of server.
    pub fn title_of(provider: &str) -> Option<&'static str> {
        let mut kinds = [LLAMA_CPP, LM_STUDIO].into_iter();
        kinds.find_map(|(name, title)| (name == provider).then_some(title))
    }

    pub fn address(&self) -> &str {
        let address = self.url.trim_start_matches("http://");
        address.trim_end_matches("/v1")
    }
}

impl Models {
    /// Those that no provider is set up for.
    pub async fn local_servers(&self) -> Vec<LocalServer> {
        let mut providers = self.providers();
        providers.retain(|provider| provider.is_set_up);
        let url_of = |name: &str| Endpoint::url_of(name, &self.settings(name), self.env()).ok();
        let taken = Vec::from_iter(providers.iter().filter_map(|it| url_of(&it.name)));
        let addresses = self.env().get(VARIABLE).unwrap_or_else(|| USUAL.to_owned());
        // This passes over `none`.
        let urls = addresses.split(',').filter(|it| it.contains(':'));
        let urls = urls.filter_map(|it| Url::parse(&base_url(it).ok()?).ok());
        let urls = urls.filter(|url| taken.iter().all(|other| other.origin() != url.origin()));
        let looks = urls.map(|url| tokio::time::timeout(PATIENCE, look_at(url)));
        let found = join_all(looks).await.into_iter().flatten().flatten();
        // A provider that is set up keeps its address.
        let is_new = |server: &LocalServer| providers.iter().all(|it| it.name != server.provider);
        found.filter(is_new).collect()
    }
}

async fn look_at(url: Url) -> Option<LocalServer> {
    let root = url.origin().ascii_serialization();
    let server = |api, url: &str| {
        let settings = ProviderSettings {
            api: Some(api),
            base_url: Some(url.to_owned()),
            ..ProviderSettings::default()
        };
        let endpoint = Endpoint::new(Models::any_model(STRANGER), &settings, None, NO_ENV);
        super::Server::new(endpoint.ok()?).ok()
    };
    let versioned = format!("{root}/v1");
    let compatible = server(Api::Chat, &versioned)?;
    let page = compatible.get(compatible.url("/models")).await;
    let page = page.unwrap_or_default();
    let (provider, title) = match page["data"][0]["owned_by"].as_str() {
        Some("llamacpp") => LLAMA_CPP,
        Some("organization_owner") => LM_STUDIO,
        _ => match server(Api::Ollama, &root)?.list().await {
            Ok(models) => {
                return Some(LocalServer {
                    provider: "ollama",
                    title: "Ollama",
                    url: root,
                    models,
                });
            }
            Err(_) => (STRANGER, "A local server"),
        },
    };
    let models = page["data"].as_array()?.iter();
    Some(LocalServer {
        provider,
        title,
        url: versioned,
        models: models.filter_map(super::entry::listed).collect(),
    })
}
