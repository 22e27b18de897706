//! The `subagent` tool.

use std::sync::Arc;

use agent_protocol::text::shortened;
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Delegation, Profile};
use crate::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach},
};

pub const SUBAGENT: &str = "subagent";

/// The agent that is used where none is named.
const GENERAL: &str = "general";
const DESCRIPTION: &str = "Give a task to an agent with an empty history, and get its answer. \
    Calls in one reply run in parallel.";
/// What the agents' descriptions share, in characters.
const ROOM: usize = 2400;
const MAX_LISTED: usize = 60;

pub fn subagent_tool(profiles: &[Profile]) -> Arc<dyn Tool> {
    let mut description = DESCRIPTION.to_owned();
    if !profiles.is_empty() {
        description += " Agents:";
    }
    let listed = &profiles[..profiles.len().min(MAX_LISTED)];
    for profile in listed {
        let use_for = shortened(&profile.description, (ROOM / listed.len()).min(400));
        description += format!("\n- {}: {use_for}", profile.name).trim_end_matches([':', ' ']);
    }
    let parameters = json!({
        "type": "object",
        "properties": {
            "task": { "type": "string" },
            "agent": { "type": "string" },
            "background": { "type": "boolean" },
        },
        "required": ["task"],
        "additionalProperties": false,
    });
    Arc::new(SubagentTool {
        spec: ToolSpec {
            name: SUBAGENT.to_owned(),
            description,
            parameters,
        },
        profiles: profiles.to_vec(),
    })
}

struct SubagentTool {
    spec: ToolSpec,
    profiles: Vec<Profile>,
}

impl SubagentTool {
    fn profile(&self, name: &str) -> Result<Profile, ToolError> {
        let is_general = matches!(name, "" | GENERAL | "general-purpose" | "default");
        let find = |name: &str| {
            let mut profiles = self.profiles.iter();
            profiles.find(|it| it.name.eq_ignore_ascii_case(name))
        };
        match find(name).or_else(|| find(GENERAL).filter(|_| is_general)) {
            Some(profile) => Ok(profile.clone()),
            None if is_general => Ok(Profile {
                name: GENERAL.to_owned(),
                ..Profile::default()
            }),
            None => {
                let names = Vec::from_iter(self.profiles.iter().map(|it| &*it.name)).join(", ");
                let others = match names.is_empty() {
                    true => String::new(),
                    false => format!(", or name one of these: {names}"),
                };
                Err(ToolError(format!(
                    "There is no agent `{name}`. Leave `agent` out{others}."
                )))
            }
        }
    }
}

impl Tool for SubagentTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// What a subagent changes, it changes by calls of its own, which pass the gate.
    fn only_reads(&self) -> bool {
        true
    }

    fn is_seldom_needed(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let text = |key: &str| input[key].as_str().unwrap_or_default();
        Ok(Box::new(Assignment {
            profile: self.profile(&text("agent").trim().to_lowercase())?,
            task: text("task").to_owned(),
            in_background: input["background"] == true,
        }))
    }
}

struct Assignment {
    profile: Profile,
    task: String,
    in_background: bool,
}

#[async_trait]
impl Action for Assignment {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Use {
            subject: self.profile.name.clone(),
            reach: Reach::Reads,
        }]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let title = format!("subagent {}: {}", self.profile.name, self.task.trim());
        let call_id = Some(call.id.clone());
        let delegation = Delegation::begin(&call.session, self.profile, self.task, call_id);
        let answer = delegation.map_err(ToolError)?.answer();
        if !self.in_background {
            return answer.await.map(Output::text).map_err(ToolError);
        }
        let id = call.session.start_job(title, Arc::new(()), answer);
        Ok(Output::text(format!(
            "Started job {id}. You are told its answer when it ends; `job` can wait for it or \
             stop it."
        )))
    }
}
