//! What a widget shows: styled text, never terminal bytes.

use serde::{Deserialize, Serialize};

use crate::Paint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub plugin: String,
    pub name: String,
    pub slot: Slot,
    /// None hides the widget.
    pub lines: Vec<Vec<Span>>,
    /// The last attempt to redraw it failed.
    pub stale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slot {
    Sidebar,
    AbovePrompt,
    BelowPrompt,
    Status,
}

/// Its text has no control character, line break or tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub paint: Option<Paint>,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub strikethrough: bool,
}
