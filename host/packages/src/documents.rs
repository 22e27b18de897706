//! What a plugin adds as plain files.

use crate::Kind;

/// The kind and the name of what the file at `path` defines, if anything.
pub(crate) fn classify(path: &str) -> Option<(Kind, &str)> {
    let (folder, rest) = path.split_once('/')?;
    let without = |ending: &str| {
        let (name, end) = rest.split_at_checked(rest.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(name)
    };
    let alone = |name: &&str| !name.contains('/');
    let (kind, name) = match folder {
        "themes" => (Kind::Themes, without(".json").filter(alone)?),
        "skills" => (Kind::Skills, without("/SKILL.md")?),
        "commands" => (Kind::Commands, without(".md")?),
        "agents" => (Kind::Agents, without(".md")?),
        _ => return None,
    };
    let name = name.rsplit('/').next()?;
    let is_aside = name.is_empty() || name.starts_with('.') || name.eq_ignore_ascii_case("readme");
    (!is_aside).then_some((kind, name))
}
