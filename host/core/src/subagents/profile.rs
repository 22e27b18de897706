//! The kinds of subagent, and what each makes of its parent's setup.

use std::{collections::BTreeMap, sync::Arc};

use agent_protocol::Part;
use serde::{Deserialize, Serialize};

use super::SUBAGENT;
use crate::{
    Instructions, Provider, Session, Setup, TOOL_SEARCH,
    permissions::{Target, names_tool},
    repair::names,
};

/// Nobody watches a subagent closely enough to stop one that goes round in circles.
const MAX_REQUESTS: u32 = 100;
/// These are about the user's own conversation.
const WITHHELD: [&str; 2] = ["ask_user", "todo"];
const PREFACE: &str = "You are a subagent. Another agent gave you the task, and sees only your \
    last reply, so put all that it needs there. You cannot ask questions.";

/// What the settings and the agent files say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subagents {
    pub profiles: Vec<Profile>,
    /// Each as `provider:model`.
    pub roles: BTreeMap<Role, String>,
    /// How many subagents can stand between the session and a call.
    pub max_depth: u32,
}

/// A kind of subagent. The default is like its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub name: String,
    /// When to use it.
    pub description: String,
    /// Added to the system prompt.
    pub prompt: String,
    /// Names or patterns. `None` is all that its parent has.
    pub tools: Option<Vec<String>>,
    /// Whether the names are those that a user approved, so that none stands for another.
    pub names_are_exact: bool,
    pub denied_tools: Vec<String>,
    pub model: ModelChoice,
    /// Whether it is in plan mode, whichever mode its parent is in.
    pub only_plans: bool,
    pub max_requests: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ModelChoice {
    #[default]
    Inherited,
    Role(Role),
    /// By the user.
    Named(String),
    /// By someone else, who must not choose which provider gets the user's code.
    Suggested(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Cheap,
    Medium,
    High,
}

impl Profile {
    /// `None` stands for the parent's.
    pub(super) fn provider(&self, parent: &Session) -> Result<Option<Arc<dyn Provider>>, String> {
        let setup = parent.setup();
        let roles = &setup.subagents.roles;
        let model = match &self.model {
            ModelChoice::Inherited => None,
            ModelChoice::Role(role) => roles.get(role),
            ModelChoice::Named(model) | ModelChoice::Suggested(model) => Some(model),
        };
        let Some(model) = model.filter(|model| setup.model().as_ref() != Some(*model)) else {
            return Ok(None);
        };
        let provider = setup.source.provider(model);
        let is_in_use = |new: &Arc<dyn Provider>| {
            let current = setup.provider.as_ref();
            current.is_ok_and(|it| it.origin().provider == new.origin().provider)
        };
        if matches!(self.model, ModelChoice::Suggested(_))
            && !roles.values().any(|chosen| chosen == model)
            && !provider.as_ref().is_ok_and(is_in_use)
        {
            parent.warn(format!(
                "The agent `{}` asks for {model}, which is not at the provider in use, so it runs \
                 on this session's model. To allow it, name that model in `subagents.models`.",
                self.name
            ));
            return Ok(None);
        }
        let unusable = |problem| format!("Its model {model} cannot be used: {problem}");
        provider.map(Some).map_err(unusable)
    }

    /// The names in its list that stand for none of `setup`'s tools.
    pub(super) fn missing_tools(&self, setup: &Setup) -> Vec<&str> {
        let known = setup.tool_names();
        let wanted = self.tools.iter().flatten().map(String::as_str);
        let is_known = |name: &str| known.iter().any(|tool| self.means(name, tool, &known));
        Vec::from_iter(wanted.filter(|name| name.contains('(') || !is_known(name)))
    }

    /// Each name among those denied that fits no tool, with the tool like it that stays in reach.
    pub(super) fn misspelt_denials(&self, setup: &Setup, depth: u32) -> Vec<(&str, String)> {
        let (known, kept) = (setup.tool_names(), self.narrow(setup, depth).tool_names());
        let denied = self.denied_tools.iter().map(String::as_str);
        let idle = denied.filter(|name| !known.iter().any(|tool| self.means(name, tool, &known)));
        Vec::from_iter(idle.filter_map(|name| {
            let meant = names::nearest(&name.to_lowercase(), &known)?;
            kept.contains(meant).then(|| (name, meant.clone()))
        }))
    }

    /// It can only take away: the rules, the hooks and the sandbox stay the parent's.
    pub(crate) fn narrow(&self, parent: &Setup, depth: u32) -> Setup {
        let known = parent.tool_names();
        let is_in =
            |list: &[String], tool: &str| list.iter().any(|name| self.means(name, tool, &known));
        // `Bash(git diff:*)` asks for less than `bash`, and there is no such tool.
        let listed = self.tools.clone().map(|mut names| {
            names.retain(|name| !name.contains('('));
            names
        });
        let is_listed = |tool: &str| listed.as_ref().is_none_or(|list| is_in(list, tool));
        let mut setup = parent.clone();
        setup.tools.retain(|offered| {
            let tool = offered.tool().spec().name.as_str();
            let is_wanted = match tool {
                SUBAGENT => is_listed(tool) && depth < parent.subagents.max_depth,
                // These two reach only what the other tools could.
                TOOL_SEARCH => true,
                "job" => is_listed(tool) || is_listed("bash") || is_listed(SUBAGENT),
                _ => is_listed(tool) && !WITHHELD.contains(&tool),
            };
            is_wanted && !is_in(&self.denied_tools, tool)
        });
        let limit = self.max_requests.unwrap_or(MAX_REQUESTS);
        setup.max_requests = Some(parent.max_requests.map_or(limit, |most| most.min(limit)));
        setup
    }

    pub(super) fn instructions(&self, session: &Session) -> Arc<dyn Instructions> {
        Arc::new(Briefed {
            usual: session.root().setup().instructions.clone(),
            prompt: self.prompt.clone(),
        })
    }

    /// Whether `name`, as a person or another agent's file writes it, stands for `tool`.
    fn means(&self, name: &str, tool: &str, known: &[String]) -> bool {
        let is_alias = || names::resolve(name, known).is_some_and(|found| found == tool);
        names_tool(name, tool) || (!self.names_are_exact && is_alias())
    }
}

struct Briefed {
    usual: Arc<dyn Instructions>,
    prompt: String,
}

impl Instructions for Briefed {
    fn system_prompt(&self, session: &Session) -> String {
        let usual = self.usual.system_prompt(session);
        let whole = format!("{usual}\n\n{PREFACE}\n\n{}", self.prompt);
        whole.trim().to_owned()
    }

    fn governing(&self, target: &Target, session: &Session) -> Vec<Part> {
        self.usual.governing(target, session)
    }
}
