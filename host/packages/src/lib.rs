//! Plugin folders as data: their manifest, their digest, where they come from, and whether the
//! user trusts them.

mod agents;
mod capabilities;
mod configuration;
mod contributions;
mod documents;
mod effects;
mod embedded;
mod front_matter;
#[cfg(test)]
mod fuzz;
mod grants;
mod manifest;
pub mod market;
mod native;
mod package;
mod providers;
mod secrets;
mod skills;
mod snapshot;
mod stamp;
mod trusted;

pub use agents::{AgentFile, agent_name};
pub use capabilities::{
    Capabilities, HookGrant, HostGrant, ProgramGrant, SecretGrant, SessionGrant, WorkspaceGlob,
};
pub use configuration::Configuration;
pub use contributions::{Contributions, Entry, HookSpec, Kind};
pub use effects::effects;
pub use embedded::Embedded;
pub use grants::{Grants, Scope, TrustError, TrustStore};
pub use manifest::{Limits, MANIFEST, Manifest, Name};
pub use native::{Native, native_programs};
pub use package::{Package, PackageError};
pub use providers::{ModelSpec, ProviderSpec};
pub use secrets::SecretStore;
pub use skills::{Recipe, command_name};
pub use snapshot::Snapshot;
pub use stamp::Stamp;
pub use trusted::{Granted, NotReady, Trusted};
