//! What the settings and the rules say about the OS sandbox.

use std::path::{Path, PathBuf};

use super::{CommandLine, Policy, Rule};

/// Where the user has widened the sandbox.
#[derive(Clone, Debug, Default)]
pub struct Openings {
    /// Paths, as rules write them but with no wildcard.
    pub write: Vec<String>,
    pub read: Vec<String>,
    pub network: bool,
    pub sockets: bool,
    pub processes: bool,
    /// Patterns for the variables that stay although they look like secrets.
    pub variables: Vec<String>,
    /// Allow rules for the commands that run outside.
    pub outside: Vec<Rule>,
}

/// Where a command line would run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// Outside, since the mode has no sandbox.
    #[default]
    Plain,
    Inside,
    /// Outside, since the settings list it.
    Listed,
    /// Outside, since the model asks for that.
    Leaving,
    /// Outside, since the sandbox does not work here.
    Unavailable,
}

impl Policy {
    /// Whether the settings send every command of the line out of the sandbox.
    pub fn lists_outside(&self, line: &CommandLine) -> bool {
        let rules = &self.openings.outside;
        let is_listed = |command| rules.iter().any(|rule| rule.matches_command(command));
        !line.opaque && line.commands.iter().all(is_listed)
    }

    /// The files and folders in which [`Self::hides`] or [`Self::freezes`] may hold. A rule that
    /// matches anywhere gives `root`.
    pub fn guarded_places(&self, root: &Path) -> Vec<PathBuf> {
        let rules = self.denying(&["read", "write", "edit"]);
        let mut places = Vec::from_iter(rules.flat_map(|rule| rule.places(root)));
        places.sort();
        places.dedup();
        places
    }

    /// Whether a deny rule forbids reading `path`.
    pub fn hides(&self, path: &Path) -> bool {
        self.denying(&["read"]).any(|rule| rule.covers(path))
    }

    /// Whether a deny rule forbids writing `path`.
    pub fn freezes(&self, path: &Path) -> bool {
        self.denying(&["write", "edit"]).any(|it| it.covers(path))
    }

    fn denying(&self, tools: &[&str]) -> impl Iterator<Item = &Rule> {
        let rules = self.deny.iter();
        rules.filter(move |rule| tools.iter().any(|tool| rule.names(tool)))
    }
}
