//! The slash commands on offer: the engine's, and the one that the interface runs itself.

use agent_protocol::{CommandSpec, Key};

pub(crate) const EXIT: &str = "exit";

/// In order of name.
pub(crate) struct Commands(Vec<CommandSpec>);

impl Commands {
    pub(crate) fn new(of_engine: &[CommandSpec]) -> Self {
        let exit = CommandSpec {
            name: EXIT.to_owned(),
            description: "Quit".to_owned(),
            key: None,
        };
        let others = of_engine
            .iter()
            .filter(|spec| !spec.name.eq_ignore_ascii_case(EXIT));
        let mut all: Vec<_> = others.cloned().chain([exit]).collect();
        all.sort_by_cached_key(|spec| spec.name.to_lowercase());
        Self(all)
    }

    /// The name as the engine spells it.
    pub(crate) fn named(&self, typed: &str) -> Option<&str> {
        let names = self.0.iter().map(|spec| spec.name.as_str());
        let alike = names.filter(|name| name.eq_ignore_ascii_case(typed));
        alike.min_by_key(|&name| name != typed)
    }

    pub(crate) fn bound_to(&self, key: Key) -> Option<&str> {
        let spec = self.0.iter().find(|spec| spec.key == Some(key))?;
        Some(&spec.name)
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
