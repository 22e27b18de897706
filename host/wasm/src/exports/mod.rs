//! What the host asks of a guest: one module for each kind of extension.

mod commands;
mod compaction;
mod hooks;
mod providers;
mod tools;
mod widgets;

use agent_packages::{Entry, Kind};
use wasmtime::{
    Store,
    component::{Instance, InstancePre},
};

use crate::{bindings::exports::agent::plugin as wit, imports::State};

/// Declares the exported interfaces, of which a component may have any subset.
macro_rules! interfaces {
    ($($name:ident => $kind:ident),* $(,)?) => {
        pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

        /// Where a component has each interface that it exports.
        pub(crate) struct Indices {
            $($name: Option<wit::$name::GuestIndices>),*
        }

        pub(crate) struct Exports {
            $($name: Option<wit::$name::Guest>),*
        }

        impl Indices {
            pub(crate) fn new(linked: &InstancePre<State>) -> wasmtime::Result<Self> {
                let has = |name: &str| linked.component().get_export_index(None, name).is_some();
                Ok(Self {
                    $($name: has(concat!("agent:plugin/", stringify!($name), "@1.0.0"))
                        .then(|| wit::$name::GuestIndices::new(linked))
                        .transpose()?),*
                })
            }

            pub(crate) fn load(
                &self,
                store: &mut Store<State>,
                instance: &Instance,
            ) -> wasmtime::Result<Exports> {
                Ok(Exports {
                    $($name: self.$name.as_ref()
                        .map(|indices| indices.load(&mut *store, instance))
                        .transpose()?),*
                })
            }
        }

        impl Exports {
            /// All that the `list` functions give.
            pub(crate) async fn list(
                &self,
                store: &mut Store<State>,
            ) -> wasmtime::Result<Vec<Entry>> {
                let mut entries = Vec::new();
                $(if let Some(interface) = &self.$name {
                    let listed = interface.call_list(&mut *store).await?;
                    entries.extend(listed.into_iter().map(|listed| entry(Kind::$kind, listed)));
                })*
                Ok(entries)
            }
        }
    };
}

interfaces! {
    tools => Tools,
    commands => Commands,
    hooks => Hooks,
    themes => Themes,
    widgets => Widgets,
    compaction => Compaction,
    providers => Providers,
}

fn entry(kind: Kind, listed: wit::tools::Entry) -> Entry {
    Entry {
        kind,
        name: listed.name,
        description: listed.description,
        details: listed.details,
    }
}

fn exported<T>(interface: &Option<T>) -> wasmtime::Result<&T> {
    interface
        .as_ref()
        .ok_or_else(|| wasmtime::format_err!("it does not export that interface"))
}
