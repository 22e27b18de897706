//! How hard a model is asked to think.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Each protocol sends the nearest level that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[non_exhaustive]
pub enum Effort {
    Off,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

impl Effort {
    #[doc(hidden)]
    pub const ALL: [Self; 6] = [
        Self::Off,
        Self::Low,
        Self::Medium,
        Self::High,
        Self::XHigh,
        Self::Max,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::XHigh => "xhigh",
            Self::Max => "max",
        }
    }

    /// A clause.
    #[doc(hidden)]
    pub fn description(self) -> &'static str {
        match self {
            Self::Off => "answers at once, where the model can",
            Self::Low => "thinks briefly",
            Self::Medium => "balances speed and care",
            Self::High => "thinks hard problems through",
            Self::XHigh => "thinks at length",
            Self::Max => "thinks for as long as the model can",
        }
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Effort {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.trim());
        let found = Self::ALL.into_iter().find(|effort| is(effort.name()));
        found.or(is("none").then_some(Self::Off)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("`{name}` is not an effort; use one of {names}")
        })
    }
}

impl TryFrom<String> for Effort {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}
