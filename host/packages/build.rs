//! Compresses and lists the files that the binary carries: plugins, SDKs and the WIT.

use std::{env, fs, io, path::Path};

/// What builds leave behind, and the script engine's sources.
const LEFT_OUT: [&str; 4] = ["target", "node_modules", "__pycache__", "engine"];
const ENGINE: &str = "sdk/js/engine/engine.wasm";
const PLUGIN_FILES: [&str; 3] = ["plugin.json", "plugin.js", "plugin.wasm"];
const LEVEL: u8 = 9;

fn main() -> io::Result<()> {
    let repository = Path::new("../..").canonicalize()?;
    let mut paths = vec![ENGINE.to_owned()];
    for folder in ["plugins", "sdk", "wit"] {
        println!("cargo::rerun-if-changed=../../{folder}");
        collect(&repository, folder, &mut paths)?;
    }
    paths.sort();

    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    let out = Path::new(&out);
    let mut rows = String::new();
    for (index, path) in paths.iter().enumerate() {
        let bytes = fs::read(repository.join(path))?;
        let deflated = miniz_oxide::deflate::compress_to_vec(&bytes, LEVEL);
        fs::write(out.join(index.to_string()), deflated)?;
        let (size, deflated) = (bytes.len(), format!(r#"include_bytes!("{index}")"#));
        rows += &format!("File {{ path: {path:?}, size: {size}, deflated: {deflated} }},\n");
    }
    fs::write(out.join("embedded.rs"), format!("&[\n{rows}]"))
}

fn collect(repository: &Path, folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(repository.join(folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_hidden = name.starts_with('.') && name != ".gitignore";
        if is_hidden || LEFT_OUT.contains(&name.as_str()) {
            continue;
        }
        let is_wanted = match folder.starts_with("plugins") {
            true => PLUGIN_FILES.contains(&name.as_str()),
            false => !name.ends_with(".wasm"),
        };
        let path = format!("{folder}/{name}");
        if entry.file_type()?.is_dir() {
            collect(repository, &path, paths)?;
        } else if is_wanted {
            paths.push(path);
        }
    }
    Ok(())
}
