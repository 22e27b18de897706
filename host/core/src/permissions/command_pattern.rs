//! The pattern of a rule about commands.

use super::{Command, wildcard, wildcard_match};

/// The pattern that allows `command` with no other arguments.
pub(super) fn exactly(command: &Command) -> String {
    wildcard::escape(&command.to_string())
}

/// Each assignment needs a word of the pattern to itself, so no `*` can reach over the program.
pub(super) fn allows(mut pattern: &str, command: &Command) -> bool {
    if pattern == exactly(command) {
        return true;
    }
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

/// Neither assignments, nor the program's folder, nor further arguments get a command past it.
pub(super) fn denies(pattern: &str, command: &Command) -> bool {
    let (whole, bare) = (command.to_string(), command.words.join(" "));
    let folder = command.words.first().and_then(|program| program.rfind('/'));
    let by_name = &bare[folder.map_or(0, |end| end + 1)..];
    let extended = format!("{pattern} *");
    [&whole, &bare, by_name]
        .iter()
        .any(|words| matches_words(pattern, words) || matches_words(&extended, words))
}

/// The words have lost their quotes, which a pattern may still have.
fn matches_words(pattern: &str, words: &str) -> bool {
    [pattern, &pattern.replace(['"', '\''], "")]
        .iter()
        .any(|pattern| wildcard_match(pattern, words) || matches_start(pattern, words))
}

/// `cd *` covers `cd` with or without arguments, and Claude Code spells that `cd:*`.
fn matches_start(pattern: &str, words: &str) -> bool {
    let start = pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"));
    start.map(str::trim_end).is_some_and(|start| {
        wildcard_match(start, words) || wildcard_match(&format!("{start} *"), words)
    })
}
