//! The engine that runs script plugins: a component like any other, built from `sdk/js/engine`.

use agent_packages::Embedded;
use agent_protocol::text::printable;
use wasmtime::{Store, component::Instance};

use crate::imports::State;

const MAX_MISTAKE_BYTES: usize = 2000;

pub(crate) fn engine() -> Vec<u8> {
    let engine = Embedded::folder("sdk/js/engine").read("engine.wasm");
    engine.expect("every build embeds it")
}

/// Why a script does not load, in the engine's words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Mistake(String);

/// Runs the script's top level, which must come before any other call.
pub(crate) async fn start(store: &mut Store<State>, engine: &Instance) -> wasmtime::Result<()> {
    let start = engine.get_typed_func::<(), (Result<(), String>,)>(&mut *store, "start")?;
    let (started,) = start.call_async(store, ()).await?;
    started.map_err(|why| {
        let why = &why[..why.floor_char_boundary(MAX_MISTAKE_BYTES)];
        Mistake(printable(why)).into()
    })
}
