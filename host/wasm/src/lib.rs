//! Runs plugins as WebAssembly components. No other crate knows of wasmtime or of the WIT types.

mod cache;
mod clock;
mod code;
mod exports;
mod handles;
mod imports;
mod instance;
mod limits;
mod log;
mod output;
mod plugin;
mod rights;
mod sandbox;
mod script;
mod ticker;

pub use log::Log;
pub use plugin::Plugin;
pub use rights::{Secrets, Surroundings};
pub use sandbox::Sandbox;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "plugin",
        imports: { default: async },
        exports: { default: async },
    });
}

/// Why a plugin could not be loaded or did not finish a call, as a clause about the plugin.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Fault(String);

impl Fault {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(format!("{cause:#}"))
    }
}
