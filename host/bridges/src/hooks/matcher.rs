//! Decides which occurrences of its event a hook is for.

use agent_core::{
    Session,
    permissions::{Effect, Policy, Rule},
};
use agent_protocol::Mode;
use agent_system::Workspace;
use regex::Regex;
use serde_json::Value;

use super::calls;

pub(super) enum Matcher {
    Any,
    Names(Vec<String>),
    Pattern(Regex),
}

impl Matcher {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-|, ".contains(c);
        match text.trim() {
            "" | "*" => Ok(Self::Any),
            list if list.chars().all(is_plain) => {
                let names = list.split(['|', ',']).map(|name| name.trim().to_owned());
                Ok(Self::Names(names.collect()))
            }
            pattern => Regex::new(pattern).map(Self::Pattern).map_err(|error| {
                // The lines before the last only point at the place.
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default();
                let cause = cause.trim_start_matches("error: ");
                format!("its matcher `{pattern}` is not a regular expression ({cause})")
            }),
        }
    }

    /// `names` all stand for one thing. An event with nothing to match has none.
    pub(super) fn accepts(&self, names: &[&str]) -> bool {
        let accepts = |name: &&str| match self {
            Self::Any => true,
            Self::Names(listed) => listed.iter().any(|it| it.eq_ignore_ascii_case(name)),
            Self::Pattern(pattern) => pattern.is_match(name),
        };
        names.is_empty() || names.iter().any(accepts)
    }
}

/// A hook's `if`. It holds for the calls that the same text would forbid as a deny rule.
pub(super) struct Condition(Policy);

impl Condition {
    pub(super) fn parse(text: &str, workspace: &Workspace) -> Result<Self, String> {
        let (tool, pattern) = text.split_at(text.find('(').unwrap_or(text.len()));
        let text = format!("{}{pattern}", calls::our_name(tool.trim()));
        let rule = Rule::parse(&text, Effect::Deny, workspace);
        Ok(Self(Policy {
            deny: vec![rule.map_err(|error| format!("its `if` is wrong: {error}"))?],
            ..Policy::default()
        }))
    }

    pub(super) fn holds(&self, tool: &str, input: &Value, session: &Session) -> bool {
        let setup = session.setup();
        let action = setup.tool(tool).and_then(|it| it.tool().plan(input).ok());
        let accesses = action.map(|it| it.accesses()).unwrap_or_default();
        let mut accesses = accesses.iter();
        accesses.any(|access| self.0.refusal(Mode::Ask, tool, access).is_some())
    }
}
