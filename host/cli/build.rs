//! Has the linker put the code of a start and of a tool's round together.
//!
//! Linux maps a program in blocks of 64 KB or more, so the few functions that run would otherwise
//! bring most of the binary into memory. `tests/race/hot_code.py` writes the list of the starts of
//! their names. A list that is out of date only costs memory.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const HOT_CODE: &str = include_str!("hot_code.txt");

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=hot_code.txt");
    if env::var("PROFILE")? != "release" || env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let script = out.join("hot_code.ld");
    fs::write(&script, linker_script())?;
    let argument = format!("-T{}", script.display());
    if linker_takes(&argument, &out)? {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn linker_script() -> String {
    let place = |name| format!("    *(.text.{name}* .text.unlikely.{name}*)\n");
    let places = String::from_iter(HOT_CODE.lines().map(place));
    format!("SECTIONS {{\n  .text.hot_code : {{\n{places}  }}\n}} INSERT BEFORE .text;\n")
}

/// People choose their linker, and mold and gold refuse such a script.
fn linker_takes(argument: &str, out: &Path) -> Result<bool, Box<dyn Error>> {
    fs::write(out.join("trial.rs"), "fn main() {}")?;
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let linker = env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}"));
    let trial = Command::new(env::var("RUSTC")?)
        .args(["trial.rs", "--target", &env::var("TARGET")?])
        .args(flags.split_terminator('\x1f'))
        .args(linker)
        .arg(format!("-Clink-arg={argument}"))
        .current_dir(out)
        .output()?;
    Ok(trial.status.success())
}
