//! Which programs a plugin may run.

use agent_core::permissions::wildcard_match;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A pattern of words, such as `gh run list*`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct ProgramGrant {
    run: String,
    /// Whether it works inside an OS sandbox.
    sandbox: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"write a program as "rustfmt *" or { "run": "gh run list*", "sandbox": false }"#
)]
enum Written {
    Short(String),
    Long { run: String, sandbox: Option<bool> },
}

impl TryFrom<Written> for ProgramGrant {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let (run, sandbox) = match written {
            Written::Short(run) => (run, true),
            Written::Long { run, sandbox } => (run, sandbox.unwrap_or(true)),
        };
        let grant = Self {
            run: run.split_whitespace().collect::<Vec<_>>().join(" "),
            sandbox,
        };
        let is_name = !grant.program().is_empty() && !grant.program().contains(['/', '*']);
        if !is_name || grant.run.contains(char::is_control) || grant.run.len() > 256 {
            return Err(format!(
                "{run:?} must be short and start with a program's name, \
                 with no path or `*` in that, as in \"rustfmt *\""
            ));
        }
        Ok(grant)
    }
}

impl ProgramGrant {
    pub fn pattern(&self) -> &str {
        &self.run
    }

    pub fn is_sandboxed(&self) -> bool {
        self.sandbox
    }

    pub fn program(&self) -> &str {
        self.run.split(' ').next().unwrap_or_default()
    }

    /// Word by word, so that one argument with a space in it cannot pass for two. A last word that
    /// ends in `*` also covers any further arguments.
    pub fn matches(&self, arguments: &[String]) -> bool {
        let words: Vec<_> = self
            .run
            .strip_suffix(" *")
            .unwrap_or(&self.run)
            .split(' ')
            .collect();
        let fits = arguments.len() == words.len()
            || (arguments.len() > words.len() && self.run.ends_with('*'));
        fits && words
            .iter()
            .zip(arguments)
            .all(|(word, argument)| wildcard_match(word, argument))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_word_by_word() {
        for (pattern, arguments, matches) in [
            ("rustfmt *", &["rustfmt"][..], true),
            ("rustfmt *", &["rustfmt", "a", "b"], true),
            ("rustfmt *", &["rustfmt2"], false),
            ("gh run list*", &["gh", "run", "list", "--json"], true),
            ("gh run list*", &["gh", "run list"], false),
            ("gh run list*", &["gh", "run"], false),
            ("git log *.rs", &["git", "log", "a.rs"], true),
            ("git log *.rs", &["git", "log", "--output=x", "a.rs"], false),
            ("date", &["date", "-s"], false),
        ] {
            let grant = ProgramGrant::try_from(Written::Short(pattern.to_owned())).unwrap();
            let arguments: Vec<_> = arguments.iter().map(|&word| word.to_owned()).collect();
            assert_eq!(
                grant.matches(&arguments),
                matches,
                "{pattern} {arguments:?}"
            );
        }
    }
}
