//! Small views in the terminal interface.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Result;

/// One line of a widget.
pub type Line = Vec<Span>;

/// Where a widget is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Beside the conversation.
    Sidebar,
    /// Between the conversation and the prompt.
    AbovePrompt,
    /// Under the prompt.
    BelowPrompt,
    /// In the status line.
    Status,
}

/// What [`Plugin::widget`](crate::Plugin::widget) takes.
#[must_use]
pub struct Widget {
    pub(crate) render: Box<dyn Fn() -> Result<Vec<Line>>>,
    details: Value,
}

impl Widget {
    /// `render` is called at the start, after each of the plugin's other calls, and when a turn
    /// ends. No lines hide the widget, and after an error the last view stays, marked as stale.
    /// It cannot ask, use the model or control the session.
    pub fn new(slot: Slot, render: impl Fn() -> Result<Vec<Line>> + 'static) -> Self {
        let slot = match slot {
            Slot::Sidebar => "sidebar",
            Slot::AbovePrompt => "above-prompt",
            Slot::BelowPrompt => "below-prompt",
            Slot::Status => "status",
        };
        Self {
            render: Box::new(render),
            details: json!({ "slot": slot }),
        }
    }

    /// Also redraws it this often, which must be at least 250 ms.
    pub fn every(mut self, interval: Duration) -> Self {
        let milliseconds = u32::try_from(interval.as_millis()).unwrap_or(u32::MAX);
        self.details["intervalMs"] = milliseconds.into();
        self
    }

    /// Leaves it undrawn until the plugin has run, or has data, in this session.
    pub fn lazy(mut self) -> Self {
        self.details["lazy"] = true.into();
        self
    }

    pub(crate) fn details(&self) -> Value {
        self.details.clone()
    }
}

/// A run of text in one style. Control characters are dropped.
#[must_use]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub(crate) text: String,
    pub(crate) color: Option<String>,
    pub(crate) bold: bool,
    pub(crate) dim: bool,
    pub(crate) italic: bool,
    pub(crate) strikethrough: bool,
}

impl Span {
    /// Plain text.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// A [`Role`](crate::theme::Role), which follows the user's theme, or a colour as
    /// [themes](crate::theme::Theme::color) write it.
    pub fn color(mut self, color: impl AsRef<str>) -> Self {
        self.color = Some(color.as_ref().to_owned());
        self
    }

    /// Makes it bold.
    pub fn bold(mut self) -> Self {
        self.bold = true;
        self
    }

    /// Makes it faint.
    pub fn dim(mut self) -> Self {
        self.dim = true;
        self
    }

    /// Makes it italic.
    pub fn italic(mut self) -> Self {
        self.italic = true;
        self
    }

    /// Strikes it out.
    pub fn strikethrough(mut self) -> Self {
        self.strikethrough = true;
        self
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }
}
