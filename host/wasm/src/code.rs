//! A plugin's component: compiled, and matched against the host's interfaces.

use std::sync::Arc;

use agent_packages::Package;
use wasmtime::{
    Engine,
    component::{Component, InstancePre},
};

use crate::{
    Fault, Sandbox,
    cache::compiled,
    exports::{self, Indices},
    imports::{self, State},
    sandbox::Machine,
    script,
};

const PACKAGE: &str = "agent:plugin/";
const VERSION: &str = "1.0.0";

pub(crate) struct Code {
    pub(crate) machine: Arc<Machine>,
    pub(crate) linked: InstancePre<State>,
    pub(crate) indices: Indices,
}

impl Code {
    /// Blocks for as long as compiling takes.
    pub(crate) fn load(sandbox: &Sandbox, package: &Package) -> Result<Arc<Self>, Fault> {
        if package.manifest().script().is_some() {
            let load = || Self::of_component(sandbox, &script::engine());
            return sandbox.script_engine.get_or_init(load).clone();
        }
        let bytes = package
            .main()
            .ok_or_else(|| Fault::new("it has no `main`"))?;
        require_component(bytes)?;
        Self::of_component(sandbox, bytes)
    }

    fn of_component(sandbox: &Sandbox, bytes: &[u8]) -> Result<Arc<Self>, Fault> {
        let machine = sandbox.machine()?;
        let component = compiled(&machine.engine, &sandbox.cache, bytes).map_err(|error| {
            Fault(format!(
                "its component does not compile: {error:#}. Build it again"
            ))
        })?;
        check_interfaces(&machine.engine, &component)?;
        let mismatch = |error: wasmtime::Error| {
            Fault(format!(
                "it does not fit this host: {error:#}. \
                 Build it against agent:plugin@{VERSION} and WASI 0.2"
            ))
        };
        let linked = machine
            .linker
            .instantiate_pre(&component)
            .map_err(mismatch)?;
        let indices = Indices::new(&linked).map_err(mismatch)?;
        Ok(Arc::new(Self {
            machine,
            linked,
            indices,
        }))
    }
}

fn require_component(bytes: &[u8]) -> Result<(), Fault> {
    match bytes {
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(()),
        [0, b'a', b's', b'm', ..] => Err(Fault::new(
            "`main` is a core WebAssembly module, not a component. Build for wasm32-wasip2, or \
             wrap it with `wasm-tools component new`",
        )),
        _ => Err(Fault::new(
            "`main` is not WebAssembly. Name the built component, or a script that ends in .js",
        )),
    }
}

/// Wasmtime would pass over an export that it cannot match, and the plugin would seem empty.
fn check_interfaces(engine: &Engine, component: &Component) -> Result<(), Fault> {
    let shape = component.component_type();
    let imported = shape
        .imports(engine)
        .map(|(name, _)| (name, imports::NAMES));
    let exported = shape
        .exports(engine)
        .map(|(name, _)| (name, exports::NAMES));
    for (whole, known) in imported.chain(exported) {
        let Some(interface) = whole.strip_prefix(PACKAGE) else {
            continue;
        };
        let (interface, version) = interface.split_once('@').unwrap_or((interface, "(none)"));
        if !version.starts_with("1.") {
            return Err(Fault(format!(
                "it was built for {PACKAGE}{interface} version {version}, and this host has \
                 version {VERSION}. Build it against this host's WIT, or upgrade agent"
            )));
        }
        if !known.contains(&interface) {
            return Err(Fault(format!(
                "it uses {whole}, which this host's version {VERSION} does not have. Upgrade agent"
            )));
        }
    }
    if !shape
        .exports(engine)
        .any(|(name, _)| name.starts_with(PACKAGE))
    {
        let kinds = exports::NAMES.join(", ");
        return Err(Fault(format!(
            "it exports no agent:plugin interface. Export one of: {kinds}"
        )));
    }
    Ok(())
}
