//! The model providers: which one a name means, how to talk to it, and what to do when it fails.

mod client;
mod concessions;
mod config;
mod fault;
mod models;
mod retry;
mod script;
mod stream;
mod wire;

pub use config::{
    Api, BUILT_INS, BuiltIn, ConfigError, Facts, KeySource, KeyStore, ModelSettings, NO_MODEL,
    Prices, ProviderSettings, WindowSource, base_url, key_owner_urls, key_variables,
};
pub use models::{
    KnownProvider, Listed, LocalServer, Models, Profile, PullProgress, ServerError, SignIn, try_out,
};
pub use script::Script;
pub use wire::relay::{OnPiece, Relay, Relayed};
