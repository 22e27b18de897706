//! A key with its modifiers, as settings write it and as hints name it.

use std::{fmt, str::FromStr};

use agent_protocol::Key;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The first name of each is the one that hints use.
const MODIFIERS: [(&str, KeyModifiers); 6] = [
    ("Ctrl", KeyModifiers::CONTROL),
    ("Alt", KeyModifiers::ALT),
    ("Shift", KeyModifiers::SHIFT),
    ("Control", KeyModifiers::CONTROL),
    ("Option", KeyModifiers::ALT),
    ("Meta", KeyModifiers::ALT),
];

const KEYS: [(&str, KeyCode); 19] = [
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Insert", KeyCode::Insert),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
    ("Return", KeyCode::Enter),
    ("Escape", KeyCode::Esc),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chord {
    modifiers: KeyModifiers,
    /// A letter is in lower case.
    code: KeyCode,
}

impl Chord {
    /// As a plugin would name it, where one could.
    pub(super) fn key(self) -> Option<Key> {
        Key::try_from(self.to_string()).ok()
    }

    fn problem(self) -> Option<&'static str> {
        match (self.modifiers, self.code) {
            (KeyModifiers::NONE | KeyModifiers::SHIFT, KeyCode::Char(_)) => {
                Some("types text; add ctrl+ or alt+")
            }
            (KeyModifiers::CONTROL, KeyCode::Char('i' | 'm' | '[')) => {
                Some("is sent as Tab, Enter or Esc by most terminals; choose another")
            }
            _ => None,
        }
    }
}

impl From<KeyEvent> for Chord {
    fn from(key: KeyEvent) -> Self {
        let (code, shift) = match key.code {
            KeyCode::BackTab => (KeyCode::Tab, true),
            KeyCode::Char(letter) if letter.is_ascii_alphabetic() => {
                let shift = key.modifiers.contains(KeyModifiers::SHIFT);
                (KeyCode::Char(letter.to_ascii_lowercase()), shift)
            }
            code => (code, key.modifiers.contains(KeyModifiers::SHIFT)),
        };
        let mut modifiers = key.modifiers;
        modifiers.set(KeyModifiers::SHIFT, shift);
        Self { modifiers, code }
    }
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        let (modifiers, code) = match key {
            Key::Ctrl(letter) => (KeyModifiers::CONTROL, KeyCode::Char(letter)),
            Key::Alt(letter) => (KeyModifiers::ALT, KeyCode::Char(letter)),
            Key::Function(number) => (KeyModifiers::NONE, KeyCode::F(number)),
        };
        Self { modifiers, code }
    }
}

impl FromStr for Chord {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let (mut modifiers, mut rest) = (KeyModifiers::NONE, lower.trim());
        while let Some((name, after)) = rest.split_once(['+', '-'])
            && let Some(modifier) = named(&MODIFIERS, name.trim())
        {
            modifiers |= modifier;
            rest = after.trim();
        }
        let function = (1..=12).find(|number| rest == format!("f{number}"));
        let code = named(&KEYS, rest)
            .or(function.map(KeyCode::F))
            .or(rest.parse().ok().map(KeyCode::Char));
        let Some(chord) = code.map(|code| Self { modifiers, code }) else {
            return Err(format!(
                "{text:?} is not a key; write one such as \"ctrl+k\", \"alt+enter\" or \"f5\""
            ));
        };
        match chord.problem() {
            Some(problem) => Err(format!("{text:?} {problem}")),
            None => Ok(chord),
        }
    }
}

fn named<T: Copy>(table: &[(&str, T)], wanted: &str) -> Option<T> {
    let found = table
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    found.map(|&(_, value)| value)
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut left = self.modifiers;
        for (name, modifier) in MODIFIERS {
            if left.contains(modifier) {
                left.remove(modifier);
                write!(f, "{name}+")?;
            }
        }
        match KEYS.iter().find(|(_, code)| *code == self.code) {
            Some((name, _)) => f.write_str(name),
            None => f.write_str(&self.code.to_string().to_ascii_uppercase()),
        }
    }
}
