//! The `job` tool.

use std::{sync::Arc, time::Duration};

use agent_core::{
    Action, BackgroundJob, Call, Output, Session, ToolError,
    permissions::{Access, Reach},
};
use agent_protocol::text::table;
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DEFAULT_TIMEOUT, duration};
use crate::{Toolkit, builtin::Builtin};

/// A job's output is taken in on this thread, so a read first gives that a turn.
const GLANCE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    List,
    Read,
    Wait,
    Stop,
}

#[derive(Deserialize)]
pub(crate) struct Arguments {
    action: Verb,
    id: Option<u32>,
    timeout: Option<f64>,
}

pub(crate) struct Job {
    verb: Verb,
    id: Option<u32>,
    timeout: Duration,
}

impl Builtin for Job {
    const NAME: &str = "job";
    const DESCRIPTION: &str = "List background jobs, or read new output of, wait for or stop one.";
    const REQUIRED: &[&str] = &["action"];
    const ONLY_READS: bool = false;
    const SELDOM_NEEDED: bool = true;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "action": { "type": "string", "enum": ["list", "read", "wait", "stop"] },
            "id": { "type": "integer" },
            "timeout": { "type": "number" },
        })
    }

    fn plan(arguments: Arguments, _: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(Self {
            verb: arguments.action,
            id: arguments.id,
            timeout: duration(arguments.timeout)?.unwrap_or(DEFAULT_TIMEOUT),
        })
    }
}

#[async_trait]
impl Action for Job {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Use {
            subject: format!("{:?}", self.verb).to_lowercase(),
            reach: Reach::Reads,
        }]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let job = self.meant(&call.session);
        match self.verb {
            Verb::List => return Ok(Output::text(list_jobs(&call.session))),
            Verb::Read => _ = tokio::time::timeout(GLANCE, job.clone()?.wait()).await,
            Verb::Wait => _ = tokio::time::timeout(self.timeout, job.clone()?.wait()).await,
            Verb::Stop => job.clone()?.stop().await,
        }
        let job = job?;
        let output = job.output.take();
        let (id, state) = (job.id, job.state());
        let (ending, has_failed) = match job.ending().map(|ending| ending.result) {
            Some(Ok(text)) => (text, false),
            Some(Err(text)) => (text, true),
            None if output.is_empty() => ("No new output.".to_owned(), false),
            None => (String::new(), false),
        };
        let text = format!("{output}\n[Job {id}: {state}.] {ending}");
        let text = text.trim_start_matches('\n').trim_end().to_owned();
        match has_failed {
            true => Err(ToolError(text)),
            false => Ok(Output::text(text)),
        }
    }
}

impl Job {
    /// With no id, the only one that there is.
    fn meant(&self, session: &Session) -> Result<Arc<BackgroundJob>, ToolError> {
        match (self.id, &session.background_jobs()[..]) {
            (Some(id), _) => session.background_job(id).map_err(ToolError),
            (None, [only]) => Ok(only.clone()),
            (None, _) => Err(ToolError(format!(
                "Give the `id` of a job.\n{}",
                list_jobs(session)
            ))),
        }
    }
}

pub fn list_jobs(session: &Session) -> String {
    let jobs = session.background_jobs();
    if jobs.is_empty() {
        return "There are no background jobs.".to_owned();
    }
    let row = |job: &Arc<BackgroundJob>| [job.id.to_string(), job.state(), job.title.clone()];
    table(&Vec::from_iter(jobs.iter().map(row)))
}
