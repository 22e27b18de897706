//! The keys that the interface acts on. All others go to the dialog or the prompt.

mod action;
mod chord;
#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use agent_protocol::Key;
use crossterm::event::{KeyCode, KeyEvent};

pub(crate) use self::action::{ACTIONS, Action, DraftingAction, ReadingAction, Scroll};
use self::chord::Chord;
use crate::command::Commands;

const SEND: Target = Target::Action(Action::Drafting(DraftingAction::Submit));

/// What a key, or a line of the palette, does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Action(Action),
    /// By name. It runs with no arguments.
    Command(String),
}

/// No key is in it twice.
pub(crate) struct Keymap(Vec<(Chord, Target)>);

impl Default for Keymap {
    fn default() -> Self {
        Self::new(&BTreeMap::new(), &Commands::new(&[])).0
    }
}

impl Keymap {
    /// `settings` replace the default keys of what they name, and take a key from whatever had it.
    /// Also returns what is wrong with them.
    pub(crate) fn new(
        settings: &BTreeMap<String, Vec<String>>,
        commands: &Commands,
    ) -> (Self, Vec<String>) {
        let (mut keymap, mut warnings, mut rebound) = (Self(Vec::new()), Vec::new(), Vec::new());
        for (name, keys) in settings {
            let mut warn = |problem| warnings.push(format!("Setting `keys.{name}`: {problem}."));
            let Ok(target) = Target::named(name, commands).map_err(&mut warn) else {
                continue;
            };
            for key in keys {
                let bound = key.parse().and_then(|chord| keymap.bind(chord, &target));
                bound.unwrap_or_else(&mut warn);
            }
            // What was given only bad keys keeps its defaults.
            if keys.is_empty() || keymap.chords(&target).next().is_some() {
                rebound.push(target);
            }
        }
        for (chord, target) in defaults(commands) {
            if !rebound.contains(&target) {
                _ = keymap.bind(chord, &target);
            }
        }
        if keymap.chords(&SEND).next().is_none() {
            let enter = Chord::from(KeyEvent::from(KeyCode::Enter));
            keymap.0.retain(|(chord, _)| *chord != enter);
            keymap.0.push((enter, SEND));
            let problem = "no key is left to send, so Enter still does; set `keys.send`";
            warnings.push(format!("Setting `keys`: {problem}."));
        }
        (keymap, warnings)
    }

    fn bind(&mut self, chord: Chord, target: &Target) -> Result<(), String> {
        match self.bound_to(chord) {
            None => self.0.push((chord, target.clone())),
            Some(holder) if holder == target => {}
            Some(holder) => return Err(format!("`{}` has {chord} already", holder.name())),
        }
        Ok(())
    }

    fn bound_to(&self, chord: Chord) -> Option<&Target> {
        let (_, target) = self.0.iter().find(|(bound, _)| *bound == chord)?;
        Some(target)
    }

    fn chords(&self, target: &Target) -> impl Iterator<Item = Chord> {
        let bound = self.0.iter().filter(move |(_, bound)| bound == target);
        bound.map(|&(chord, _)| chord)
    }

    pub(crate) fn target(&self, key: KeyEvent) -> Option<&Target> {
        self.bound_to(key.into())
    }

    pub(crate) fn action(&self, key: KeyEvent) -> Option<Action> {
        match self.target(key)? {
            Target::Action(action) => Some(*action),
            Target::Command(_) => None,
        }
    }

    /// The first key of an action, as hints name it. Empty if it has none.
    pub(crate) fn label(&self, action: Action) -> String {
        self.label_of(&Target::Action(action))
    }

    pub(crate) fn label_of(&self, target: &Target) -> String {
        let first = self.chords(target).next();
        first.map(|chord| chord.to_string()).unwrap_or_default()
    }

    /// The first key of a command that its spec can hold.
    pub(crate) fn key_of(&self, command: &str) -> Option<Key> {
        let target = Target::Command(command.to_owned());
        self.chords(&target).find_map(Chord::key)
    }
}

fn defaults(commands: &Commands) -> impl Iterator<Item = (Chord, Target)> {
    let of_actions = ACTIONS.iter().flat_map(|spec| {
        let chords = spec.keys.split_whitespace().flat_map(str::parse);
        chords.map(|chord| (chord, Target::Action(spec.action)))
    });
    let of_commands = commands
        .iter()
        .filter_map(|spec| Some((spec.key?.into(), Target::Command(spec.name.clone()))));
    of_actions.chain(of_commands)
}

impl Target {
    fn named(name: &str, commands: &Commands) -> Result<Self, String> {
        let name = name.trim();
        if let Some(command) = name.strip_prefix('/') {
            let found = commands.named(command).map(str::to_owned);
            return found
                .map(Self::Command)
                .ok_or_else(|| "there is no such command; /help lists them".to_owned());
        }
        let bare = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        match ACTIONS.iter().find(|spec| bare(spec.name) == bare(name)) {
            Some(spec) => Ok(Self::Action(spec.action)),
            None if commands.named(name).is_some() => {
                Err(format!("a command has a slash, so write `/{name}`"))
            }
            None => {
                let names = Vec::from_iter(ACTIONS.iter().map(|spec| spec.name)).join(", ");
                Err(format!(
                    "there is no such action; use a /command or {names}"
                ))
            }
        }
    }

    /// As the settings write it.
    fn name(&self) -> String {
        match self {
            Self::Command(name) => format!("/{name}"),
            Self::Action(action) => {
                let specs = ACTIONS.iter().filter(|spec| spec.action == *action);
                specs.map(|spec| spec.name).collect()
            }
        }
    }
}
