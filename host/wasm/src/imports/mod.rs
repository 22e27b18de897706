//! What a guest can ask of the host: one module for each capability.

mod workspace;

use std::{path::Path, sync::Arc};

use agent_core::Session;
use agent_packages::{Limits, Manifest};
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::{
    Surroundings,
    bindings::agent::plugin::types::{self, Error},
    limits::Allowance,
    output::Output,
};

pub(crate) const NAMES: &[&str] = &["types", "workspace"];

/// What the user approved for a plugin.
pub(crate) struct Rights {
    pub(crate) manifest: Manifest,
    pub(crate) surroundings: Surroundings,
}

/// On whose behalf the guest runs.
pub(crate) struct Caller {
    pub(crate) session: Arc<Session>,
    /// The name that rules know the call by.
    pub(crate) tool: String,
}

/// The host's side of one instance.
pub(crate) struct State {
    wasi: WasiCtx,
    pub(crate) table: ResourceTable,
    pub(crate) allowance: Allowance,
    pub(crate) output: Output,
    rights: Option<Arc<Rights>>,
    pub(crate) caller: Option<Caller>,
}

impl State {
    pub(crate) fn new(
        folder: &Path,
        limits: Limits,
        rights: Option<Arc<Rights>>,
    ) -> wasmtime::Result<Self> {
        let output = Output::default();
        let wasi = WasiCtx::builder()
            .stdout(output.clone())
            .stderr(output.clone())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .preopened_dir(folder, "/plugin", FsPerms::ReadOnly)?
            .build();
        Ok(Self {
            wasi,
            table: ResourceTable::new(),
            allowance: Allowance::new(limits),
            output,
            rights,
            caller: None,
        })
    }

    /// Every import starts here.
    fn granted(&self) -> Result<(&Arc<Rights>, &Caller), Error> {
        let granted = self.rights.as_ref().zip(self.caller.as_ref());
        granted.ok_or_else(|| Error::Refused("`list` runs with no capability".to_owned()))
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}

impl types::Host for State {}

/// A refusal that names the manifest entry that would allow it.
fn undeclared(what: impl std::fmt::Display, capability: &str, value: &serde_json::Value) -> Error {
    Error::Refused(format!(
        "the plugin may not {what}. Its plugin.json would need \"capabilities\": {{ \"{capability}\": {value} }}"
    ))
}
