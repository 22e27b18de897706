//! What a session is set to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CommandSpec, Effort, Mode, Theme};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// `provider:model`, unless none is configured.
    pub model: Option<String>,
    /// `None` leaves it to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    pub mode: Mode,
    pub tools: Vec<String>,
    /// No two have the same name or key, and no key is reserved.
    pub commands: Vec<CommandSpec>,
    #[serde(flatten)]
    #[doc(hidden)]
    pub scene: Scene,
}

impl Status {
    /// Whether the replies come from a file, which front ends must not let pass for a model.
    pub fn is_scripted(&self) -> bool {
        let model = self.model.as_deref();
        model.is_some_and(|model| model.starts_with("script:"))
    }
}

/// The part of the status that is only for front ends. The engine passes it on unread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// The current directory, as shown to people.
    pub folder: String,
    /// Only where a person is there to see it.
    #[serde(skip)]
    pub branch: Option<String>,
    /// The names of those that run.
    pub plugins: Vec<String>,
    /// The names of the plugins that wait for approval.
    pub untrusted: Vec<String>,
    /// `None` is the terminal's own look.
    #[serde(skip)]
    pub theme: Option<Theme>,
    /// The setting `keys`, unchecked: the keys for each action or `/command` that the user rebinds.
    #[serde(skip)]
    pub keys: BTreeMap<String, Vec<String>>,
    /// When to call a user who is looking elsewhere.
    #[serde(skip)]
    pub notify: Vec<Occasion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    TurnEnd,
    Question,
}
