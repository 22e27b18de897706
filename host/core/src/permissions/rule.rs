//! One allow or deny rule: `tool` or `tool(pattern)`.

use std::path::{Path, PathBuf};

use super::{
    Anchors, Command, Target, Zone, command_pattern, path_pattern::PathPattern, wildcard_match,
};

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
        Self::try_parse(text, effect, anchors).map_err(|problem| RuleError {
            rule: text.to_owned(),
            problem,
        })
    }

    fn try_parse(text: &str, effect: Effect, anchors: &dyn Anchors) -> Result<Self, String> {
        let (tool, pattern) = split(text)?;
        let is_about_files = FILE_TOOLS.iter().any(|name| wildcard_match(&tool, name));
        // A mistaken allow rule shows itself by a question, but a mistaken deny rule is silent.
        if effect == Effect::Deny && pattern.is_some_and(has_second_rule) {
            return Err("it holds several rules, which must be given one by one".to_owned());
        }
        if let (Effect::Deny, Some(unseen)) = (effect, text.chars().find(is_unseen)) {
            let code = u32::from(unseen);
            return Err(format!(
                "it holds the invisible character U+{code:04X}, so type it anew or put `*` there"
            ));
        }
        if effect == Effect::Deny && tool == "bash" && pattern.is_some_and(is_command_list) {
            let problem = "each command needs a rule of its own, \
                and an argument that ends in a comma needs quotes";
            return Err(problem.to_owned());
        }
        let pattern = pattern.filter(|&pattern| pattern != "*");
        let paths = match pattern {
            Some(pattern) if is_about_files => PathPattern::parse(pattern, effect, anchors)?,
            _ => Vec::new(),
        };
        let leaves_workspace = pattern
            .is_some_and(|pattern| pattern.starts_with(['/', '~']) || pattern.starts_with(".."));
        Ok(Self {
            text: text.to_owned(),
            effect,
            tool,
            pattern: pattern.map(str::to_owned),
            paths,
            leaves_workspace,
        })
    }

    /// In lower case. It may have wildcards.
    pub(super) fn tool(&self) -> &str {
        &self.tool
    }

    pub(super) fn names(&self, tool: &str) -> bool {
        super::names_tool(&self.tool, &tool.to_ascii_lowercase())
    }

    pub(super) fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    pub(super) fn matches_text(&self, text: &str) -> bool {
        self.pattern
            .as_ref()
            .is_none_or(|pattern| wildcard_match(pattern, text))
    }

    /// Where the paths that it covers start.
    pub(super) fn places(&self, root: &Path) -> Vec<PathBuf> {
        let folders = self.paths.iter().map(PathPattern::folder);
        let whole = (!self.has_pattern()).then_some(root);
        folders.chain(whole).map(Path::to_owned).collect()
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        !self.has_pattern() || self.paths.iter().any(|pattern| pattern.covers(path))
    }

    pub(super) fn matches_target(&self, target: &Target) -> bool {
        let covers = |path| self.covers(path);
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
            Effect::Allow => command_pattern::allows(pattern, command),
            Effect::Deny => command_pattern::denies(pattern, command),
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// The tool in lower case, and the pattern.
fn split(text: &str) -> Result<(String, Option<&str>), &'static str> {
    let (tool, rest) = text.split_once('(').unzip();
    let tool = tool.unwrap_or(text).trim().to_ascii_lowercase();
    if !is_tool_name(&tool) {
        return Err("it must start with a tool's name");
    }
    let Some(rest) = rest else {
        return Ok((tool, None));
    };
    let mut pattern = rest.strip_suffix(')').ok_or("it must end in `)`")?.trim();
    // In a command, quotes may belong to the words.
    if tool != "bash" {
        pattern = unquoted(pattern);
    }
    if pattern.is_empty() {
        return Err("its pattern is empty");
    }
    Ok((tool, Some(pattern)))
}

fn is_tool_name(text: &str) -> bool {
    let fits = |c: char| c.is_ascii_alphanumeric() || "_-*".contains(c);
    !text.is_empty() && text.chars().all(fits)
}

/// What comes along with text that is copied from a page, and looks like a space or like nothing.
fn is_unseen(c: &char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

fn unquoted(pattern: &str) -> &str {
    let inside = ['"', '\''].into_iter().find_map(|quote| {
        let inside = pattern.strip_prefix(quote)?.strip_suffix(quote)?;
        (!inside.contains(quote)).then_some(inside)
    });
    inside.unwrap_or(pattern)
}

/// As the pattern of `read(a) read(b)` has, which is `a) read(b`.
fn has_second_rule(pattern: &str) -> bool {
    let before = pattern.split_once('(');
    let between = before.and_then(|(before, _)| before.split_once(')'));
    between.is_some_and(|(_, name)| is_tool_name(name.trim_start_matches([' ', ',', ';'])))
}

fn is_command_list(pattern: &str) -> bool {
    let mut outside_quotes = pattern.split(['"', '\'']).step_by(2);
    outside_quotes.any(|text| text.contains(", ") || text.contains("*,"))
}
