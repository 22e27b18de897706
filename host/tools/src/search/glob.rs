//! The `glob` tool.

use std::sync::Arc;

use agent_core::{Action, Call, Output, ToolError, permissions::Access};
use async_trait::async_trait;
use ignore::DirEntry;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{catch_slip, scope::Scope, walk::Walk};
use crate::{Toolkit, blocking::blocking, builtin::Builtin};

#[derive(Deserialize)]
pub(crate) struct Arguments {
    pattern: String,
    path: Option<String>,
}

pub(crate) struct Glob {
    scope: Scope,
    toolkit: Arc<Toolkit>,
}

impl Builtin for Glob {
    const NAME: &str = "glob";
    const DESCRIPTION: &str = "List the files that match a glob such as src/**/*.{js,ts}. \
        One with no slash matches names at any depth. Skips ignored files.";
    const REQUIRED: &[&str] = &["pattern"];
    const ONLY_READS: bool = true;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "pattern": { "type": "string" },
            "path": { "type": "string", "description": "Folder to search" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(Self {
            scope: Scope::new(arguments.path.as_deref(), Some(&arguments.pattern), toolkit)?,
            toolkit: toolkit.clone(),
        })
    }
}

#[async_trait]
impl Action for Glob {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Read(self.scope.start.clone())]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let workspace = self.toolkit.workspace.clone();
        catch_slip(&self.scope.start, Self::NAME, &workspace, call).await?;
        let list = move |file: &DirEntry| Ok(workspace.shown(file.path()) + "\n");
        let walk = Walk::new(Self::NAME, self.scope, self.toolkit, call);
        blocking(move |stop| walk.run(stop, || &list)).await
    }
}
