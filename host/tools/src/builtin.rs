//! Makes a tool of an action with typed arguments.

use std::{io, marker::PhantomData, path::Path, sync::Arc};

use agent_core::{Action, Tool, ToolError, ToolSpec, permissions::Zone};
use agent_system::Workspace;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Toolkit;

pub(crate) trait Builtin: Action + Sized + 'static {
    const NAME: &str;
    /// It is sent with every request, so each word must earn its place.
    const DESCRIPTION: &str;
    const REQUIRED: &[&str];
    const ONLY_READS: bool;
    const SELDOM_NEEDED: bool = false;

    type Arguments: DeserializeOwned;

    /// The schema of each argument, by name.
    fn properties() -> Value;

    fn plan(arguments: Self::Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError>;
}

pub(crate) fn offer<B: Builtin>(toolkit: &Arc<Toolkit>) -> Arc<dyn Tool> {
    let spec = ToolSpec::new(
        B::NAME,
        B::DESCRIPTION,
        json!({
            "type": "object",
            "properties": B::properties(),
            "required": B::REQUIRED,
            "additionalProperties": false,
        }),
    );
    Arc::new(Typed::<B> {
        spec,
        toolkit: toolkit.clone(),
        action: PhantomData,
    })
}

struct Typed<B> {
    spec: ToolSpec,
    toolkit: Arc<Toolkit>,
    action: PhantomData<B>,
}

impl<B: Builtin> Tool for Typed<B> {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn only_reads(&self) -> bool {
        B::ONLY_READS
    }

    fn is_seldom_needed(&self) -> bool {
        B::SELDOM_NEEDED
    }

    fn mend_paths(&self, input: &mut Value) {
        if let Some(Value::String(path)) = input.get_mut("path")
            && let Some(meant) = in_workspace(path, &self.toolkit.workspace)
        {
            *path = meant;
        }
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let arguments = B::Arguments::deserialize(input).map_err(|error| {
            let name = B::NAME;
            ToolError(format!(
                "Bad arguments for `{name}`: {error}. Mend them and call it again."
            ))
        })?;
        Ok(Box::new(B::plan(arguments, &self.toolkit)?))
    }
}

/// The workspace's `notes.txt` for `/notes.txt`, if only that exists.
fn in_workspace(path: &str, workspace: &Workspace) -> Option<String> {
    let relative = Path::new(path).strip_prefix("/").ok()?;
    if Path::new(path).symlink_metadata().err()?.kind() != io::ErrorKind::NotFound {
        return None;
    }
    let folders = [workspace.cwd(), workspace.root()].into_iter();
    let mut targets = folders.flat_map(|folder| workspace.target(folder.join(relative)));
    let target = targets.find(|it| it.zone == Zone::Workspace && it.named.exists())?;
    // Written bare, a folder called `~` would be the home folder.
    Some(workspace.shown(&target.named)).filter(|shown| !shown.starts_with('~'))
}
