//! Lets `read` open the pages of the manual that the binary carries, with no question.

use std::sync::Arc;

use agent_core::{Action, Call, Output, Tool, ToolError, ToolSpec, permissions::Access};
use async_trait::async_trait;
use serde_json::Value;

const SCHEME: &str = "agent://";

/// Each page's path after `agent://`, and its text.
pub type Manual = &'static [(&'static str, &'static str)];

pub(crate) struct WithManual {
    pub(crate) read: Arc<dyn Tool>,
    pub(crate) manual: Manual,
}

impl Tool for WithManual {
    fn spec(&self) -> &ToolSpec {
        self.read.spec()
    }

    fn only_reads(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let path = input["path"].as_str().unwrap_or_default();
        let Some(wanted) = path.strip_prefix(SCHEME) else {
            return self.read.plan(input);
        };
        let wanted = wanted.split_once('#').map_or(wanted, |(page, _)| page);
        if let Some((_, text)) = self.manual.iter().find(|(name, _)| *name == wanted) {
            return Ok(Box::new(Page(text)));
        }
        let pages = self.manual.iter().map(|(name, _)| [SCHEME, name].concat());
        let pages = Vec::from_iter(pages).join(", ");
        Err(ToolError(format!(
            "There is no page {path}. Read one of: {pages}."
        )))
    }
}

struct Page(&'static str);

#[async_trait]
impl Action for Page {
    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }

    async fn run(self: Box<Self>, _: &Call) -> Result<Output, ToolError> {
        Ok(Output::text(self.0))
    }
}
