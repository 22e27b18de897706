//! Hooks as files spell them.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use agent_system::Workspace;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    events::Event,
    matcher::{Condition, Matcher},
    program::{Line, Program},
};

/// By the name of their event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HookSettings(BTreeMap<String, Vec<Group>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object with `hooks`, and perhaps `matcher`")]
struct Group {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    hooks: Vec<Handler>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `type` and `command`")]
struct Handler {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    command: String,
    /// With these, `command` is a program and no shell runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Vec<String>>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<f64>,
    /// A permission rule that a call must match.
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(rename = "async", skip_serializing_if = "std::ops::Not::not")]
    in_background: bool,
}

impl HookSettings {
    pub fn is_empty(&self) -> bool {
        self.each().next().is_none()
    }

    /// A clause for each hook, with all that it runs.
    pub fn describe(&self) -> Vec<String> {
        let clauses = self.each().map(|(event, group, handler)| {
            let matcher = group.matcher.as_ref().filter(|it| !it.is_empty());
            let scope = matcher.map(|it| format!(" for `{it}`")).unwrap_or_default();
            match handler.foreign_kind() {
                Some(kind) => format!("{event}{scope}: the type `{kind}`, which is not supported"),
                None => format!("{event}{scope}: `{}`", handler.line(None)),
            }
        });
        clauses.collect()
    }

    fn each(&self) -> impl Iterator<Item = (&str, &Group, &Handler)> {
        self.0.iter().flat_map(|(event, groups)| {
            groups.iter().flat_map(move |group| {
                let handlers = group.hooks.iter();
                handlers.map(move |handler| (event.as_str(), group, handler))
            })
        })
    }
}

/// Hooks that may run, and where they come from.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Such as "your settings".
    pub origin: String,
    /// The approved copy of the plugin that they belong to.
    pub plugin_root: Option<PathBuf>,
    pub hooks: HookSettings,
}

impl Source {
    pub(super) fn programs(
        &self,
        workspace: &Workspace,
        warnings: &mut Vec<String>,
    ) -> Vec<Program> {
        let mut programs = Vec::new();
        for (event, group, handler) in self.hooks.each() {
            match self.program(event, group, handler, workspace) {
                Ok(program) => programs.push(program),
                Err(problem) => {
                    let warning = format!("Skipped a {event} hook in {}: {problem}.", self.origin);
                    if !warnings.contains(&warning) {
                        warnings.push(warning);
                    }
                }
            }
        }
        programs
    }

    fn program(
        &self,
        event: &str,
        group: &Group,
        handler: &Handler,
        workspace: &Workspace,
    ) -> Result<Program, String> {
        let event = Event::named(event)?;
        if let Some(kind) = handler.foreign_kind() {
            return Err(format!(
                "its type is `{kind}`, and only `command` is supported"
            ));
        }
        if handler.command.trim().is_empty() {
            return Err("it has no `command`".to_owned());
        }
        let timeout = handler
            .timeout
            .map_or(Some(event.default_timeout()), |seconds| {
                Duration::try_from_secs_f64(seconds)
                    .ok()
                    .filter(|it| !it.is_zero())
            });
        let condition = handler.condition.as_deref();
        Ok(Program {
            event,
            matcher: Matcher::parse(group.matcher.as_deref().unwrap_or_default())?,
            condition: condition
                .map(|it| Condition::parse(it, workspace))
                .transpose()?,
            line: handler.line(self.plugin_root.clone()),
            timeout: timeout.ok_or("its `timeout` must be a number of seconds above 0")?,
            in_background: handler.in_background,
        })
    }
}

impl Handler {
    fn foreign_kind(&self) -> Option<&str> {
        let kind = self.kind.as_deref();
        kind.filter(|kind| !kind.trim().eq_ignore_ascii_case("command"))
    }

    fn line(&self, plugin_root: Option<PathBuf>) -> Line {
        Line {
            command: self.command.clone(),
            args: self.args.clone(),
            plugin_root,
        }
    }
}
