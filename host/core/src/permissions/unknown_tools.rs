//! Finds the rules that do nothing because they name no tool.

use super::{Policy, Rule};
use crate::repair::names::nearest;

impl Policy {
    /// A warning for each rule that names none of the `known` tools.
    pub fn unknown_tools(&self, known: &[String]) -> Vec<String> {
        let deny = self.deny.iter().map(|rule| ("deny", rule));
        let allow = self.allow.iter().map(|rule| ("allow", rule));
        deny.chain(allow)
            // A server's tools are not known until it has started.
            .filter(|(_, rule)| !rule.tool().starts_with("mcp__"))
            .filter(|(_, rule)| !known.iter().any(|tool| rule.names(tool)))
            .map(|(effect, rule)| warning(effect, rule, known))
            .collect()
    }
}

fn warning(effect: &str, rule: &Rule, known: &[String]) -> String {
    let name = rule.tool();
    let advice = match nearest(name, known) {
        Some(tool) => format!("Did you mean `{tool}`?"),
        None => format!("The tools are {}.", known.join(", ")),
    };
    format!("The {effect} rule `{rule}` does nothing, since no tool is called `{name}`. {advice}")
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::permissions::{Anchors, Effect};

    struct Root;

    impl Anchors for Root {
        fn anchor(&self, path: &str) -> [PathBuf; 2] {
            [path.into(), path.into()]
        }
    }

    fn warnings(rule: &str) -> Vec<String> {
        let parse = |effect| vec![Rule::parse(rule, effect, &Root).unwrap()];
        let policy = Policy {
            allow: parse(Effect::Allow),
            deny: parse(Effect::Deny),
            ..Policy::default()
        };
        policy.unknown_tools(&["read", "bash", "web_fetch"].map(String::from))
    }

    #[test]
    fn a_rule_for_no_tool_gets_a_warning_with_the_nearest() {
        for (rule, name, advice) in [
            ("shell(rm *)", "shell", "Did you mean `bash`?"),
            ("read_file(.env)", "read_file", "Did you mean `read`?"),
            ("raed", "raed", "Did you mean `read`?"),
            ("WebFetch", "webfetch", "Did you mean `web_fetch`?"),
            ("jira_*", "jira_*", "The tools are read, bash, web_fetch."),
        ] {
            let expected = ["deny", "allow"].map(|effect| {
                format!(
                    "The {effect} rule `{rule}` does nothing, since no tool is called `{name}`. \
                     {advice}"
                )
            });
            assert_eq!(warnings(rule), expected);
        }
    }

    #[test]
    fn a_rule_that_may_name_a_tool_gets_none() {
        for rule in ["Read(.env)", "*", "web_*", "mcp__github__*", "mcp__a__b"] {
            assert_eq!(warnings(rule), [""; 0]);
        }
    }
}
