//! Slash commands that the user can run.

use serde_json::{Value, json};

use crate::Result;

type Handler<T> = Box<dyn Fn(&str) -> Result<T>>;

/// What [`Plugin::command`](crate::Plugin::command) takes.
#[must_use]
pub struct Command {
    pub(crate) run: Handler<String>,
    pub(crate) complete: Handler<Vec<String>>,
    key: Option<String>,
}

impl Command {
    /// `run` takes what follows the name, and returns text for the user, which may be empty. The
    /// model does not see it.
    pub fn new(run: impl Fn(&str) -> Result<String> + 'static) -> Self {
        Self {
            run: Box::new(run),
            complete: Box::new(|_| Ok(Vec::new())),
            key: None,
        }
    }

    /// Offers whole argument strings that could follow from what the user has typed. An error
    /// goes to the log, and offers nothing.
    pub fn complete(mut self, complete: impl Fn(&str) -> Result<Vec<String>> + 'static) -> Self {
        self.complete = Box::new(complete);
        self
    }

    /// Binds a key, such as `ctrl+t`, `alt+g` or `f5`. The interface's own keys cannot be taken.
    pub fn key(mut self, key: &str) -> Self {
        self.key = Some(key.to_owned());
        self
    }

    pub(crate) fn details(&self) -> Value {
        match &self.key {
            Some(key) => json!({ "key": key }),
            None => json!({}),
        }
    }
}
