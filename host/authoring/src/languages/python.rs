//! Python, which componentize-py puts in a component together with its interpreter.

use anyhow::Result;

use super::{Language, Output};
use crate::{
    files::{self, Files},
    project::{Project, SDK_FOLDER},
    toolchain::{self, Toolchain},
    wit,
};

pub(super) const PYTHON: Language = Language {
    name: "python",
    template: "sdk/python/template",
    sdk: || Ok(sdk()),
    recognises: |project| project.has("plugin.py"),
    build,
};

const COMPONENTIZE: Toolchain = Toolchain {
    names: &["componentize-py"],
    install: "with `pip install componentize-py==0.25.1`, which can be in the plugin's .venv",
};

fn sdk() -> Files {
    Files::embedded("sdk/python/agent_plugin").under(&format!("{SDK_FOLDER}/agent_plugin"))
}

/// componentize-py merges our part of `wasi:http` with the whole, and takes a type for the same
/// only if it goes through the same aliases.
fn wit_files() -> Result<Files> {
    const FIELDS: &str = "type field-key = string; type field-name = field-key; \
        type field-value = list<u8>; type status-code = u16; resource fields";
    let mut files = Files::default();
    for (path, bytes) in wit::files().iter() {
        let mut text = str::from_utf8(bytes)?.to_owned();
        if path.starts_with("deps/http/") && !text.contains("field-key") {
            text = text
                .replace("resource fields", FIELDS)
                .replace("string, value: list<u8>", "field-name, value: field-value")
                .replace("<string, list<u8>>", "<field-name, field-value>")
                .replace("func() -> u16", "func() -> status-code");
        }
        files.insert(path, text);
    }
    Ok(files)
}

fn build(project: &Project) -> Result<Output> {
    let mut componentize = COMPONENTIZE.command(project)?;
    sdk().write_to(&project.folder)?;
    let scratch = project.scratch()?;
    let (world, component) = (scratch.join("wit"), scratch.join("component.wasm"));
    wit_files()?.write_to(&world)?;
    if project.has(".venv") {
        componentize.env("VIRTUAL_ENV", project.folder.join(".venv"));
    }
    componentize.args(["--quiet", "--world", wit::WORLD]);
    componentize.arg("--wit-path").arg(&world);
    componentize.args(["componentize", "agent_plugin._exports"]);
    componentize.args(["--python-path", ".", "--python-path", SDK_FOLDER]);
    toolchain::run(componentize.arg("--output").arg(&component))?;
    files::read(&component).map(Output::Component)
}
