//! C, built by Zig's compiler, which brings a C library for WASI.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};

use super::{Language, Output};
use crate::{
    component,
    files::{self, Files},
    project::{Project, SDK_FOLDER},
    toolchain::{self, Toolchain},
    wit,
};

pub(super) const C: Language = Language {
    name: "c",
    template: "sdk/c/template",
    sdk: || Ok(sdk()),
    recognises: |project| project.has("plugin.c"),
    build,
};

const ZIG: Toolchain = Toolchain {
    names: &["zig", "python-zig"],
    install: "with `pip install ziglang` or `brew install zig`",
};

/// The author's own compiler flags, one a line, which clangd reads too.
const FLAGS: &str = "compile_flags.txt";
const BINDINGS: &str = "target/bindings";

fn sdk() -> Files {
    Files::embedded("sdk/c/src").under(SDK_FOLDER)
}

fn bindings() -> Result<Files> {
    Ok(wit::bindings(wit_bindgen_c::Opts::default().build())?.under(BINDINGS))
}

fn build(project: &Project) -> Result<Output> {
    let mut zig = ZIG.command(project)?;
    let ours = sdk().and(bindings()?);
    ours.write_to(&project.folder)?;
    let module = project.scratch()?.join("module.wasm");
    zig.args(["cc", "-target", "wasm32-wasi", "-mexec-model=reactor"]);
    // Zig's own default would take 16 MB of the plugin's memory limit.
    zig.arg("-Wl,-z,stack-size=1048576");
    zig.args(["-Os", "-s", "-I", SDK_FOLDER, "-I", BINDINGS]);
    if project.has(FLAGS) {
        let flags = files::read(&project.folder.join(FLAGS))?;
        let flags = agent_system::files::text(&flags).context(FLAGS)?;
        let flags = flags.split(['\r', '\n']).map(str::trim);
        zig.args(flags.filter(|it| !it.is_empty()));
    }
    zig.args(sources(project)?);
    let paths = ours.iter().map(|(path, _)| path);
    zig.args(paths.filter(|path| !path.ends_with(".h")));
    toolchain::run(zig.arg("-o").arg(&module))?;
    component::from_module(files::read(&module)?).map(Output::Component)
}

/// The C files beside `plugin.c`, in order.
fn sources(project: &Project) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(&project.folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".c") && !name.starts_with('.') {
            // The `./` keeps a name from passing for a flag.
            sources.push(PathBuf::from(".").join(name));
        }
    }
    sources.sort();
    Ok(sources)
}
