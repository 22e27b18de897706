//! Slash commands, as front ends know them.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CommandSpec {
    /// Without the slash.
    pub name: String,
    pub description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub key: Option<Key>,
}

impl CommandSpec {
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            key: None,
        }
    }
}

/// The name and the arguments, if `text` has the form of a command. A path does not.
pub fn split_command(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('/')?;
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_:".contains(c));
    is_name.then(|| (name, arguments.trim()))
}

/// A key that a command can be bound to. None of these types text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Key {
    /// With a lower-case letter.
    Ctrl(char),
    /// With a lower-case letter or a digit.
    Alt(char),
    Function(u8),
}

impl Key {
    /// Whether the interface or its editor needs the key, or terminals send it for another.
    pub fn is_reserved(self) -> bool {
        match self {
            Self::Ctrl(letter) => !"qtx".contains(letter),
            Self::Alt(letter) => "bdf".contains(letter),
            Self::Function(_) => false,
        }
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        let key = match name
            .split_once(['+', '-'])
            .map(|(modifier, key)| (modifier, key.parse::<char>()))
        {
            Some(("ctrl", Ok(letter @ 'a'..='z'))) => Some(Self::Ctrl(letter)),
            Some(("alt", Ok(letter @ ('a'..='z' | '0'..='9')))) => Some(Self::Alt(letter)),
            _ => (1..=12)
                .map(Self::Function)
                .find(|key| key.to_string() == name),
        };
        key.ok_or_else(|| {
            format!("{text:?} is not a key; write one such as \"ctrl+t\", \"alt+g\" or \"f5\"")
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ctrl(letter) => write!(f, "ctrl+{letter}"),
            Self::Alt(letter) => write!(f, "alt+{letter}"),
            Self::Function(number) => write!(f, "f{number}"),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}
