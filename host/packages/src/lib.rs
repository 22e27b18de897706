//! Plugin folders as data: their manifest, their digest, and whether the user trusts them.

mod capabilities;
mod contributions;
mod effects;
mod grants;
mod manifest;
mod package;
mod trusted;

pub use capabilities::{Capabilities, WorkspaceGlob};
pub use contributions::Contributions;
pub use effects::effects;
pub use grants::{Grants, Scope, TrustError, TrustStore};
pub use manifest::{Limits, MANIFEST, Manifest, Name};
pub use package::{Package, PackageError, Stamp};
pub use trusted::{Snapshot, Trusted};
