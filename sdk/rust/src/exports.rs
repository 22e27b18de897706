//! Answers the host's calls from a [`Plugin`].

use std::{cell::OnceCell, marker::PhantomData};

use crate::{__private::exports::agent::plugin::tools, Plugin};

/// Implemented by `export!`.
pub trait Definition {
    /// Called once for each instance.
    fn plugin() -> Plugin;
}

/// Implements every exported interface.
pub struct Component<D>(PhantomData<D>);

fn with<D: Definition, T>(work: impl FnOnce(&Plugin) -> T) -> T {
    thread_local!(static PLUGIN: OnceCell<Plugin> = const { OnceCell::new() });
    PLUGIN.with(|plugin| work(plugin.get_or_init(D::plugin)))
}

impl<D: Definition> tools::Guest for Component<D> {
    fn list() -> Vec<tools::Entry> {
        with::<D, _>(|plugin| {
            plugin
                .tools
                .iter()
                .map(|(entry, _)| entry.clone())
                .collect()
        })
    }

    fn call(name: String, input: String) -> Result<Vec<tools::Part>, String> {
        with::<D, _>(|plugin| {
            let (_, run) = plugin
                .tools
                .iter()
                .find(|(entry, _)| entry.name == name)
                .ok_or("no such tool")?;
            let text = run(&input).map_err(|error| error.to_string())?;
            Ok(vec![tools::Part {
                media_type: "text/plain".to_owned(),
                data: text.into_bytes(),
            }])
        })
    }
}
