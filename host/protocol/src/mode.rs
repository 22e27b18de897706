//! How much the agent may do unasked.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
#[non_exhaustive]
pub enum Mode {
    /// Edits and commands ask.
    #[default]
    Ask,
    /// Edits in the workspace run; commands ask.
    Edit,
    /// Edits in the workspace run, and commands run inside the OS sandbox.
    Auto,
    /// Nothing may change.
    Plan,
}

impl Mode {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Ask, Self::Edit, Self::Auto, Self::Plan];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Edit => "edit",
            Self::Auto => "auto",
            Self::Plan => "plan",
        }
    }

    /// A clause.
    #[doc(hidden)]
    pub fn description(self) -> &'static str {
        match self {
            Self::Ask => "edits and commands ask first",
            Self::Edit => "edits in the workspace run, and commands ask",
            Self::Auto => "edits run, and commands run in a sandbox",
            Self::Plan => "nothing may change",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|mode| mode.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("`{name}` is not a mode; use one of {names}")
        })
    }
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}
