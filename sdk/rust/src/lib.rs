//! Write plugins for `agent` in Rust.

mod exports;
mod plugin;
pub mod workspace;

pub use plugin::Plugin;

/// What a plugin's functions return. The error's text goes to the model.
pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// For [`export!`] alone.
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
        const _: () = {
            struct This;

            impl $crate::__private::Definition for This {
                fn plugin() -> $crate::Plugin {
                    $plugin()
                }
            }

            type Component = $crate::__private::Component<This>;
            #[cfg(target_arch = "wasm32")]
            $crate::__private::__export_world!(Component);
        };
    };
}
