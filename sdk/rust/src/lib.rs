//! Write plugins for `agent` in Rust.
//!
//! ```
//! use agent_plugin::{Plugin, workspace};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Input {
//!     /// The file to count.
//!     path: String,
//! }
//!
//! fn plugin() -> Plugin {
//!     Plugin::new().tool("count", "Count a file's lines.", |input: Input| {
//!         Ok(workspace::read(&input.path)?.lines().count().to_string())
//!     })
//! }
//!
//! agent_plugin::export!(plugin);
//! ```
//!
//! A [`Plugin`] adds [tools](tool), [commands](command), [hooks](hook), [themes](theme),
//! [widgets](widget), [compaction] strategies and [providers](provider). It can always use
//! [`context`], [`log`], [`settings`], [`store`] and [`ui`]. Its manifest must ask for [`exec`],
//! [`http`], [`model`], [`session`], [`subagent`] and [`workspace`].
//!
//! Build it as a `cdylib` for `wasm32-wasip2`. On any other target the host is a fake, for which
//! see [`testing`].

pub mod command;
pub mod compaction;
pub mod context;
mod error;
pub mod exec;
mod exports;
pub mod hook;
pub mod http;
pub mod log;
pub mod message;
pub mod model;
mod plugin;
pub mod provider;
pub mod session;
pub mod settings;
pub mod store;
pub mod subagent;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
pub mod theme;
pub mod tool;
pub mod ui;
pub mod widget;
pub mod workspace;

pub use error::Error;
pub use plugin::Plugin;

use __private::agent::plugin as wit;
#[cfg(not(target_arch = "wasm32"))]
use testing::imports as host;
#[cfg(target_arch = "wasm32")]
use wit as host;

/// What a plugin's functions return. `?` takes any error, and `Err("text".into())` makes one.
pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::exports::{Component, Definition};

    wit_bindgen::generate!({
        path: "../../wit",
        world: "plugin",
        pub_export_macro: true,
        export_macro_name: "__export_world",
        default_bindings_module: "::agent_plugin::__private",
    });
}

/// Makes the crate a component. It takes the function that returns the [`Plugin`].
#[macro_export]
macro_rules! export {
    ($plugin:path) => {
        // Keeps the plugin's code from counting as dead in a native build.
        const _: fn() -> $crate::Plugin = $plugin;

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            struct This;

            impl $crate::__private::Definition for This {
                fn plugin() -> $crate::Plugin {
                    $plugin()
                }
            }

            type Component = $crate::__private::Component<This>;
            $crate::__private::__export_world!(Component);
        };
    };
}
