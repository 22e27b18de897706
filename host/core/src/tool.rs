//! What the gate needs of a tool.

use std::{
    borrow::Cow,
    sync::{Arc, Mutex, OnceLock},
};

use agent_protocol::{Event, Part, Preview, ToolResult};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Session, Topic, lock, offer, permissions::Access, repair};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema with an object at its root.
    pub parameters: Value,
}

impl ToolSpec {
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            parameters,
        }
    }

    /// Such as `read(path, offset?, limit?)`, in backticks.
    pub(crate) fn usage(&self) -> String {
        let required = self.parameters["required"].as_array();
        let is_required = |key: &String| required.is_some_and(|it| it.iter().any(|it| it == key));
        let properties = self.parameters["properties"].as_object().into_iter();
        let arguments = properties.flatten().map(|(key, _)| {
            let mark = if is_required(key) { "" } else { "?" };
            format!("{key}{mark}")
        });
        format!("`{}({})`", self.name, Vec::from_iter(arguments).join(", "))
    }
}

pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;

    /// Whether calls change nothing, and so may run beside each other.
    fn only_reads(&self) -> bool;

    /// Whether a small model is better off not seeing it until it searches.
    fn is_seldom_needed(&self) -> bool {
        false
    }

    /// Whether no model sees it until it searches.
    fn is_deferred(&self) -> bool {
        false
    }

    /// Its description goes on with as much of these as there is room for. A search finds them all.
    fn topics(&self) -> &[Topic] {
        &[]
    }

    /// Rewrites the paths that a small model began with `/` and meant to be the workspace's.
    fn mend_paths(&self, _input: &mut Value) {}

    /// Works out what a call would touch. Nothing has been permitted yet, so it opens no file.
    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError>;
}

/// A call whose arguments are resolved, so that what is judged is what runs.
#[async_trait]
pub trait Action: Send + Sync {
    /// The main access comes first.
    fn accesses(&self) -> Vec<Access>;

    /// Decides where a model's call would run, before it is judged.
    async fn place(&mut self, _call: &Call) {}

    /// Why only a person can approve it, as a clause. No rule and no `-y` settles that.
    fn needs_a_person(&self) -> Option<String> {
        None
    }

    /// Checks that need no approval. An error spares a person the question.
    async fn prepare(&mut self, _call: &Call) -> Result<(), ToolError> {
        Ok(())
    }

    /// What a person should see before approving. An error spares them the question.
    fn preview(&self, _call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(None)
    }

    /// The ways in which a person can approve it, if there are several.
    fn choices(&self) -> Vec<String> {
        Vec::new()
    }

    /// Takes note of which of its choices a person made.
    fn choose(&mut self, _index: usize) {}

    /// Dropping the future must stop the work.
    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError>;
}

/// The call that an action serves.
#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub session: Arc<Session>,
    last_progress: Arc<Mutex<String>>,
}

impl Call {
    pub fn new(id: String, session: Arc<Session>) -> Self {
        Self {
            id,
            session,
            last_progress: Arc::default(),
        }
    }

    pub(crate) fn last_progress(&self) -> String {
        lock(&self.last_progress).clone()
    }

    /// Shows `text` in place of the last progress.
    pub fn progress(&self, text: String) {
        let text = self.session.setup().redactor.redact(&text).into_owned();
        lock(&self.last_progress).clone_from(&text);
        self.session.emit(Event::ToolProgress {
            call_id: self.id.clone(),
            text,
        });
    }
}

#[derive(Default)]
pub struct Output {
    pub content: Vec<Part>,
    pub diff: Option<String>,
    pub written: Option<Box<dyn Written>>,
}

/// A file that a call changed, and that hooks may go on to change.
pub trait Written: Send + Sync {
    /// From the current directory.
    fn path(&self) -> String;

    /// Adds to the result whatever has happened to the file since the call wrote it.
    fn recheck(self: Box<Self>, call: &Call, result: &mut ToolResult);
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            content: vec![Part::text(text)],
            ..Self::default()
        }
    }
}

/// A message for the model: what failed, and what to do next.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(pub String);

/// A tool, with the validator of its arguments compiled on first use.
pub struct Offered {
    tool: Arc<dyn Tool>,
    validator: OnceLock<Result<jsonschema::Validator, String>>,
    size: OnceLock<usize>,
}

impl Offered {
    pub fn new(tool: Arc<dyn Tool>) -> Self {
        Self {
            tool,
            validator: OnceLock::new(),
            size: OnceLock::new(),
        }
    }

    pub fn tool(&self) -> &dyn Tool {
        &*self.tool
    }

    /// The bytes that its schema takes in a request.
    pub(crate) fn size(&self) -> usize {
        *self.size.get_or_init(|| offer::size(self.tool.spec()))
    }

    /// The arguments as the tool takes them, if they fit its schema.
    pub(crate) fn validate<'a>(&self, input: &'a Value) -> Result<Cow<'a, Value>, ToolError> {
        const SHOWN: usize = 5;
        let ToolSpec {
            name, parameters, ..
        } = self.tool.spec();
        let Value::Object(fields) = input else {
            return Err(ToolError(format!(
                "The arguments were cut short or are not a valid JSON object, so `{name}` did not \
                 run. Send the call again, whole. If it is long, split the work into smaller calls."
            )));
        };
        let validator = self
            .validator
            .get_or_init(|| crate::compile_schema(parameters));
        let validator = validator.as_ref().map_err(|error| {
            ToolError(format!(
                "`{name}` has a broken schema ({error}). Use another tool."
            ))
        })?;
        if validator.is_valid(input) {
            return Ok(Cow::Borrowed(input));
        }
        // Models often write null for an argument that they mean to leave out.
        let given = fields.iter().filter(|(_, value)| !value.is_null());
        let input: Value = given
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        let problems = validator.iter_errors(&input).take(SHOWN).map(|error| {
            let place = error.instance_path().to_string();
            let place = place.strip_prefix('/').unwrap_or("the arguments");
            error.masked_with(format!("`{place}`")).to_string()
        });
        let problems = problems.collect::<Vec<_>>().join("; ");
        if problems.is_empty() {
            return Ok(Cow::Owned(input));
        }
        let advice = repair::advice(fields, parameters);
        Err(ToolError(format!(
            "Bad arguments for `{name}`: {problems}.{advice} Call it again to fit this schema: \
             {parameters}"
        )))
    }
}
