//! Decides whether a call runs, asks or is refused.

mod access;
mod command_pattern;
#[cfg(test)]
mod fuzz;
mod path_pattern;
mod policy;
mod rule;
mod sandbox;
mod unknown_tools;
mod wildcard;

pub use access::{Access, Command, CommandLine, Reach, Target, Zone};
pub use path_pattern::{Anchors, compile_glob};
pub use policy::{Doubt, Policy, Verdict};
pub use rule::{Effect, Rule, RuleError};
pub use sandbox::{Openings, Placement};
pub use wildcard::{names_tool, wildcard_match};
