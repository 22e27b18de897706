//! Colours, and the roles that a theme gives them to.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize, de::IntoDeserializer};

const TERMINAL_COLORS: [&str; 8] = [
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Theme {
    #[serde(default)]
    pub name: String,
    /// A role that is left out keeps the terminal's own look.
    pub colors: BTreeMap<Role, Color>,
    #[serde(default)]
    pub logo: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Background,
    Text,
    Muted,
    Accent,
    Border,
    User,
    Reasoning,
    Success,
    Warning,
    Error,
    Added,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Color {
    Rgb(u8, u8, u8),
    /// One of the terminal's sixteen.
    Terminal(u8),
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        let digits = name
            .strip_prefix('#')
            .filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        if let Some(value) = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
            let [_, red, green, blue] = value.to_be_bytes();
            return Ok(Self::Rgb(red, green, blue));
        }
        let mut terminal = (0..16).map(Self::Terminal);
        terminal
            .find(|color| color.to_string() == name)
            .ok_or_else(|| {
                format!(
                    "{text:?} is not a colour; write \"#rrggbb\", or a name such as \"red\" or \
                     \"bright-red\""
                )
            })
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rgb(red, green, blue) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            Self::Terminal(index) => {
                let bright = if index < 8 { "" } else { "bright-" };
                write!(f, "{bright}{}", TERMINAL_COLORS[usize::from(index % 8)])
            }
        }
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

/// A colour, or whichever one the theme gives a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Paint {
    Role(Role),
    Color(Color),
}

impl FromStr for Paint {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.into_deserializer())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paint_is_a_role_or_a_colour() {
        for (text, paint) in [
            ("accent", Some(Paint::Role(Role::Accent))),
            ("#FF8000", Some(Paint::Color(Color::Rgb(255, 128, 0)))),
            ("bright-red", Some(Paint::Color(Color::Terminal(9)))),
            ("#+12345", None),
            ("#fff", None),
            ("mauve", None),
        ] {
            assert_eq!(text.parse().ok(), paint, "{text}");
        }
    }
}
