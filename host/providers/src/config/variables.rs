//! The environment variables that providers read.

use std::collections::{BTreeMap, BTreeSet};

use super::{BUILT_INS, BuiltIn, ProviderSettings};

/// A header may quote these, but they are no secret and commands need them.
const ORDINARY: [&str; 11] = [
    "HOME", "HOSTNAME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
];

/// Whoever has one of these can drive the agent, so they are guarded as keys are.
const OWN_TOKENS: [&str; 2] = ["AGENT_SERVE_TOKEN", "TELEGRAM_BOT_TOKEN"];

/// Every variable that may hold a provider's key or a token of the agent's, in order of name.
pub fn key_variables(providers: &BTreeMap<String, ProviderSettings>) -> Vec<String> {
    let mut names = BTreeSet::from_iter(BUILT_INS.iter().flat_map(BuiltIn::secret_variables));
    names.extend(OWN_TOKENS);
    for provider in providers.values() {
        names.extend(provider.api_key_env.as_deref().map(str::trim));
        let templates = provider.headers.values();
        names.extend(templates.flat_map(|template| references(template)));
    }
    names.retain(|name| is_name(name) && is_secret(name));
    names.into_iter().map(str::to_owned).collect()
}

pub(super) fn is_secret(name: &str) -> bool {
    !ORDINARY.contains(&name)
}

pub(super) fn is_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !name.is_empty() && name.chars().all(allowed)
}

/// The name in each `${NAME}`.
pub(super) fn references(template: &str) -> impl Iterator<Item = &str> {
    let openings = template.split("${").skip(1);
    openings.filter_map(|rest| Some(rest.split_once('}')?.0))
}

#[derive(Clone, Copy)]
pub(crate) struct Env<'a>(pub(crate) &'a dyn Fn(&str) -> Option<String>);

impl Env<'_> {
    /// The value without the whitespace that files and clipboards add. Blank counts as unset.
    pub(crate) fn get(self, name: &str) -> Option<String> {
        let value = self.0(name)?.trim().to_owned();
        (!value.is_empty()).then_some(value)
    }

    /// Fills in each `${NAME}`. The error is a name that is not set.
    pub(super) fn expand(self, template: &str) -> Result<String, &str> {
        let (mut expanded, mut rest) = (String::new(), template);
        while let Some((before, opened)) = rest.split_once("${")
            && let Some((name, after)) = opened.split_once('}')
        {
            expanded += before;
            expanded += &self.get(name).ok_or(name)?;
            rest = after;
        }
        Ok(expanded + rest)
    }
}
