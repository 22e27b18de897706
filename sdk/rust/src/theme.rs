//! Colours for the terminal interface.

use serde_json::{Map, Value, json};

/// What a colour is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Behind everything.
    Background,
    /// Most text.
    Text,
    /// Hints, line numbers and the output of tools.
    Muted,
    /// Marks that draw the eye, and work in progress.
    Accent,
    /// Frames and rules.
    Border,
    /// What the user wrote.
    User,
    /// The model's reasoning.
    Reasoning,
    /// What went well.
    Success,
    /// Warnings, and whatever waits for the user.
    Warning,
    /// What failed.
    Error,
    /// Added lines in a diff.
    Added,
    /// Removed lines in a diff.
    Removed,
}

impl AsRef<str> for Role {
    fn as_ref(&self) -> &str {
        match self {
            Self::Background => "background",
            Self::Text => "text",
            Self::Muted => "muted",
            Self::Accent => "accent",
            Self::Border => "border",
            Self::User => "user",
            Self::Reasoning => "reasoning",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}

/// What [`Plugin::theme`](crate::Plugin::theme) takes. Any role may be left out.
#[must_use]
#[derive(Clone, Debug, Default)]
pub struct Theme {
    colors: Map<String, Value>,
    logo: Vec<String>,
}

impl Theme {
    /// A theme with no colours of its own yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A colour is `#rrggbb`, or one of the terminal's: `black`, `red`, `green`, `yellow`, `blue`,
    /// `magenta`, `cyan` or `white`, each also after `bright-`.
    pub fn color(mut self, role: Role, color: &str) -> Self {
        self.colors.insert(role.as_ref().to_owned(), color.into());
        self
    }

    /// Up to 8 lines of up to 60 characters, for the header.
    pub fn logo(mut self, lines: &[&str]) -> Self {
        self.logo = lines.iter().map(|&line| line.to_owned()).collect();
        self
    }

    pub(crate) fn details(self) -> Value {
        json!({ "colors": self.colors, "logo": self.logo })
    }
}
