//! Go, whose compiler makes a core module for WASI's first preview.

use anyhow::Result;

use super::{Language, Output};
use crate::{
    component,
    files::{self, Files},
    project::{Project, SDK_FOLDER},
    toolchain::{self, Toolchain},
    wit,
};

pub(super) const GO: Language = Language {
    name: "go",
    template: "sdk/go/template",
    sdk,
    recognises: |project| project.has("go.mod"),
    build,
};

const COMPILER: Toolchain = Toolchain {
    names: &["go"],
    install: "from https://go.dev/dl, or with `brew install go`. It must be 1.26 or later",
};

const BINDINGS: &str = "internal/wit";
/// The bindings' helpers come from the SDK instead, so that a build downloads nothing.
const THEIR_HELPERS: &str = "go.bytecodealliance.org/pkg/wit/";
const OUR_HELPERS: &str = "agent/internal/abi/";

/// The module `agent`, whole, so that editors resolve it before the first build.
fn sdk() -> Result<Files> {
    let options = wit_bindgen_go::Opts {
        pkg_name: Some(format!("agent/{BINDINGS}")),
        ..Default::default()
    };
    let mut module = Files::embedded("sdk/go/agent");
    for (path, bytes) in wit::bindings(options.build())?.under(BINDINGS).iter() {
        let source = str::from_utf8(bytes)?.replace(THEIR_HELPERS, OUR_HELPERS);
        module.insert(path, source);
    }
    Ok(module.under(SDK_FOLDER))
}

fn build(project: &Project) -> Result<Output> {
    let mut go = COMPILER.command(project)?;
    sdk()?.write_to(&project.folder)?;
    let module = project.scratch()?.join("module.wasm");
    go.env("GOOS", "wasip1").env("GOARCH", "wasm");
    go.args(["build", "-buildmode=c-shared", "-ldflags=-s -w"]);
    // Nothing of this machine or of git goes in, so the same source keeps the same digest.
    go.args(["-trimpath", "-buildvcs=false"]);
    toolchain::run(go.arg("-o").arg(&module))?;
    component::from_module(files::read(&module)?).map(Output::Component)
}
