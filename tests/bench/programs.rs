//! Runs `agent`, and the programs that it is compared with.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

/// The binary that `AGENT_BIN` names, from the root of the checkout, or else the one just built.
pub(crate) fn binary() -> Command {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let named = env::var_os("AGENT_BIN").filter(|path| !path.is_empty());
    Command::new(root.join(named.unwrap_or(env!("CARGO_BIN_EXE_agent").into())))
}

/// It has none of the user's settings or keys.
pub(crate) fn agent(home: &Path, folder: &Path) -> Command {
    let mut agent = binary();
    agent.env_clear().current_dir(folder).stdin(Stdio::null());
    agent.env("PATH", env::var_os("PATH").unwrap_or_default());
    agent.env("AGENT_HOME", home);
    agent.env("HOME", home.with_extension("user"));
    agent.env("AGENT_LOCAL_SERVERS", "none");
    agent
}

/// The arguments and variables that point `agent` at the model at `url`.
pub(crate) fn use_model<'a>(agent: &'a mut Command, url: &str) -> &'a mut Command {
    agent.envs([("OPENAI_BASE_URL", url), ("OPENAI_API_KEY", "key")]);
    agent.args(["-m", "openai:test"])
}

pub(crate) fn git(folder: &Path, args: &[&str]) -> String {
    output(Command::new("git").current_dir(folder).args(args))
}

/// Makes a repository of all that is in `folder`.
pub(crate) fn commit_all(folder: &Path) {
    git(folder, &["init", "-q"]);
    git(folder, &["config", "user.name", "Bench"]);
    git(folder, &["config", "user.email", "bench@example.com"]);
    git(folder, &["add", "."]);
    git(folder, &["-c", "gc.auto=0", "commit", "-qm", "Add files"]);
}

/// What a program that must succeed prints.
pub(crate) fn output(command: &mut Command) -> String {
    let program = command.get_program().display().to_string();
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} failed: {errors}");
    String::from_utf8(output.stdout).unwrap()
}
