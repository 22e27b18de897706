//! A model's window, reply cap and tier: the settings first, then its server, then a default.

use std::num::NonZeroU64;

use agent_core::Tier;

use super::{Api, BuiltIn, Endpoint, Facts};

pub(crate) const CONTEXT_WINDOW: u64 = 128_000;
/// A local Ollama takes memory for all of the window that it is asked for.
const OLLAMA_WINDOW: u64 = 32_768;
/// A small model that has lost its way would otherwise write until the window is full.
const SMALL_REPLY: u64 = 8_192;
/// Messages has to name a cap, and names no more than this by itself.
pub(crate) const MESSAGES_REPLY: u64 = 32_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowSource {
    Settings,
    Server,
    Default,
}

impl Endpoint {
    /// The same, given what the server has told about the model.
    pub(crate) fn informed(mut self, told: Facts) -> Self {
        let own = self.settings;
        let (window, source) = self.window(told.window);
        let tier = own.tier.unwrap_or(told.tier(&self.model.origin.model));
        let is_tight = |most: &u64| self.api == Api::Messages && *most < MESSAGES_REPLY;
        let cap = match tier {
            Tier::Small => Some(told.max_output.unwrap_or(u64::MAX).min(SMALL_REPLY)),
            _ => told.max_output.filter(is_tight),
        };
        let cap = cap.map(|cap| cap.min(window.div_ceil(4)));
        self.model.max_output_tokens = own.max_output_tokens.map(NonZeroU64::get).or(cap);
        self.model.context_window = window;
        self.model.facts = Facts {
            window: Some(window),
            images: own.images.or(told.images),
            prices: own.prices.or(told.prices),
            ..told
        };
        (self.tier, self.window_source) = (tier, source);
        self
    }

    fn window(&self, told: Option<u64>) -> (u64, WindowSource) {
        let built_in = BuiltIn::named(&self.model.origin.provider);
        let takes_memory = self.api == Api::Ollama && self.url.host_str() != Some("ollama.com");
        match (self.settings.context_window, told) {
            (Some(window), _) => (window.get(), WindowSource::Settings),
            (_, None | Some(OLLAMA_WINDOW..)) if takes_memory => {
                (OLLAMA_WINDOW, WindowSource::Default)
            }
            (_, Some(window)) => (window, WindowSource::Server),
            (_, None) => {
                let usual = built_in.and_then(|built_in| built_in.context_window);
                (usual.unwrap_or(CONTEXT_WINDOW), WindowSource::Default)
            }
        }
    }
}
