//! One allow or deny rule: `tool` or `tool(pattern)`.

use super::{Anchors, Command, Target, Zone, path_pattern::PathPattern};

/// The tools whose patterns are paths.
const FILE_TOOLS: [&str; 5] = ["read", "write", "edit", "grep", "glob"];

/// A deny rule matches generously, and an allow rule strictly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "`{rule}` is not a rule: {problem}. Write `tool` or `tool(pattern)`, \
     as in `bash(git status*)` or `read(.env)`"
)]
pub struct RuleError {
    rule: String,
    problem: String,
}

#[derive(Clone, Debug)]
pub struct Rule {
    text: String,
    effect: Effect,
    tool: String,
    /// `None` covers every call.
    pattern: Option<String>,
    /// Empty unless the pattern is a path.
    paths: Vec<PathPattern>,
    /// Whether the pattern spells a way out of the workspace.
    leaves_workspace: bool,
}

impl Rule {
    pub fn parse(text: &str, effect: Effect, anchors: &dyn Anchors) -> Result<Self, RuleError> {
        let text = text.trim();
        let error = |problem: &str| RuleError {
            rule: text.to_owned(),
            problem: problem.to_owned(),
        };
        let (tool, pattern) = match text.split_once('(') {
            Some((tool, rest)) => {
                let pattern = rest
                    .strip_suffix(')')
                    .ok_or_else(|| error("it must end in `)`"))?;
                (tool.trim(), Some(pattern.trim()))
            }
            None => (text, None),
        };
        if tool.is_empty()
            || !tool
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c))
        {
            return Err(error("it must start with a tool's name"));
        }
        if pattern == Some("") {
            return Err(error("its pattern is empty"));
        }
        let tool = tool.to_ascii_lowercase();
        let pattern = pattern.filter(|&pattern| pattern != "*");
        let paths = match pattern {
            Some(pattern) if FILE_TOOLS.iter().any(|name| wildcard_match(&tool, name)) => {
                PathPattern::parse(pattern, effect, anchors)
                    .map_err(|glob| error(&glob.kind().to_string()))?
            }
            _ => Vec::new(),
        };
        let leaves_workspace = pattern
            .is_some_and(|pattern| pattern.starts_with(['/', '~']) || pattern.starts_with(".."));
        let pattern = pattern.map(str::to_owned);
        Ok(Self {
            text: text.to_owned(),
            effect,
            tool,
            pattern,
            paths,
            leaves_workspace,
        })
    }

    /// In lower case. It may have wildcards.
    pub(super) fn tool(&self) -> &str {
        &self.tool
    }

    pub(super) fn names(&self, tool: &str) -> bool {
        wildcard_match(&self.tool, &tool.to_ascii_lowercase())
    }

    pub(super) fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    pub(super) fn matches_text(&self, text: &str) -> bool {
        self.pattern
            .as_ref()
            .is_none_or(|pattern| wildcard_match(pattern, text))
    }

    pub(super) fn matches_target(&self, target: &Target) -> bool {
        let covers =
            |path| !self.has_pattern() || self.paths.iter().any(|pattern| pattern.covers(path));
        match self.effect {
            Effect::Allow => {
                (target.zone == Zone::Workspace || self.leaves_workspace) && covers(&target.path)
            }
            Effect::Deny => {
                covers(&target.path) || (target.named != target.path && covers(&target.named))
            }
        }
    }

    pub(super) fn matches_command(&self, command: &Command) -> bool {
        let Some(pattern) = &self.pattern else {
            return true;
        };
        match self.effect {
            Effect::Allow => *pattern == command.to_string() || allows_command(pattern, command),
            Effect::Deny => {
                let bare = command.words.join(" ");
                let folder = command.words.first().and_then(|program| program.rfind('/'));
                matches_words(pattern, &command.to_string())
                    || matches_words(pattern, &bare)
                    || folder.is_some_and(|end| matches_words(pattern, &bare[end + 1..]))
            }
        }
    }
}

/// Each assignment needs a word of the pattern to itself, so no `*` can reach over the program.
fn allows_command(mut pattern: &str, command: &Command) -> bool {
    for assignment in &command.assignments {
        let (first, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
        if !first.contains('=') || !wildcard_match(first, assignment) {
            return false;
        }
        pattern = rest;
    }
    // `ls*` means a program on the path, and not the script `lsd/run`.
    let named = pattern.split(' ').next().unwrap_or_default();
    let is_script = command.words.first().is_some_and(|word| word.contains('/'));
    (!is_script || named.contains('/')) && matches_words(pattern, &command.words.join(" "))
}

/// The words have lost their quotes, which a pattern may still have. `cd *` covers a bare `cd`.
fn matches_words(pattern: &str, words: &str) -> bool {
    [pattern, &pattern.replace(['"', '\''], "")]
        .iter()
        .any(|pattern| wildcard_match(pattern, words) || pattern.strip_suffix(" *") == Some(words))
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// Whether `text` matches `pattern`, in which `*` stands for any text and all else for itself.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(last)
}
