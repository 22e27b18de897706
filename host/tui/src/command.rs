//! The slash commands on offer: the engine's, and those that the interface runs itself.

use agent_protocol::{CommandSpec, Key};

pub(crate) const COPY: &str = "copy";
pub(crate) const EXIT: &str = "exit";
pub(crate) const HELP: &str = "help";

const LOCAL: [(&str, &str); 3] = [
    (COPY, "Copy the last reply"),
    (EXIT, "Quit"),
    (HELP, "List the keys and the commands"),
];

/// Whether the interface runs it, so that the engine does not know it.
pub(crate) fn is_local(name: &str) -> bool {
    LOCAL
        .iter()
        .any(|(local, _)| local.eq_ignore_ascii_case(name))
}

/// In order of name.
pub(crate) struct Commands(Vec<CommandSpec>);

impl Commands {
    pub(crate) fn new(of_engine: &[CommandSpec]) -> Self {
        let local = LOCAL.map(|(name, description)| CommandSpec::new(name, description));
        let others = of_engine.iter().filter(|spec| !is_local(&spec.name));
        let mut all: Vec<_> = others.cloned().chain(local).collect();
        all.sort_by_cached_key(|spec| spec.name.to_lowercase());
        Self(all)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &CommandSpec> {
        self.0.iter()
    }

    /// Puts the keys that are in force in place of those that the commands asked for.
    pub(crate) fn rebind(&mut self, key_of: impl Fn(&str) -> Option<Key>) {
        for spec in &mut self.0 {
            spec.key = key_of(&spec.name);
        }
    }

    /// The name as the engine spells it.
    pub(crate) fn named(&self, typed: &str) -> Option<&str> {
        let names = self.0.iter().map(|spec| spec.name.as_str());
        let alike = names.filter(|name| name.eq_ignore_ascii_case(typed));
        alike.min_by_key(|&name| name != typed)
    }

    /// Those whose names have `part` in them, the best first.
    pub(crate) fn matching(&self, part: &str) -> Vec<&CommandSpec> {
        let lower = part.to_lowercase();
        let place = |spec: &CommandSpec| spec.name.to_lowercase().find(&lower);
        let mut found: Vec<_> = self.0.iter().filter(|spec| place(spec).is_some()).collect();
        found.sort_by_key(|spec| (spec.name != part, place(spec) != Some(0)));
        found
    }
}
