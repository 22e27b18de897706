//! Lists the files under `sdk` and `wit` that the binary carries.

use std::{env, fs, io, path::Path};

/// What builds leave behind, and the script engine, which the host embeds in its built form.
const LEFT_OUT: [&str; 4] = ["target", "node_modules", "__pycache__", "engine"];

fn main() -> io::Result<()> {
    let repository = Path::new("../..").canonicalize()?;
    let mut paths = Vec::new();
    for folder in ["sdk", "wit"] {
        println!("cargo::rerun-if-changed=../../{folder}");
        collect(&repository, folder, &mut paths)?;
    }
    paths.sort();
    let rows = paths.iter().map(|path| {
        let source = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/../../", {path:?})"#);
        format!("({path:?}, include_bytes!({source})),\n")
    });
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    let table = format!("&[\n{}]", String::from_iter(rows));
    fs::write(Path::new(&out).join("embedded.rs"), table)
}

fn collect(repository: &Path, folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(repository.join(folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_hidden = name.starts_with('.') && name != ".gitignore";
        if is_hidden || name.ends_with(".wasm") || LEFT_OUT.contains(&name.as_str()) {
            continue;
        }
        let path = format!("{folder}/{name}");
        if entry.file_type()?.is_dir() {
            collect(repository, &path, paths)?;
        } else {
            paths.push(path);
        }
    }
    Ok(())
}
