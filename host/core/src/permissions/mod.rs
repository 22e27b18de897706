//! Decides whether a call runs, asks or is refused.

mod access;
mod path_pattern;
mod policy;
mod rule;
mod unknown_tools;

pub use access::{Access, Command, CommandLine, Reach, Target, Zone};
pub use path_pattern::Anchors;
pub use policy::{Doubt, Policy, Verdict};
pub use rule::{Effect, Rule, RuleError, wildcard_match};
