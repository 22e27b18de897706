//! Tests a plugin with plain `cargo test`.
//!
//! Outside WebAssembly, each thread has a fake host in memory. A test fills it through [`Host`],
//! drives the [`Plugin`](crate::Plugin) by name, and looks at what happened. The fake enforces
//! neither the manifest nor the schemas; `agent plugin call` runs the real thing.
//!
//! ```
//! # use agent_plugin::{Plugin, testing::Host, workspace};
//! # use serde_json::json;
//! # #[derive(serde::Deserialize, schemars::JsonSchema)]
//! # struct Input { path: String }
//! let plugin = Plugin::new().tool("shout", "Read a file aloud.", |input: Input| {
//!     Ok(workspace::read(&input.path)?.to_uppercase())
//! });
//! Host::new().file("a.txt", "hello");
//! let output = plugin.call_tool("shout", json!({ "path": "a.txt" }));
//! assert_eq!(output.unwrap().text(), "HELLO");
//! ```

mod drive;
pub(crate) mod imports;

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    marker::PhantomData,
    rc::Rc,
};

use serde_json::{Value, json};

use crate::{Error, exec, http, wit::store::Scope};

type Responder<Q, A> = Option<Rc<dyn Fn(&Q) -> Result<A, Error>>>;

#[derive(Default)]
struct State {
    files: BTreeMap<String, Vec<u8>>,
    settings: Option<Value>,
    context: Value,
    messages: Option<Value>,
    stored: BTreeMap<(Scope, String), String>,
    exec: Responder<exec::Program, exec::Output>,
    http: Responder<http::Request, http::Response>,
    model: Responder<(String, String), String>,
    subagent: Responder<crate::subagent::Task, String>,
    answers: VecDeque<Value>,
    effects: Vec<Effect>,
    pieces: Vec<Value>,
}

fn state<T>(work: impl FnOnce(&mut State) -> T) -> T {
    thread_local!(static STATE: RefCell<State> = RefCell::default());
    STATE.with_borrow_mut(work)
}

/// Something that the plugin showed, asked or did to the session, with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each is named after the function that causes it"
)]
pub enum Effect {
    Log(String),
    Info(String),
    Warn(String),
    Error(String),
    Progress(String),
    Question(String),
    Draft(String),
    SendPrompt(String),
    SetModel(String),
    SetTools(Vec<String>),
    ResetTools,
    SetTitle(String),
    Compact(String),
    StartAnew,
}

/// This thread's fake host.
///
/// Files and stores start empty; look at them through [`workspace`](crate::workspace) and
/// [`Store`](crate::store::Store). Programs, requests, completions and questions are refused until
/// the test says how to answer them.
#[derive(Clone, Copy, Debug)]
pub struct Host(PhantomData<*const ()>);

impl Host {
    /// Empties the fake.
    #[expect(clippy::new_without_default, reason = "it has an effect")]
    pub fn new() -> Self {
        state(|state| *state = State::default());
        Self(PhantomData)
    }

    /// Creates or replaces a file.
    pub fn file(self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.with(|state| drop(state.files.insert(imports::file_name(path), content.into())))
    }

    /// Sets all of the plugin's settings, the manifest's defaults included.
    pub fn settings(self, settings: Value) -> Self {
        self.with(|state| state.settings = Some(settings))
    }

    /// Sets what [`context`](crate::context)'s functions give, by their names, as in
    /// `json!({ "branch": "main", "tokens_used": 500 })`.
    pub fn context(self, context: Value) -> Self {
        self.with(|state| state.context = context)
    }

    /// Sets the conversation, as a list of messages.
    pub fn messages(self, messages: Value) -> Self {
        self.with(|state| state.messages = Some(messages))
    }

    /// Answers for each program that the plugin runs.
    pub fn on_exec(
        self,
        answer: impl Fn(&exec::Program) -> Result<exec::Output, Error> + 'static,
    ) -> Self {
        self.with(|state| state.exec = Some(Rc::new(answer)))
    }

    /// Answers each request that the plugin sends.
    pub fn on_http(
        self,
        answer: impl Fn(&http::Request) -> Result<http::Response, Error> + 'static,
    ) -> Self {
        self.with(|state| state.http = Some(Rc::new(answer)))
    }

    /// Answers each completion, given its system prompt and its prompt.
    pub fn on_model(self, answer: impl Fn(&str, &str) -> Result<String, Error> + 'static) -> Self {
        let answer = move |(system, prompt): &(String, String)| answer(system, prompt);
        self.with(|state| state.model = Some(Rc::new(answer)))
    }

    /// Answers each task for a subagent.
    pub fn on_subagent(
        self,
        answer: impl Fn(&crate::subagent::Task) -> Result<String, Error> + 'static,
    ) -> Self {
        self.with(|state| state.subagent = Some(Rc::new(answer)))
    }

    /// Queues the user's answer to a question: a `bool` for `confirm`, an index for `select`, text
    /// for `input`, or `()` to decline.
    pub fn answer(self, answer: impl serde::Serialize) -> Self {
        self.with(|state| state.answers.push_back(json!(answer)))
    }

    /// What the plugin has shown, asked and done to the session, in order.
    pub fn effects(self) -> Vec<Effect> {
        state(|state| state.effects.clone())
    }

    fn with(self, change: impl FnOnce(&mut State)) -> Self {
        state(change);
        self
    }
}
