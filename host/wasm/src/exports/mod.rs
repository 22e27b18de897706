//! What the host asks of a guest: one module for each kind of extension.

mod tools;

use agent_packages::Contributions;
use wasmtime::{
    Store,
    component::{Instance, InstancePre},
};

use crate::{Fault, bindings::exports::agent::plugin as wit, imports::State};

pub(crate) const NAMES: &[&str] = &["tools"];

/// Where a component has each interface that it exports.
pub(crate) struct Indices {
    tools: Option<wit::tools::GuestIndices>,
}

pub(crate) struct Exports {
    tools: Option<wit::tools::Guest>,
}

impl Indices {
    pub(crate) fn new(linked: &InstancePre<State>) -> wasmtime::Result<Self> {
        let has = |name: &str| {
            linked
                .component()
                .get_export_index(None, format!("agent:plugin/{name}@1.0.0").as_str())
                .is_some()
        };
        Ok(Self {
            tools: has("tools")
                .then(|| wit::tools::GuestIndices::new(linked))
                .transpose()?,
        })
    }

    pub(crate) fn load(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
    ) -> wasmtime::Result<Exports> {
        Ok(Exports {
            tools: self
                .tools
                .as_ref()
                .map(|tools| tools.load(&mut *store, instance))
                .transpose()?,
        })
    }
}

pub(crate) async fn list(
    store: &mut Store<State>,
    exports: &Exports,
) -> wasmtime::Result<Result<Contributions, Fault>> {
    let tools = match &exports.tools {
        Some(tools) => tools.call_list(store).await?,
        None => Vec::new(),
    };
    let tools = tools.into_iter().map(tools::spec).collect::<Result<_, _>>();
    Ok(tools.map(|tools| Contributions { tools }))
}

fn exported<T>(interface: &Option<T>) -> wasmtime::Result<&T> {
    interface
        .as_ref()
        .ok_or_else(|| wasmtime::format_err!("it does not export that interface"))
}
