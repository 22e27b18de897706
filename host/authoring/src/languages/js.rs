//! JavaScript, which the host runs as it is. A build is only for those who bundle.

use agent_system::jsonc;
use anyhow::Result;
use serde_json::Value;

use super::{Language, Output};
use crate::{
    files::{self, Files},
    project::Project,
    toolchain::{self, Toolchain},
};

pub(super) const JS: Language = Language {
    name: "js",
    template: "sdk/js/template",
    sdk: || Ok(Files::embedded("sdk/js").filter(|path| path == "agent.d.ts")),
    recognises: |project| {
        [".js", ".mjs"]
            .iter()
            .any(|end| project.main.ends_with(end))
    },
    build,
};

const NPM: Toolchain = Toolchain {
    names: &["npm"],
    install: "with Node.js: `apt install npm` or `brew install node`",
};

fn build(project: &Project) -> Result<Output> {
    let path = project.folder.join("package.json");
    if !path.exists() {
        return Ok(Output::Nothing);
    }
    let package: Value = jsonc::parse(&path, &files::read(&path)?)?;
    if package["scripts"]["build"].is_null() {
        return Ok(Output::Nothing);
    }
    let built = toolchain::run(NPM.command(project)?.args(["run", "build"]));
    let needs_packages = ["dependencies", "devDependencies"].map(|key| package[key].is_object());
    match built {
        Err(_) if needs_packages.contains(&true) && !project.has("node_modules") => anyhow::bail!(
            "`npm run build` failed, and no packages are installed. Run `npm install` in {}",
            project.folder.display()
        ),
        built => built.map(|()| Output::InPlace),
    }
}
