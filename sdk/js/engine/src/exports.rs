//! Passes each exported function on to its namesake in `prelude/main.js`.

use rquickjs::{Ctx, FromJs, Object, Value};

use crate::{
    bindings::{
        Guest,
        agent::plugin::{log, types::Entry},
        exports::agent::plugin::{commands, compaction, hooks, providers, themes, tools, widgets},
    },
    host::{Bytes, Text},
    script::call,
};

pub(crate) struct Engine;

impl Guest for Engine {
    fn start() -> Result<(), String> {
        let main = std::env::args().next().ok_or("no script was named")?;
        call("start", &[&main])
    }
}

impl tools::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("tools")
    }

    fn call(name: String, input: String) -> Result<Vec<tools::Part>, String> {
        call("callTool", &[&name, &input])
    }
}

impl commands::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("commands")
    }

    fn run(name: String, arguments: String) -> Result<String, String> {
        call("runCommand", &[&name, &arguments]).map(|Text(text)| text)
    }

    fn complete(name: String, typed: String) -> Vec<String> {
        let options: Vec<Text> = or_log(call("completeCommand", &[&name, &typed]));
        options.into_iter().map(|Text(option)| option).collect()
    }
}

impl hooks::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("hooks")
    }

    fn handle(event: String, payload: String) -> Result<String, String> {
        call("handleHook", &[&event, &payload])
    }
}

impl themes::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("themes")
    }
}

impl widgets::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("widgets")
    }

    fn render(name: String) -> Result<Vec<Vec<widgets::Span>>, String> {
        call("renderWidget", &[&name])
    }
}

impl compaction::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("compaction")
    }

    fn compact(name: String, request: String) -> Result<String, String> {
        call("compact", &[&name, &request])
    }
}

impl providers::Guest for Engine {
    fn list() -> Vec<Entry> {
        list("providers")
    }

    fn complete(name: String, request: String) -> Result<(), String> {
        call("provide", &[&name, &request])
    }
}

fn list(kind: &str) -> Vec<Entry> {
    or_log(call("list", &[kind]))
}

/// For the functions that cannot return an error.
fn or_log<T>(result: Result<Vec<T>, String>) -> Vec<T> {
    result
        .inspect_err(|why| log::write(why))
        .unwrap_or_default()
}

impl<'js> FromJs<'js> for Entry {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        let entry = Object::from_js(ctx, value)?;
        Ok(Self {
            name: entry.get::<_, Text>("name")?.0,
            description: entry.get::<_, Text>("description")?.0,
            details: entry.get("details")?,
        })
    }
}

impl<'js> FromJs<'js> for tools::Part {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        let part = Object::from_js(ctx, value)?;
        Ok(Self {
            media_type: part.get::<_, Text>("media_type")?.0,
            data: part.get::<_, Bytes>("data")?.0,
        })
    }
}

impl<'js> FromJs<'js> for widgets::Span {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        let span = Object::from_js(ctx, value)?;
        let flag = |name| span.get(name).map(|rquickjs::Coerced(flag)| flag);
        Ok(Self {
            text: span.get::<_, Text>("text")?.0,
            color: span.get::<_, Option<Text>>("color")?.map(|color| color.0),
            bold: flag("bold")?,
            dim: flag("dim")?,
            italic: flag("italic")?,
            strikethrough: flag("strikethrough")?,
        })
    }
}
