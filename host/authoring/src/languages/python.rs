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

fn build(project: &Project) -> Result<Output> {
    let mut componentize = COMPONENTIZE.command(project)?;
    sdk().write_to(&project.folder)?;
    let scratch = project.scratch()?;
    let (world, component) = (scratch.join("wit"), scratch.join("component.wasm"));
    wit::files().write_to(&world)?;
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
