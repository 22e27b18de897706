//! The caller's own model, tools, hooks and approvals, in the shapes that the engine takes.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use agent_core::{
    Action, Call, HookEvent, HookReply, Output, Provider, Session, ToolError, ToolSpec,
    permissions::{Access, Reach},
};
use agent_protocol::{Answer, Approval, Preview};
use async_trait::async_trait;
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;

type Callback<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Out> + Send + Sync>;
pub(super) type Approver = Callback<Approval, Answer>;

/// What a hook of the caller's is called where the transcript names it.
const OWNER: &str = "the application";
/// The longest name of a tool that every provider takes.
const MAX_NAME: usize = 64;
const TOOL_PANICKED: &str =
    "The tool panicked, and may have had part of its effect. Check before you repeat the call.";

/// `None` if the caller's code panics, which must cost one call and not the session.
pub(super) async fn call_back<In, Out>(callback: &Callback<In, Out>, input: In) -> Option<Out> {
    let call = AssertUnwindSafe(async { callback(input).await });
    call.catch_unwind().await.ok()
}

#[derive(Clone, Default)]
pub struct Native {
    pub(crate) provider: Option<Arc<dyn Provider>>,
    pub(super) tools: Vec<Tool>,
    pub(super) hooks: Vec<Hook>,
    pub(super) approver: Option<Approver>,
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Native").finish_non_exhaustive()
    }
}

impl Native {
    /// Adds the caller's tools, each in the place of any other of its name.
    pub(crate) fn add_tools(&self, tools: &mut Vec<Arc<dyn agent_core::Tool>>) {
        for tool in &self.tools {
            tools.retain(|other| !other.spec().name.eq_ignore_ascii_case(&tool.spec.name));
            tools.push(Arc::new(Offer(tool.clone())));
        }
    }

    pub(crate) fn hooks(&self) -> impl Iterator<Item = Arc<dyn agent_core::Hook>> {
        self.hooks.iter().map(|hook| Arc::new(hook.clone()) as _)
    }

    /// Whether a callback stands in for a person, so that only approvals get a real answer.
    pub(crate) fn has_approver(&self) -> bool {
        self.approver.is_some()
    }

    pub(super) fn approver(&self) -> Option<Approver> {
        self.approver.clone()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        for Hook { event, .. } in &self.hooks {
            serde_json::from_value::<HookEvent>(json!(event))
                .map_err(|error| Error::Usage(format!("cannot add the hook: {error}")))?;
        }
        self.tools.iter().try_for_each(Tool::check)
    }
}

/// A tool that runs in the caller's process, outside any sandbox. Its calls pass the same gate as
/// any other's: validation, hooks, rules, approval, redaction and clipping.
#[derive(Clone)]
pub struct Tool {
    spec: ToolSpec,
    reach: Reach,
    run: Callback<Value, Result<String, String>>,
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tool = f.debug_struct("Tool");
        tool.field("name", &self.spec.name).finish_non_exhaustive()
    }
}

impl Tool {
    /// `parameters` is a JSON Schema of an object, and `run` gets only arguments that fit it. The
    /// model reads its result, or its error. Cancelling a turn drops the future.
    pub fn new<In, Problem, F>(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters: Value,
        run: impl Fn(In) -> F + Send + Sync + 'static,
    ) -> Self
    where
        In: DeserializeOwned,
        Problem: fmt::Display,
        F: Future<Output = Result<String, Problem>> + Send + 'static,
    {
        let run = move |input| match serde_json::from_value(input) {
            Ok(input) => run(input).map_err(|error| error.to_string()).boxed(),
            Err(error) => {
                std::future::ready(Err(format!("The arguments do not fit: {error}."))).boxed()
            }
        };
        Self {
            spec: ToolSpec::new(name, description, parameters),
            reach: Reach::Changes,
            run: Arc::new(run),
        }
    }

    /// Promises that it changes nothing. It then runs without approval, also in plan mode, and
    /// beside other such calls.
    #[must_use]
    pub fn only_reads(mut self) -> Self {
        self.reach = Reach::Reads;
        self
    }

    fn check(&self) -> Result<(), Error> {
        let ToolSpec {
            name, parameters, ..
        } = &self.spec;
        let fits = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        let problem = if !(1..=MAX_NAME).contains(&name.len()) || !name.chars().all(fits) {
            format!("its name must be 1 to {MAX_NAME} letters, digits, `_` and `-`")
        } else if parameters["type"] != "object" {
            r#"its parameters must be a schema with "type": "object""#.to_owned()
        } else if let Err(error) = agent_core::compile_schema(parameters) {
            format!("its parameters are not a valid schema: {error}")
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!(
            "cannot add the tool `{name}`: {problem}"
        )))
    }
}

/// Keeps the engine's trait off the public type.
struct Offer(Tool);

impl agent_core::Tool for Offer {
    fn spec(&self) -> &ToolSpec {
        &self.0.spec
    }

    fn only_reads(&self) -> bool {
        self.0.reach == Reach::Reads
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let (tool, input) = (self.0.clone(), input.clone());
        Ok(Box::new(Planned { tool, input }))
    }
}

struct Planned {
    tool: Tool,
    input: Value,
}

#[async_trait]
impl Action for Planned {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::opaque(&self.input, self.tool.reach)]
    }

    fn preview(&self, _: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Arguments(format!("{:#}", self.input))))
    }

    async fn run(self: Box<Self>, _: &Call) -> Result<Output, ToolError> {
        let result = call_back(&self.tool.run, self.input).await;
        let result = result.unwrap_or_else(|| Err(TOOL_PANICKED.to_owned()));
        result.map(Output::text).map_err(ToolError)
    }
}

#[derive(Clone)]
pub(super) struct Hook {
    pub(super) event: String,
    pub(super) handle: Callback<Value, Value>,
}

#[async_trait]
impl agent_core::Hook for Hook {
    fn plugin(&self) -> &str {
        OWNER
    }

    fn watches(&self, event: HookEvent, _: Option<&str>) -> bool {
        event.to_string() == self.event
    }

    fn may_rewrite_calls(&self) -> bool {
        true
    }

    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        _: &Arc<Session>,
    ) -> Result<HookReply, String> {
        let reply = call_back(&self.handle, payload.clone()).await;
        let reply = reply.ok_or_else(|| format!("The application's `{event}` hook panicked."))?;
        HookReply::parse(event, &reply.to_string())
            .map_err(|error| format!("The application's reply to `{event}` is not valid: {error}."))
    }
}
