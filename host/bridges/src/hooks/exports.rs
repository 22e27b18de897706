//! `CLAUDE_ENV_FILE`: the shell lines with which SessionStart hooks set variables for commands.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use agent_core::Variables;
use agent_system::process;
use tempfile::TempPath;

use super::{Surroundings, events::Event};

pub(super) const VARIABLE: &str = "CLAUDE_ENV_FILE";
const MAX_OUTPUT_BYTES: usize = 4_000_000;

/// Prints the environment before and after the lines, each ended by an empty entry. A syntax error
/// would only end the file early, so that is looked for first.
const SCRIPT: &str = r#"
print_all() {
    local IFS=$'\n' _name
    for _name in $(compgen -e); do printf '%s=%s\0' "$_name" "${!_name}"; done
    printf '\0'
}
lines=$(tr -d '\r' <"$1")
"$BASH" -n <<<"$lines" || exit
print_all
set -a
eval "$lines" >&2
set +au
print_all
"#;

/// The hooks of one event share it, so that each can add to `PATH`.
pub(super) struct ExportsFile(TempPath);

impl ExportsFile {
    /// An error is a sentence for the user.
    pub(super) fn create() -> Result<Self, String> {
        let file = tempfile::NamedTempFile::with_prefix("agent-exports-");
        let file = file.map_err(|error| passed_over(&format!("it cannot be made ({error})")))?;
        Ok(Self(file.into_temp_path()))
    }

    /// One that discards its lines, where there is none.
    pub(super) fn path_of(file: Option<&Self>) -> PathBuf {
        file.map_or(Path::new("/dev/null"), |file| &file.0).into()
    }

    /// Runs the lines once, with a hook's rights. An error is a sentence for the user.
    pub(super) async fn evaluate(self, surroundings: &Surroundings) -> Result<Variables, String> {
        if !self.0.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(Variables::new());
        }
        let mut command = surroundings.command("bash");
        command.args(["-c", SCRIPT, VARIABLE]).arg(&self.0);
        let run = process::run_and_leave(command, Vec::new(), MAX_OUTPUT_BYTES);
        let output = tokio::time::timeout(Event::SessionStart.default_timeout(), run).await;
        let output = output.map_err(|_| passed_over("its lines did not end in time"))?;
        let output = output.map_err(|error| passed_over(&format!("bash failed ({error})")))?;
        changes(&output.stdout).ok_or_else(|| {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let complaint = complaint
                .lines()
                .next()
                .unwrap_or("its lines end the shell");
            passed_over(&format!(
                "{complaint}. Write lines such as `export NAME=value`"
            ))
        })
    }
}

fn passed_over(problem: &str) -> String {
    format!("The SessionStart hooks' {VARIABLE} was passed over: {problem}.")
}

/// `None` unless both environments were printed whole.
fn changes(printed: &[u8]) -> Option<Variables> {
    let entries = Vec::from_iter(printed.strip_suffix(b"\0\0")?.split(|&byte| byte == 0));
    let (before, after) = entries.split_at(entries.iter().position(|it| it.is_empty())?);
    let (before, after) = (variables(before), variables(after));
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    let mut changes = Variables::from_iter(removed.map(|name| (name.clone(), None)));
    let set = after.into_iter();
    changes.extend(set.filter(|(name, value)| before.get(name) != Some(value)));
    Some(changes)
}

fn variables(entries: &[&[u8]]) -> Variables {
    let pairs = entries.iter().filter_map(|entry| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        let value = OsStr::from_bytes(&value[1..]);
        Some((OsStr::from_bytes(name).into(), Some(value.into())))
    });
    pairs.collect()
}
