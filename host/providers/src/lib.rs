//! The model providers: which one a name means, how to talk to it, and what to do when it fails.

mod client;
mod config;
mod fault;
mod retry;
mod script;
mod stream;
mod wire;

pub use config::{
    Api, ConfigError, KnownProvider, ModelSettings, NO_MODEL, ProviderSettings, catalogue, connect,
    key_owner_urls, key_variables,
};
pub use script::Script;
