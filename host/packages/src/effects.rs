//! What a plugin may do, in the words that the user approves.

use crate::{Contributions, Limits, Manifest};

/// One clause for each thing, so that the lists of two versions can be compared.
pub fn effects(manifest: &Manifest, contributions: &Contributions) -> Vec<String> {
    let Manifest {
        capabilities,
        limits,
        ..
    } = manifest;
    let mut effects = Vec::new();
    if !contributions.tools.is_empty() {
        effects
            .push("can instruct the agent, through its tools' descriptions and results".to_owned());
    }
    effects.extend(
        capabilities
            .read
            .iter()
            .map(|glob| format!("reads your files that match {glob}")),
    );
    if limits.timeout_ms > Limits::DEFAULT.timeout_ms {
        effects.push(format!(
            "may take {:?} over a call, more than is usual",
            limits.timeout()
        ));
    }
    if limits.memory_mb > Limits::DEFAULT.memory_mb {
        effects.push(format!(
            "may use {} MB of memory, more than is usual",
            limits.memory_mb
        ));
    }
    effects
}
