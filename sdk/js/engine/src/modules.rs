//! What an `import` can name: "agent", and the files in the plugin's folder.
//!
//! A plugin's module is named by its path from that folder, which is what errors show. The
//! prelude's names start with `engine:`.

use std::{cell::RefCell, fs, path::Path};

use rquickjs::{
    Ctx, Exception, Module, Object, Result,
    loader::{ImportAttributes, Loader, Resolver},
};
use url::Url;

use crate::host::Host;

const ROOT: &str = "/plugin";
const ENGINE: &str = "engine:";

/// The modules that Node.js also finds without `node:`.
const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants \
    crypto dgram diagnostics_channel dns domain events fs http http2 https inspector module net os \
    path perf_hooks process punycode querystring readline repl stream string_decoder timers tls \
    tty url util v8 vm wasi worker_threads zlib";

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../prelude/", $name)))),*]
    };
}

const PRELUDE: &[(&str, &str)] = sources![
    "abort.js",
    "agent.js",
    "body.js",
    "clone.js",
    "console.js",
    "crypto.js",
    "encoding.js",
    "errors.js",
    "events.js",
    "extensions.js",
    "fetch.js",
    "globals.js",
    "headers.js",
    "inspect.js",
    "json.js",
    "main.js",
    "mistakes.js",
    "sse.js",
    "statuses.js",
    "url.js",
    "values.js",
];

thread_local! {
    /// The plugin's modules, in the order in which they were read.
    static LOADED: RefCell<Vec<String>> = RefCell::default();
}

pub(crate) struct Modules;

/// The exports of one of the prelude's files, which is run now if it has not been yet.
pub(crate) fn prelude<'js>(ctx: &Ctx<'js>, file: &str) -> Result<Object<'js>> {
    let source = format!("export * from './{file}';");
    let (module, ran) = Module::declare(ctx.clone(), ENGINE, source)?.eval()?;
    ran.result::<()>().transpose()?;
    module.namespace()
}

impl Resolver for Modules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        if base.starts_with(ENGINE) {
            let sibling = name.strip_prefix("./");
            return Ok(sibling.map_or_else(|| name.to_owned(), |file| format!("{ENGINE}{file}")));
        }
        if name == "agent" {
            return Ok(format!("{ENGINE}agent.js"));
        }
        resolve_file(base, name).map_err(|why| {
            let quotes = |line: &str| line.split(['"', '\'', '`']).any(|part| part == name);
            let place = find_line(base, quotes).unwrap_or_else(|| base.to_owned());
            Exception::throw_message(ctx, &format!("Cannot import {name:?} (at {place}): {why}"))
        })
    }
}

fn resolve_file(base: &str, name: &str) -> std::result::Result<String, String> {
    const OUTSIDE: &str = "it is outside the plugin's folder. Copy it there, and use a path that \
        starts with ./";
    if is_from_node(name) {
        let why = "this is not Node.js. Import `workspace` for files and `exec` for programs from \
            \"agent\", and use `fetch` for the network";
        return Err(why.to_owned());
    }
    if name.starts_with('/') {
        return Err(OUTSIDE.to_owned());
    }
    if !name.starts_with("./") && !name.starts_with("../") {
        let why = "a script can import only \"agent\" and its own files, by paths that start with \
            ./ or ../. Do without the package, or bundle it into the script";
        return Err(why.to_owned());
    }
    let mut parts: Vec<_> = base.split('/').collect();
    parts.pop();
    for part in name.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or(OUTSIDE)?,
            _ => parts.push(part),
        }
    }
    let path = parts.join("/");
    require_module(&path, name)?;
    Ok(path)
}

fn is_from_node(name: &str) -> bool {
    let (package, _) = name.split_once('/').unwrap_or((name, ""));
    name.starts_with("node:") || NODE_MODULES.split(' ').any(|module| module == package)
}

fn require_module(path: &str, name: &str) -> std::result::Result<(), String> {
    let exists = |ending: &str| Path::new(&format!("{ROOT}/{path}{ending}")).is_file();
    if !exists("") {
        let endings = [".js", ".mjs", ".json", "/index.js"];
        return Err(match endings.into_iter().find(|ending| exists(ending)) {
            Some(ending) => format!("write the whole name, \"{name}{ending}\""),
            None => format!(
                "the plugin has no file {path}. Links and node_modules are no part of a plugin"
            ),
        });
    }
    match extension(path).as_str() {
        "js" | "mjs" | "json" => Ok(()),
        _ => Err("only .js, .mjs and .json files can be imported. Convert or bundle it".to_owned()),
    }
}

impl Loader for Modules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js>> {
        if let Some(file) = name.strip_prefix(ENGINE) {
            return match PRELUDE.iter().find(|(known, _)| *known == file) {
                Some((_, source)) => Module::declare(ctx.clone(), name, *source),
                None if file == "host" => Module::declare_def::<Host, _>(ctx.clone(), name),
                None => Err(rquickjs::Error::new_loading(name)),
            };
        }
        let mut source = read(name).map_err(|why| Exception::throw_message(ctx, &why))?;
        if extension(name) == "json" {
            source = json_module(ctx, name, &source)?;
        }
        LOADED.with_borrow_mut(|loaded| loaded.push(name.to_owned()));
        let module = Module::declare(ctx.clone(), name, source)?;
        let url = Url::from_file_path(Path::new(ROOT).join(name)).ok();
        module.meta()?.set("url", url.map(String::from))?;
        Ok(module)
    }
}

fn read(name: &str) -> std::result::Result<String, String> {
    let bytes = fs::read(Path::new(ROOT).join(name));
    let bytes = bytes.map_err(|error| format!("Cannot read {name}: {error}"))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = text.split('\0').next().unwrap_or_default();
    if text.len() < bytes.len() {
        let line = text.split('\n').count();
        return Err(format!(
            "The file is not UTF-8 text (at {name}:{line}). Save it as UTF-8"
        ));
    }
    Ok(text.to_owned())
}

fn json_module(ctx: &Ctx<'_>, name: &str, json: &str) -> Result<String> {
    if ctx.json_parse(json).is_err() {
        let why = ctx.catch().into_exception().and_then(|it| it.message());
        let problem = format!("{name} is not valid JSON: {}", why.unwrap_or_default());
        return Err(Exception::throw_message(ctx, &problem));
    }
    // As an object literal, a key named `__proto__` would mean something else.
    let quoted: String = ctx
        .json_stringify(json)?
        .map_or(Ok(String::new()), |text| text.to_string())?;
    Ok(format!("export default JSON.parse({quoted});"))
}

fn extension(path: &str) -> String {
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    extension.to_ascii_lowercase()
}

/// Where `word` is first imported, as `file:line`. QuickJS gives no place for a link error.
pub(crate) fn find_import(word: &str) -> Option<String> {
    LOADED.with_borrow(|loaded| loaded.iter().find_map(|file| find_import_in(file, word)))
}

fn find_import_in(file: &str, word: &str) -> Option<String> {
    let mut in_braces = false;
    find_line(file, |line| {
        let (code, _) = line.split_once("//").unwrap_or((line, ""));
        let code = code.trim_start();
        let imports = in_braces || code.starts_with("import") || code.starts_with("export {");
        in_braces = imports && (in_braces || code.contains('{')) && !code.contains('}');
        let mut words = code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
        imports && words.any(|other| other == word)
    })
}

/// The text of a line of one of the plugin's modules, counting from 1.
pub(crate) fn source_line(file: &str, line: usize) -> Option<String> {
    let source = read(file).ok()?;
    source.lines().nth(line.checked_sub(1)?).map(str::to_owned)
}

fn find_line(file: &str, matches: impl FnMut(&str) -> bool) -> Option<String> {
    let index = read(file).ok()?.lines().position(matches)?;
    Some(format!("{file}:{}", index + 1))
}
