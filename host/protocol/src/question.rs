//! What the engine asks a person, and the answers.

use serde::{Deserialize, Serialize};

use crate::Theme;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Approval(Approval),
    Inquiry(Inquiry),
}

/// Any question but an approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inquiry {
    /// Front ends must show it.
    pub asker: Asker,
    /// It may be long, and have many lines.
    pub text: String,
    pub expected: Expected,
}

impl Inquiry {
    #[doc(hidden)]
    pub fn new(asker: Asker, text: impl Into<String>, expected: Expected) -> Self {
        Self {
            asker,
            text: text.into(),
            expected,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Asker {
    /// One of the agent's own commands.
    Agent,
    Model,
    /// The agent, about the plan that the model has just given.
    Plan,
    Plugin(String),
    /// An MCP server.
    Server(String),
}

/// What answers an inquiry. [`Answer::No`] always does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Expected {
    Yes,
    Choice(Choices),
    Text,
    /// Text that must not show as it is typed.
    Secret,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choices {
    pub options: Vec<Choice>,
    /// The option that is in force now.
    pub current: Option<usize>,
    /// Whether [`Answer::Text`] answers too.
    pub or_text: bool,
    /// Whether [`Answer::Choices`] does.
    pub several: bool,
}

impl Choices {
    /// Lets typed text answer too.
    #[doc(hidden)]
    pub fn with_text(mut self) -> Self {
        self.or_text = true;
        self
    }

    /// Marks the option with this label as the current one.
    #[doc(hidden)]
    pub fn on(mut self, label: &str) -> Self {
        self.current = self.options.iter().position(|option| option.label == label);
        self
    }
}

impl<T: Into<Choice>> FromIterator<T> for Choices {
    fn from_iter<I: IntoIterator<Item = T>>(options: I) -> Self {
        Self {
            options: options.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    pub label: String,
    pub detail: String,
    /// To show the screen in while this option is selected.
    #[serde(skip)]
    #[doc(hidden)]
    pub theme: Option<Theme>,
}

impl Choice {
    #[doc(hidden)]
    pub fn new(label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            detail: detail.into(),
            theme: None,
        }
    }
}

impl From<String> for Choice {
    fn from(label: String) -> Self {
        Self {
            label,
            ..Self::default()
        }
    }
}

/// Whether a tool call may run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Approval {
    pub call_id: String,
    /// The name and the task of the subagent that makes the call. `call_id` is then the call that
    /// the subagent serves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    pub tool: String,
    /// What the call acts on: a resolved path, or a command.
    pub subject: String,
    /// Why it needs approval, as a clause such as "it runs a command".
    pub reason: String,
    pub preview: Option<Preview>,
    /// The ways of saying yes, where there are several. [`Answer::Choice`] picks one, and
    /// [`Answer::Yes`] the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// The allow rules that [`Answer::Always`] saves. Empty where no rule would settle it.
    pub rules: Vec<String>,
}

impl Approval {
    pub fn new(
        call_id: impl Into<String>,
        tool: impl Into<String>,
        subject: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            call_id: call_id.into(),
            tool: tool.into(),
            subject: subject.into(),
            reason: reason.into(),
            subagent: None,
            preview: None,
            choices: Vec::new(),
            rules: Vec::new(),
        }
    }
}

/// The whole of what would happen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preview {
    Command(String),
    /// A unified diff: hunks, with no file header.
    Diff(String),
    /// The call's arguments, as indented JSON.
    Arguments(String),
    /// A plugin that is to be loaded.
    Plugin {
        /// What it adds, and what it may do.
        description: String,
        files: Vec<SourceFile>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceFile {
    pub path: String,
    /// Absent for a file that is not text, is too long to show, or is only for people and editors.
    pub text: Option<String>,
}

impl SourceFile {
    #[doc(hidden)]
    pub fn new(path: String, text: Option<String>) -> Self {
        Self { path, text }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Answer {
    Yes,
    /// Yes to an approval, and to the calls that its rules allow from now on.
    Always,
    Choice {
        index: usize,
    },
    Choices {
        indices: Vec<usize>,
    },
    Text {
        text: String,
    },
    No {
        /// Passed on to the model.
        reason: Option<String>,
    },
}
