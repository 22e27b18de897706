//! Lets `read` open the pages of the manual that the binary carries, with no question.

use std::sync::Arc;

use agent_core::{Action, Call, Output, Tool, ToolError, ToolSpec, permissions::Access};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

const SCHEME: &str = "agent://";
const NOTE_BYTES: usize = 100;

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

    fn mend_paths(&self, input: &mut Value) {
        self.read.mend_paths(input);
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let path = input["path"].as_str().unwrap_or_default();
        let Some(wanted) = path.strip_prefix(SCHEME) else {
            return self.read.plan(input);
        };
        let wanted = wanted.split_once('#').map_or(wanted, |(page, _)| page);
        if let Some((_, text)) = self.manual.iter().find(|(name, _)| *name == wanted) {
            let first = usize::deserialize(&input["offset"]).unwrap_or(1).max(1);
            return Ok(Box::new(Page { text, first }));
        }
        let pages = self.manual.iter().map(|(name, _)| [SCHEME, name].concat());
        let pages = Vec::from_iter(pages).join(", ");
        Err(ToolError(format!(
            "There is no page {path}. Read one of: {pages}."
        )))
    }
}

struct Page {
    text: &'static str,
    first: usize,
}

#[async_trait]
impl Action for Page {
    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let room = call.session.setup().max_result_bytes() - NOTE_BYTES;
        let mut shown = String::new();
        let lines = (1..).zip(self.text.split_inclusive('\n'));
        for (number, line) in lines.skip(self.first - 1) {
            if shown.len() + line.len() > room {
                shown += &format!("[The page goes on. For the rest, read with offset {number}.]");
                break;
            }
            shown += line;
        }
        if shown.is_empty() {
            let problem = "The page ends before that line. Use a smaller offset.";
            return Err(ToolError(problem.to_owned()));
        }
        Ok(Output::text(shown))
    }
}
