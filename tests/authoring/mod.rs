//! `agent plugin new`, `build` and `test`, with real toolchains, outside this repository.

mod building;
mod c_sdk;
mod cases;
mod go;
mod languages;
mod python;
mod samples;
mod starting;
mod tour;

use std::{env, ffi::OsStr, fs, path::Path, process::Command};

use serde_json::Value;

use crate::support::{Project, Run, find, require};

/// A scratch user who has this machine's toolchains.
struct Author(Project);

impl Author {
    /// None, after saying that the test is skipped, if the language's toolchain is missing.
    fn of(language: &str) -> Option<Self> {
        let has_toolchain = match language {
            "rust" => has_wasm_target(),
            "c" => find("zig").or_else(|| find("python-zig")).is_some(),
            "go" => find("go").is_some(),
            "python" => find("componentize-py").is_some(),
            _ => true,
        };
        require(has_toolchain.then(Self::new), language)
    }

    fn new() -> Self {
        let project = Project::new();
        project.share_compiled_code();
        Self(project)
    }

    /// A program with the real environment, which toolchains need, but the scratch `AGENT_HOME`.
    /// All tests share the compilers' caches.
    fn tool(&self, program: impl AsRef<OsStr>) -> Command {
        let caches = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let binary = Path::new(env!("CARGO_BIN_EXE_agent")).parent().unwrap();
        let path = format!("{}:{}", binary.display(), env::var("PATH").unwrap());
        let mut command = self.program(program);
        command
            .envs(env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("AGENT_")))
            .env("PATH", path)
            .env("CARGO_TARGET_DIR", caches.join("cargo"))
            .env("ZIG_GLOBAL_CACHE_DIR", caches.join("zig"))
            .env("GOCACHE", caches.join("go"));
        command
    }

    fn plugin_command(&self, args: &[&str]) -> Command {
        let mut command = self.tool(env!("CARGO_BIN_EXE_agent"));
        command.arg("plugin").args(args);
        command
    }

    /// `agent plugin ARGS`.
    fn plugin(&self, args: &[&str]) -> Run {
        Run::of(&mut self.plugin_command(args))
    }

    /// Rust plugins share a target folder, so no two tests may use one name.
    fn start(&self, name: &str, language: &str) {
        self.plugin(&["new", name, "--lang", language]).success();
    }

    /// Sets one key of a plugin's manifest.
    fn declare(&self, name: &str, key: &str, value: Value) {
        let path = format!("{name}/plugin.json");
        let mut manifest: Value = serde_json::from_str(&self.read(&path)).unwrap();
        manifest[key] = value;
        self.write(path, manifest.to_string());
    }

    /// Copies what `source` holds over what `folder` does.
    fn overlay(&self, source: &Path, folder: &Path) {
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            let path = folder.join(entry.file_name());
            if entry.path().is_dir() {
                self.overlay(&entry.path(), &path);
            } else {
                self.write(path, fs::read(entry.path()).unwrap());
            }
        }
    }
}

impl std::ops::Deref for Author {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

fn has_wasm_target() -> bool {
    let flags = env::var("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new("rustc");
    rustc.args(["--print", "target-libdir", "--target", "wasm32-wasip2"]);
    let library = Run::of(rustc.args(flags.split_whitespace())).stdout;
    Path::new(library.trim()).is_dir()
}
