//! What the engine asks a person, and the answers.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Approval(Approval),
    Inquiry(Inquiry),
}

/// A question from a plugin, or from one of the agent's own commands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inquiry {
    /// The plugin that asks. Front ends must show it.
    pub plugin: Option<String>,
    /// It may be long, and have many lines.
    pub text: String,
    pub expected: Expected,
}

/// What answers an inquiry. [`Answer::No`] always does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expected {
    Yes,
    Choice(Vec<String>),
    Text,
}

/// Whether a tool call may run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub call_id: String,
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
}

/// The whole of what would happen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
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
pub struct SourceFile {
    pub path: String,
    /// Absent for a file that is not text, is too long to show, or is only for people and editors.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Yes,
    Choice {
        index: usize,
    },
    Text {
        text: String,
    },
    No {
        /// Passed on to the model.
        reason: Option<String>,
    },
}
