//! The settings that widen the OS sandbox.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    expecting = "an object with keys such as `write`, `network` or `outside`"
)]
pub(crate) struct SandboxSettings {
    /// More files and folders that commands may change.
    #[schemars(with = "Vec<String>")]
    pub(crate) write: Vec<SandboxPath>,
    /// Hidden files and folders that commands may read.
    #[schemars(with = "Vec<String>")]
    pub(crate) read: Vec<SandboxPath>,
    /// Gives the machine's whole network.
    pub(crate) network: bool,
    /// Gives every Unix socket.
    pub(crate) sockets: bool,
    pub(crate) processes: bool,
    /// Environment variables to pass on, although they look secret.
    pub(crate) variables: Vec<String>,
    /// Patterns of commands that run outside the sandbox, unasked.
    #[schemars(with = "Vec<String>")]
    pub(crate) outside: Vec<CommandPattern>,
}

/// One file or folder, with all that is in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct SandboxPath(pub(crate) String);

impl TryFrom<String> for SandboxPath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let path = written.trim().trim_end_matches("/**");
        if path.is_empty() || path.contains('*') || path.starts_with('$') {
            return Err(format!(
                "{written:?} is not one file or folder; write it with no wildcard or variable, \
                 as in \"~/.cache/pip\""
            ));
        }
        Ok(Self(path.to_owned()))
    }
}

/// What a `bash(...)` rule has in its brackets. The whole rule is taken too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandPattern(pub(crate) String);

impl TryFrom<String> for CommandPattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let rule = written.trim().strip_suffix(')');
        let rule = rule.and_then(|rule| rule.split_once('('));
        let pattern = match rule {
            Some((tool, pattern)) if tool.eq_ignore_ascii_case("bash") => pattern.trim(),
            _ => written.trim(),
        };
        if pattern.is_empty() {
            return Err("a command's pattern is empty; write one such as \"docker *\"".to_owned());
        }
        Ok(Self(pattern.to_owned()))
    }
}
