//! Turns the settings' rules into the policy that the gate judges by.

use agent_core::permissions::{Effect, Openings, Policy, Rule};

use super::Wiring;
use crate::{
    Error,
    settings::{Settings, sandbox::SandboxPath},
};

impl Wiring {
    pub(super) fn policy(&self, settings: &Settings) -> Result<Policy, Error> {
        let parse = |rules: &[String], effect| {
            let rules = rules
                .iter()
                .map(|rule| Rule::parse(rule, effect, &**self.workspace()));
            rules.collect::<Result<_, _>>().map_err(Error::usage)
        };
        let sandbox = &settings.sandbox;
        let outside = Vec::from_iter(sandbox.outside.iter().map(|it| format!("bash({})", it.0)));
        let paths = |paths: &[SandboxPath]| paths.iter().map(|path| path.0.clone()).collect();
        Ok(Policy {
            mode: settings.permissions.mode,
            approve_all: self.options.approve_all,
            allow: parse(&settings.permissions.allow, Effect::Allow)?,
            deny: parse(&settings.permissions.deny, Effect::Deny)?,
            lent: Vec::new(),
            openings: Openings {
                write: paths(&sandbox.write),
                read: paths(&sandbox.read),
                network: sandbox.network,
                sockets: sandbox.sockets,
                processes: sandbox.processes,
                variables: sandbox.variables.clone(),
                outside: parse(&outside, Effect::Allow)?,
            },
        })
    }
}
