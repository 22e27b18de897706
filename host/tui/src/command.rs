//! Slash commands: drafts that are for the interface, not for the model.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Exit,
}

const COMMANDS: &[(&str, Command)] = &[("exit", Command::Exit)];

/// `None` for a message, which may well start with a path. An error is a hint for the user.
pub(crate) fn parse(draft: &str) -> Option<Result<Command, String>> {
    let name = draft.strip_prefix('/')?.split(char::is_whitespace).next()?;
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if name.is_empty() || !name.chars().all(is_name) {
        return None;
    }
    let known = COMMANDS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    let unknown = || format!("No command /{name}. Start with a space to send it.");
    Some(known.map(|&(_, command)| command).ok_or_else(unknown))
}
