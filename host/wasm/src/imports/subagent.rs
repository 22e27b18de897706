//! The `agent` capability.

use agent_core::{Delegation, ModelChoice, Profile, Role, permissions::wildcard_match};
use serde::Deserialize;
use serde_json::json;

use super::{
    Error, Imports, Purpose, invocation::Quota, require_size, undeclared, wit::subagent::Host,
};

const MAX_TEXT_BYTES: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    system: Option<String>,
    tools: Option<Vec<String>>,
    role: Option<Role>,
}

impl Host for Imports {
    async fn run(&mut self, task: String, options: String) -> Result<String, Error> {
        let call = self.invocation()?;
        require_size("a task", task.len() + options.len(), MAX_TEXT_BYTES)?;
        let options: Options = serde_json::from_str(&options)
            .map_err(|why| Error::Failed(format!("the subagent's options are not valid: {why}")))?;
        let rights = call.rights.clone();
        let granted = &rights.capabilities().agent;
        let tools = options.tools.unwrap_or_else(|| granted.clone());
        let is_granted = |tool: &str| granted.iter().any(|it| wildcard_match(it, tool));
        let lacking = tools.iter().find(|tool| !is_granted(tool));
        if granted.is_empty() || lacking.is_some() {
            let tool = lacking.map_or("read", String::as_str);
            let what = format!("run a subagent with `{tool:.64}`");
            return Err(Error::Refused(undeclared(what, "agent", &json!([tool]))));
        }
        call.require_active("run a subagent")?;
        call.spend(Quota::Subagents, 1)?;
        let _place = rights.subagents.try_acquire().map_err(|_| {
            Error::Refused("the plugin already runs as many subagents as it may at once".to_owned())
        })?;
        let profile = Profile {
            name: rights.name().to_owned(),
            prompt: options.system.unwrap_or_default(),
            tools: Some(tools),
            names_are_exact: true,
            model: options.role.map(ModelChoice::Role).unwrap_or_default(),
            ..Profile::default()
        };
        let call_id = match &call.purpose {
            Purpose::Tool { call, .. } => Some(call.id.clone()),
            _ => None,
        };
        let delegation = Delegation::begin(&call.session, profile, task, call_id);
        let answer = delegation.map_err(Error::Failed)?.answer();
        call.clock.paused(answer).await.map_err(Error::Failed)
    }
}
