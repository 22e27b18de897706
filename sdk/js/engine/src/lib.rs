//! The component that runs script plugins.
//!
//! The Rust here joins QuickJS to the WIT interfaces. What scripts see is written in JavaScript, in
//! `prelude/`, on top of the functions that `prelude/host.d.ts` declares.

#![cfg(target_arch = "wasm32")]

mod exports;
mod host;
mod modules;
mod script;

mod bindings {
    wit_bindgen::generate!({
        path: ["../../../wit", "wit"],
        world: "agent:engine/engine",
        generate_all,
    });
}

use exports::Engine;

bindings::export!(Engine with_types_in bindings);
