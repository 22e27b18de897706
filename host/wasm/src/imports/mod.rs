//! What a guest can ask of the host: one module for each capability.

mod context;
mod exec;
mod http;
mod invocation;
mod model;
mod reply;
mod session;
mod store;
mod subagent;
mod traffic;
mod ui;
mod workspace;

use std::{fmt::Display, path::Path};

use agent_packages::Limits;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use self::traffic::Traffic;
pub(crate) use self::{
    invocation::{Invocation, Purpose},
    store::session_owner,
};
use crate::{
    bindings::agent::plugin::{self as wit, types::Error},
    handles,
    limits::Allowance,
    output::Output,
};

/// They are made on the thread that serves the front end.
const MAX_RANDOM_BYTES: u64 = 1 << 18;

pub(crate) const NAMES: &[&str] = &[
    "context",
    "exec",
    "log",
    "model",
    "reply",
    "session",
    "settings",
    "store",
    "subagent",
    "types",
    "ui",
    "workspace",
];

/// The host's side of one instance.
pub(crate) struct State {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    pub(crate) table: ResourceTable,
    pub(crate) allowance: Allowance,
    pub(crate) imports: Imports,
}

/// Implements the `agent:plugin` imports.
#[derive(Default)]
pub(crate) struct Imports {
    pub(crate) output: Output,
    pub(crate) traffic: Traffic,
    /// Absent between calls and during inspection, and then every capability is refused.
    pub(crate) invocation: Option<Invocation>,
}

impl State {
    pub(crate) fn new(
        folder: Option<&Path>,
        script: Option<&str>,
        limits: Limits,
    ) -> wasmtime::Result<Self> {
        let imports = Imports::default();
        let mut wasi = WasiCtx::builder();
        wasi.stdout(imports.output.clone())
            .stderr(imports.output.clone());
        wasi.allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false);
        wasi.max_random_size(MAX_RANDOM_BYTES);
        wasi.args(script.as_slice());
        if let Some(folder) = folder {
            wasi.preopened_dir(folder, "/plugin", FsPerms::ReadOnly)?;
        }
        Ok(Self {
            wasi: wasi.build(),
            http: WasiHttpCtx::new(),
            table: ResourceTable::new(),
            allowance: Allowance::new(limits),
            imports,
        })
    }
}

impl Imports {
    /// Every capability starts here.
    fn invocation(&mut self) -> Result<&mut Invocation, Error> {
        let refused = |why: &str| Err(Error::Refused(why.to_owned()));
        match &mut self.invocation {
            None => refused("`list` runs with no capability"),
            // A guest yields only in loops and functions, so a long row of host calls never would.
            Some(call) if call.is_overdue() => refused("the call is over its time limit"),
            Some(call) => Ok(call),
        }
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

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        // Every `wasi:http` import starts here, so at most one is ever held.
        handles::void_overlong_requests(&mut self.table);
        WasiHttpCtxView {
            ctx: &mut self.http,
            table: &mut self.table,
            hooks: &mut self.imports,
        }
    }
}

impl wit::types::Host for Imports {}

impl wit::log::Host for Imports {
    async fn write(&mut self, line: String) {
        self.output.push(line.as_bytes());
        self.output.push(b"\n");
    }
}

impl wit::settings::Host for Imports {
    async fn get(&mut self) -> String {
        let values = self
            .invocation
            .as_ref()
            .map(|call| call.rights.granted.configuration().values.clone());
        serde_json::Value::Object(values.unwrap_or_default()).to_string()
    }
}

/// Why a capability was refused, with the manifest entry that would allow it.
fn undeclared(what: impl Display, capability: &str, value: &serde_json::Value) -> String {
    let entry = format!(r#""capabilities": {{ "{capability}": {value} }}"#);
    format!("the plugin may not {what}. Its plugin.json would need {entry}")
}

/// The host judges arguments on the thread that serves the front end, so they must be short.
fn require_size(what: &str, bytes: usize, limit: usize) -> Result<(), Error> {
    if bytes > limit {
        let problem = format!("{what} can have at most {limit} bytes");
        return Err(Error::TooLarge(problem));
    }
    Ok(())
}

fn failed(what: impl Display, error: &std::io::Error) -> Error {
    let message = format!("cannot {what}: {error}");
    match error.kind() {
        std::io::ErrorKind::FileTooLarge => Error::TooLarge(message),
        _ => Error::Failed(message),
    }
}
