//! What a call would touch, in the terms that rules speak of.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Placement;

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Read(Target),
    Write(Target),
    Run(CommandLine),
    /// A call to a tool that the host cannot see into. `subject` is what a rule's pattern matches.
    Use {
        subject: String,
        reach: Reach,
    },
}

impl Access {
    /// For a call with this `input` to a tool that the host cannot see into.
    pub fn opaque(input: &Value, reach: Reach) -> Self {
        let subject = subject(input);
        Self::Use { subject, reach }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Read(target) | Self::Write(target) => Some(target),
            Self::Run(_) | Self::Use { .. } => None,
        }
    }

    pub(crate) fn can_change_files(&self) -> bool {
        match self {
            Self::Read(_) => false,
            Self::Write(_) | Self::Run(_) => true,
            Self::Use { reach, .. } => matches!(reach, Reach::Changes | Reach::Extends),
        }
    }

    pub(crate) fn writes_protected(&self) -> bool {
        matches!(self, Self::Write(target) if target.protected)
    }

    pub fn subject(&self) -> String {
        match self {
            Self::Read(target) | Self::Write(target) => target.to_string(),
            Self::Run(line) => line.text.clone(),
            Self::Use { subject, .. } => subject.clone(),
        }
    }
}

/// What the pattern of a rule such as `fetch(docs.rs)` is matched against: the host of a `url`, or
/// else the argument that says most.
fn subject(input: &Value) -> String {
    let url = input["url"]
        .as_str()
        .and_then(|url| url::Url::parse(url).ok());
    if let Some(host) = url.as_ref().and_then(url::Url::host_str) {
        return host.trim_end_matches('.').to_owned();
    }
    let named = ["url", "command", "path", "query"]
        .iter()
        .find_map(|key| input[key].as_str());
    let only = input
        .as_object()
        .filter(|fields| fields.len() == 1)
        .and_then(|fields| fields.values().next()?.as_str());
    named.or(only).unwrap_or_default().to_owned()
}

/// The most that a tool can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Reads,
    Network,
    /// No list of hosts bounds it. It comes beside another access, and makes `auto` mode ask.
    Anywhere,
    /// It may write files or run programs.
    Changes,
    /// It adds a plugin, which could ask for any capability. No rule allows that.
    Extends,
}

/// A file or folder, which need not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Absolute, with every link followed.
    pub path: PathBuf,
    /// Absolute, as it was asked for. Deny rules match this too, so that they can name a link.
    pub named: PathBuf,
    /// `path` from the workspace's root, if it is under that.
    pub relative: Option<PathBuf>,
    pub zone: Zone,
    /// Whether writing here could change what git or an agent runs.
    pub protected: bool,
    /// Whether that would take no approval of the new content, as in `.git` or the agent's home.
    pub needs_no_trust: bool,
}

impl Target {
    /// Whether writing here has effects that the sandbox exists to prevent.
    pub(crate) fn is_past_the_sandbox(&self) -> bool {
        self.zone != Zone::Workspace || self.needs_no_trust
    }

    /// The path as rules name it.
    pub fn shown(&self) -> &Path {
        match &self.relative {
            Some(relative) if relative.as_os_str().is_empty() => Path::new("."),
            Some(relative) => relative,
            None => &self.path,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.shown().display().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Workspace,
    /// Files that the agent made for the model to read, such as the rest of a long output.
    Readable,
    Outside,
    /// Keys, trust records and caches.
    Private,
}

/// A shell line, parsed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandLine {
    pub text: String,
    /// The commands that the shell itself would run. Allow rules must cover each.
    pub commands: Vec<Command>,
    /// Those that they seem to run in turn, as `sudo` and `sh -c` do. Only deny rules see them.
    pub nested: Vec<Command>,
    /// The files that its redirects read and write.
    pub redirects: Vec<Access>,
    /// Whether it has syntax whose effect the lists above may miss.
    pub opaque: bool,
    pub placement: Placement,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The `NAME=value` words before the program.
    pub assignments: Vec<String>,
    /// The program and its arguments, unquoted.
    pub words: Vec<String>,
}

impl std::fmt::Display for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Unquoted, a value with a space in it would read as the program.
        let assignments = self
            .assignments
            .iter()
            .map(|word| match word.split_once('=') {
                Some((name, value)) if value.contains(' ') => format!("{name}='{value}'"),
                _ => word.clone(),
            });
        let words: Vec<_> = assignments.chain(self.words.iter().cloned()).collect();
        f.write_str(words.join(" ").trim_end())
    }
}
