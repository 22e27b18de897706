//! Rust, whose compiler makes a component by itself.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::{Language, Output};
use crate::{
    files::{self, Files},
    project::{Project, SDK_FOLDER},
    toolchain::{self, Toolchain},
};

pub(super) const RUST: Language = Language {
    name: "rust",
    template: "sdk/rust/template",
    // Cargo adds the plugin to the SDK's lock file, and keeps the versions that we tested.
    sdk: || Ok(sdk().and(Files::embedded("sdk/rust").filter(|path| path == "Cargo.lock"))),
    recognises: |project| project.has("Cargo.toml"),
    build,
};

const TARGET: &str = "wasm32-wasip2";
const INSTALL: &str = "from https://rustup.rs, then run `rustup target add wasm32-wasip2`";
const CARGO: Toolchain = Toolchain {
    names: &["cargo"],
    install: INSTALL,
};
const RUSTC: Toolchain = Toolchain {
    names: &["rustc"],
    install: INSTALL,
};

/// Laid out as in this repository, since the crate finds the WIT by a relative path.
fn sdk() -> Files {
    Files::embedded("sdk/rust")
        .filter(|path| path == "Cargo.toml" || path.starts_with("src/"))
        .under("sdk/rust")
        .and(Files::embedded("wit").under("wit"))
        .under(SDK_FOLDER)
}

fn build(project: &Project) -> Result<Output> {
    let mut cargo = CARGO.command(project)?;
    let manifest = project.folder.join("Cargo.toml");
    // A crate that gets the SDK from elsewhere has no use for a copy.
    if String::from_utf8_lossy(&files::read(&manifest)?).contains(SDK_FOLDER) {
        sdk().write_to(&project.folder)?;
    }
    cargo.args(["build", "--lib", "--release", "--target", TARGET]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.args(hide_cargo_home());
    let messages = match toolchain::read(&mut cargo) {
        Err(_) if lacks_target(project) => {
            bail!("Rust's {TARGET} target is missing. Install it with `rustup target add {TARGET}`")
        }
        messages => messages?,
    };
    let component = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
        .filter(|artifact| artifact.manifest_path == manifest)
        .flat_map(|artifact| artifact.filenames)
        .find(|path| path.extension().is_some_and(|end| end == "wasm"))
        .context(r#"cargo built no component. Put `crate-type = ["cdylib"]` under [lib]"#)?;
    Ok(Output::Component(files::read(&component)?))
}

/// Cargo's word of what it built, wherever its target folder is.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

/// Panic messages hold source paths, and components get published. Cargo adds this flag to the
/// user's own for the target.
fn hide_cargo_home() -> Option<String> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")))?;
    let flags = json!([format!("--remap-path-prefix={}=cargo", home.display())]);
    Some(format!("--config=target.{TARGET}.rustflags={flags}"))
}

/// It is asked only after a failure, since cargo's configuration can bring a library of its own.
fn lacks_target(project: &Project) -> bool {
    let flags = env::var("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS").unwrap_or_default();
    let library = RUSTC.command(project).and_then(|mut rustc| {
        rustc.args(["--print", "target-libdir", "--target", TARGET]);
        toolchain::read(rustc.args(flags.split_whitespace()))
    });
    library.is_ok_and(|folder| !PathBuf::from(folder.trim()).is_dir())
}
