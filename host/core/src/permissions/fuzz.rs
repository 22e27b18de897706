//! Fuzzes rules and their patterns.

use std::path::{Path, PathBuf};

use super::{Anchors, Command, Effect, Rule, command_pattern, path_pattern, wildcard};

struct Root;

impl Anchors for Root {
    fn anchor(&self, path: &str) -> [PathBuf; 2] {
        [(); 2].map(|()| Path::new("/work").join(path))
    }
}

fn command(text: &str) -> Command {
    Command {
        assignments: Vec::new(),
        words: text.split(' ').map(str::to_owned).collect(),
    }
}

#[test]
fn a_command_that_a_rule_allows_is_one_that_it_would_deny() {
    let samples = [
        "bash(git status:*)",
        "Bash(g* 'status' *)",
        "read(src/**/*.{rs,[a-c]?})",
        "edit(\"~/a\\*b/\")",
        "mcp__docs__*",
    ];
    agent_fuzz::text(&samples, |input| {
        let rules = [Effect::Allow, Effect::Deny].map(|effect| Rule::parse(input, effect, &Root));
        for rule in rules.iter().flatten() {
            assert_eq!(rule.to_string(), input.trim());
            rule.covers(Path::new("/work/src/a/b.rs"));
        }
        if let [Ok(allow), Ok(deny)] = rules {
            let command = command("git status -s");
            assert!(!allow.matches_command(&command) || deny.matches_command(&command));
        }
    });
}

#[test]
fn the_rule_that_is_saved_for_a_command_allows_it() {
    agent_fuzz::text(&["ls *.rs", r"grep 'a\*' ./b"], |input| {
        let command = command(input);
        let pattern = command_pattern::exactly(&command);
        assert!(command_pattern::allows(&pattern, &command));
        let escaped = wildcard::escape(input);
        assert!(wildcard::wildcard_match(&escaped, input));
        assert!(!wildcard::wildcard_match(&escaped, &format!("{input}x")));
    });
}

#[test]
fn the_rule_that_is_saved_for_a_file_covers_no_neighbour() {
    agent_fuzz::text(&["src/[id]/a,b.rs", "~a/{b}*?", "$A/'b'"], |input| {
        let is_name = |part: &str| !matches!(part, "" | "." | "..");
        let pattern = path_pattern::exactly(input);
        let parsed = path_pattern::PathPattern::parse(&pattern, Effect::Allow, &Root);
        if let Ok(patterns) = parsed
            && input.split('/').all(is_name)
        {
            assert!(patterns[0].covers(&Path::new("/work").join(input)));
            assert!(!patterns[0].covers(&Path::new("/work").join(format!("{input}x"))));
        }
    });
}
