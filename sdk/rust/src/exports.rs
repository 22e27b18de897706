//! Answers the host's calls from a [`Plugin`].

use std::{cell::OnceCell, marker::PhantomData};

use crate::{
    __private::exports::agent::plugin::{
        commands, compaction, hooks, providers, themes, tools, widgets,
    },
    Plugin,
    wit::types::Entry,
};

/// Implemented by `export!`.
pub trait Definition {
    /// Called once for each instance.
    fn plugin() -> Plugin;
}

/// Implements every exported interface. To the host, one with an empty list is absent.
pub struct Component<D>(PhantomData<D>);

impl<D: Definition> Component<D> {
    fn with<T>(work: impl FnOnce(&Plugin) -> T) -> T {
        thread_local!(static PLUGIN: OnceCell<Plugin> = const { OnceCell::new() });
        PLUGIN.with(|plugin| work(plugin.get_or_init(D::plugin)))
    }
}

impl<D: Definition> tools::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.tools.entries())
    }

    fn call(name: String, input: String) -> Result<Vec<tools::Part>, String> {
        let output = Self::with(|plugin| plugin.tools.with(&name, |run| run(&input)))?;
        let parts = output.parts.into_iter();
        Ok(Vec::from_iter(parts.map(|(media_type, data)| {
            tools::Part { media_type, data }
        })))
    }
}

impl<D: Definition> commands::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.commands.entries())
    }

    fn run(name: String, arguments: String) -> Result<String, String> {
        Self::with(|plugin| plugin.commands.with(&name, |it| (it.run)(&arguments)))
    }

    fn complete(name: String, typed: String) -> Vec<String> {
        Self::with(|plugin| plugin.commands.with(&name, |it| (it.complete)(&typed)))
            .inspect_err(|error| crate::log::write(error))
            .unwrap_or_default()
    }
}

impl<D: Definition> hooks::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.hooks.entries())
    }

    fn handle(event: String, payload: String) -> Result<String, String> {
        Self::with(|plugin| plugin.hooks.with(&event, |handle| handle(&payload)))
    }
}

impl<D: Definition> themes::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.themes.entries())
    }
}

impl<D: Definition> widgets::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.widgets.entries())
    }

    fn render(name: String) -> Result<Vec<Vec<widgets::Span>>, String> {
        let lines = Self::with(|plugin| plugin.widgets.with(&name, |it| (it.render)()))?;
        let line = |spans: Vec<_>| spans.into_iter().map(span).collect();
        Ok(lines.into_iter().map(line).collect())
    }
}

fn span(span: crate::widget::Span) -> widgets::Span {
    widgets::Span {
        text: span.text,
        color: span.color,
        bold: span.bold,
        dim: span.dim,
        italic: span.italic,
        strikethrough: span.strikethrough,
    }
}

impl<D: Definition> compaction::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.strategies.entries())
    }

    fn compact(name: String, request: String) -> Result<String, String> {
        Self::with(|plugin| plugin.strategies.with(&name, |compact| compact(&request)))
    }
}

impl<D: Definition> providers::Guest for Component<D> {
    fn list() -> Vec<Entry> {
        Self::with(|plugin| plugin.providers.entries())
    }

    fn complete(name: String, request: String) -> Result<(), String> {
        Self::with(|plugin| plugin.providers.with(&name, |complete| complete(&request)))
    }
}
