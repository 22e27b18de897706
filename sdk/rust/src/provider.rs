//! Providers of models. See [`Plugin::provider`](crate::Plugin::provider).
//!
//! ```
//! use agent_plugin::{Plugin, provider::{Piece, Provider, Request}};
//!
//! let parrot = Provider::new(|request: Request| {
//!     Ok(Piece::text(format!("You chose {}.", request.model)).send()?)
//! });
//! let plugin = Plugin::new().provider("parrot", "Repeats things.", parrot);
//! let pieces = plugin.run_provider("parrot", serde_json::json!({ "model": "grey" }));
//! assert_eq!(pieces.unwrap()[0]["text"], "You chose grey.");
//! ```

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Error, Result, host, http::Response, message::Message, plugin::Handler};

/// A provider, and what the host is told of its models.
#[must_use]
pub struct Provider {
    pub(crate) complete: Handler<()>,
    usual: Model,
    models: Map<String, Value>,
}

impl Provider {
    /// `complete` [sends](Piece::send) one reply, and returns once that is whole. The time limit
    /// starts anew with each piece.
    pub fn new(complete: impl Fn(Request) -> Result<()> + 'static) -> Self {
        Self {
            complete: Box::new(move |request| complete(serde_json::from_str(request)?)),
            usual: Model::new(),
            models: Map::new(),
        }
    }

    /// Says what holds for a model of which nothing else is said.
    pub fn usually(mut self, model: Model) -> Self {
        self.usual = model;
        self
    }

    /// Offers a model in lists. Other ids can be selected too.
    pub fn model(mut self, id: &str, model: Model) -> Self {
        self.models.insert(id.to_owned(), model.0.into());
        self
    }

    pub(crate) fn details(&self) -> Value {
        self.usual
            .clone()
            .with("models", self.models.clone())
            .0
            .into()
    }
}

/// What is known of a model. The user's `providers.NAME` settings override it.
#[must_use]
#[derive(Clone, Debug, Default)]
pub struct Model(Map<String, Value>);

impl Model {
    /// One of which nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many tokens a request and its reply may hold together.
    pub fn context_window(self, tokens: u64) -> Self {
        self.with("contextWindow", tokens)
    }

    /// The most tokens in one reply.
    pub fn max_output_tokens(self, tokens: u64) -> Self {
        self.with("maxOutputTokens", tokens)
    }

    /// Whether it is sent images, or a note in the place of each.
    pub fn images(self, sees_them: bool) -> Self {
        self.with("images", sees_them)
    }

    /// Gives it the shorter prompt and the repairs that small models need.
    pub fn small(self) -> Self {
        self.with("tier", "small")
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }
}

/// What a provider is asked for.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The id, without the provider's name.
    pub model: String,
    /// Perhaps empty.
    pub system: String,
    /// With no context parts, and with only this provider's own reasoning and `opaque` values.
    pub messages: Vec<Message>,
    /// What the model may call.
    pub tools: Vec<Tool>,
    /// The most tokens in the reply, if someone has chosen that.
    pub max_output_tokens: Option<u64>,
    /// How hard to think, such as `low` or `high`, if the user has chosen that.
    pub effort: Option<String>,
}

/// A tool, as the model is told of it.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Tool {
    /// What a call names.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its input.
    pub parameters: Value,
}

/// A piece of a reply.
#[must_use = "a piece does nothing until it is sent"]
#[derive(Clone, Debug, PartialEq)]
pub struct Piece(Value);

impl Piece {
    /// More of the answer. An empty one only shows that the model is still at work.
    pub fn text(text: impl AsRef<str>) -> Self {
        Self(json!({ "type": "text", "text": text.as_ref() }))
    }

    /// More of the model's thinking.
    pub fn reasoning(text: impl AsRef<str>) -> Self {
        Self(json!({ "type": "reasoning", "text": text.as_ref() }))
    }

    /// A whole call. `input` is an object, or the arguments' text. `id` may be empty.
    pub fn call(id: &str, name: &str, input: impl Into<Value>) -> Self {
        Self(json!({ "type": "tool_call", "id": id, "name": name, "input": input.into() }))
    }

    /// The token counts. `input` includes any that a cache held.
    pub fn usage(input: u64, output: u64) -> Self {
        Self(json!({ "type": "usage", "input_tokens": input, "output_tokens": output }))
    }

    /// The token limit cut the reply short.
    pub fn cut_short() -> Self {
        Self(json!({ "type": "stop", "reason": "length" }))
    }

    /// The model declined to answer.
    pub fn refusal() -> Self {
        Self(json!({ "type": "stop", "reason": "refusal" }))
    }

    /// The server answered with an error. The host ends the call, and then retries, compacts or
    /// reports as it would with its own providers.
    pub fn failure(response: &Response) -> Self {
        let seconds = response.header("retry-after");
        let seconds = seconds.and_then(|text| text.trim().parse::<u32>().ok());
        Self::broken(response.text())
            .with("status", response.status)
            .with("retry_after_ms", seconds.map(|it| u64::from(it) * 1000))
    }

    /// The connection broke. The host ends the call, and tries again.
    pub fn broken(why: impl ToString) -> Self {
        Self(json!({ "type": "failure", "message": why.to_string() }))
    }

    /// Adds a key: `opaque`, an object that comes back with the reasoning or call that it is on;
    /// or `cache_read_tokens` and `cache_write_tokens` on the usage.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }

    /// Passes it to the host, which shows it at once.
    pub fn send(self) -> Result<(), Error> {
        Ok(host::reply::send(&self.0.to_string())?)
    }
}
