//! Whether plugins can run on this machine.

use std::sync::Arc;

use super::{Plugins, bundled};

const SMALL_PLUGIN: &str = "guard";

impl Plugins {
    /// Compiles a bundled plugin and has it list what it adds. An error is a clause.
    pub(crate) async fn try_sandbox(&self) -> Result<(), String> {
        let package = bundled::package(SMALL_PLUGIN).ok_or("a bundled plugin is missing")?;
        let snapshot = self.place.trust().temporary_snapshot(&package);
        let snapshot = snapshot.map_err(|error| error.to_string())?;
        let listed = self.sandbox.inspect(&Arc::new(package), &snapshot).await;
        listed.map(drop).map_err(|faults| faults.join("; "))
    }
}
