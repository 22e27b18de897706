//! Slash commands that the engine runs.

use std::sync::Arc;

use agent_protocol::{CommandSpec, Event};
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::{Session, turn::until};

#[async_trait]
pub trait Command: Send + Sync {
    fn spec(&self) -> &CommandSpec;

    /// Either text is for the user. It may run beside a turn. Dropping the future must stop it.
    async fn run(&self, arguments: &str, session: &Arc<Session>) -> Result<String, String>;

    /// Whole argument strings that could follow from what is typed.
    async fn complete(&self, _typed: &str, _session: &Arc<Session>) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) async fn run(
    session: Arc<Session>,
    name: String,
    arguments: String,
    cancel: CancellationToken,
) {
    let result = match session.setup().command(&name) {
        Some(command) => until(&cancel, command.run(&arguments, &session)).await,
        None => Some(Err(format!("There is no command /{name}."))),
    };
    let result = result.unwrap_or_else(|| Err("Interrupted.".to_owned()));
    session.sync();
    let is_error = result.is_err();
    let (Ok(text) | Err(text)) = result;
    session.emit(Event::CommandEnded {
        name,
        text,
        is_error,
    });
}

pub(crate) async fn complete(session: Arc<Session>, name: String, typed: String) {
    let options = match session.setup().command(&name) {
        Some(command) => command.complete(&typed, &session).await,
        None => Vec::new(),
    };
    session.emit(Event::Completions {
        name,
        typed,
        options,
    });
}
