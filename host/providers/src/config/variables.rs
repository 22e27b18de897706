//! The environment variables that providers read.

use std::collections::{BTreeMap, BTreeSet};

use agent_system::template;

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
        names.extend(templates.flat_map(|text| template::names(text)));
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

#[derive(Clone, Copy)]
pub(crate) struct Env<'a>(pub(crate) &'a dyn Fn(&str) -> Option<String>);

impl Env<'_> {
    /// The value without the whitespace that files and clipboards add. Blank counts as unset.
    pub(crate) fn get(self, name: &str) -> Option<String> {
        let value = self.0(name)?.trim().to_owned();
        (!value.is_empty()).then_some(value)
    }

    /// The error is a name that is not set.
    pub(super) fn expand(self, text: &str) -> Result<String, &str> {
        template::expand(text, |name| self.get(name))
    }
}
