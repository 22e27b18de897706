//! The mode, `-y` and the rules, combined into one verdict.

use std::path::Path;

use agent_protocol::Mode;

use super::{
    Access, CommandLine, Openings, Placement, Reach, Rule, Target, Zone, command_pattern,
    path_pattern,
};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The mode that a session starts in.
    pub mode: Mode,
    /// Whether the policy's own questions are answered with yes, but for leaving the sandbox.
    pub approve_all: bool,
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
    pub openings: Openings,
    /// The folders of skills. They are read with no question, and gain no other right.
    pub lent: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Allow,
    Ask(Doubt),
    /// The reason, as a clause.
    Deny(String),
}

impl Verdict {
    /// Adds reasons to ask that no rule, and no `-y`, can settle.
    pub(crate) fn tightened(self, reasons: &[String]) -> Self {
        let added = reasons.iter().map(|reason| Doubt::new(reason, []));
        match (self, added.reduce(Doubt::and)) {
            (Self::Allow, Some(added)) => Self::Ask(added),
            (Self::Ask(doubt), Some(added)) => Self::Ask(added.and(doubt)),
            (verdict, _) => verdict,
        }
    }
}

/// Why a call needs approval.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// A clause.
    pub reason: String,
    /// The allow rules that together would settle it. Empty where none would.
    pub rules: Vec<String>,
    /// Whether even reading the call's file is in question.
    pub about_reading: bool,
}

impl Doubt {
    fn new(reason: impl Into<String>, rules: impl IntoIterator<Item = String>) -> Self {
        Self {
            reason: reason.into(),
            rules: rules.into_iter().collect(),
            about_reading: false,
        }
    }

    fn and(mut self, other: Self) -> Self {
        if !self.reason.contains(&other.reason) {
            self.reason = format!("{}; {}", self.reason, other.reason);
        }
        if self.rules.is_empty() || other.rules.is_empty() {
            self.rules.clear();
        } else {
            let new: Vec<_> = other
                .rules
                .into_iter()
                .filter(|rule| !self.rules.contains(rule))
                .collect();
            self.rules.extend(new);
        }
        self.about_reading |= other.about_reading;
        self
    }
}

impl Policy {
    pub fn judge(&self, mode: Mode, tool: &str, accesses: &[Access]) -> Verdict {
        if let Some(reason) = accesses
            .iter()
            .find_map(|access| self.refusal(mode, tool, access))
        {
            return Verdict::Deny(reason);
        }
        let doubts = accesses
            .iter()
            .filter(|access| !self.approve_all || leaves_sandbox(mode, access))
            .filter_map(|access| self.doubt(mode, tool, access));
        doubts
            .reduce(Doubt::and)
            .map_or(Verdict::Allow, Verdict::Ask)
    }

    /// Why `tool` may not have this access, whoever approves.
    pub fn refusal(&self, mode: Mode, tool: &str, access: &Access) -> Option<String> {
        if let Some(target) = access.target()
            && target.zone == Zone::Private
            && !(matches!(access, Access::Read(_)) && self.lends(target))
        {
            return Some(format!(
                "{target} is among the agent's keys, trust records and caches"
            ));
        }
        if let Some(rule) = self.deny.iter().find(|rule| denies(rule, tool, access)) {
            return Some(format!("the deny rule `{rule}` forbids it"));
        }
        if mode == Mode::Plan && access.can_change_files() {
            return Some("plan mode allows reading only".to_owned());
        }
        let Access::Run(line) = access else {
            return None;
        };
        line.redirects
            .iter()
            .find_map(|redirect| self.refusal(mode, tool, redirect))
    }

    /// As [`Self::refusal`] of a read, for a path that has no link in it and is not private.
    pub fn denies_reading(&self, tool: &str, path: &Path) -> bool {
        let mut rules = self.deny.iter();
        rules.any(|rule| is_about_reading(rule, tool) && rule.covers(path))
    }

    fn doubt(&self, mode: Mode, tool: &str, access: &Access) -> Option<Doubt> {
        match access {
            Access::Read(target) => self.read_doubt(tool, target),
            Access::Write(target) => self.write_doubt(mode, tool, target),
            Access::Run(line) => self.placed_doubt(mode, tool, line),
            Access::Use {
                reach: Reach::Reads,
                ..
            } => None,
            Access::Use {
                reach: Reach::Extends,
                ..
            } => Some(Doubt::new("it adds a plugin", [])),
            Access::Use { subject, reach } => {
                let allowed = self
                    .allow
                    .iter()
                    .any(|rule| rule.names(tool) && rule.matches_text(subject));
                let reason = match (reach, mode) {
                    (Reach::Anywhere, Mode::Auto) => "it may reach any host",
                    (Reach::Anywhere, _) | (_, Mode::Auto) => return None,
                    (Reach::Network, _) => "it may use the network",
                    _ => "it may change files or run programs",
                };
                (!allowed).then(|| Doubt::new(reason, [tool.to_owned()]))
            }
        }
    }

    fn read_doubt(&self, tool: &str, target: &Target) -> Option<Doubt> {
        let is_open = target.zone != Zone::Outside || self.lends(target);
        if is_open || self.allows_path("read", tool, target) {
            return None;
        }
        let doubt = Doubt::new(outside(target), [path_rule("read", target)]);
        Some(Doubt {
            about_reading: true,
            ..doubt
        })
    }

    fn write_doubt(&self, mode: Mode, tool: &str, target: &Target) -> Option<Doubt> {
        let inside = target.zone == Zone::Workspace;
        if target.protected && mode == Mode::Auto && target.is_past_the_sandbox() {
            let reason = format!("a change to {target} could run outside the sandbox");
            return Some(Doubt::new(reason, []));
        }
        if target.protected {
            return Some(Doubt::new(format!("{target} is a protected path"), []));
        }
        let edits_run = matches!(mode, Mode::Edit | Mode::Auto);
        if (inside && edits_run) || self.allows_path("write", tool, target) {
            return None;
        }
        let reason = if inside {
            format!("it changes {target}")
        } else {
            outside(target)
        };
        Some(Doubt::new(reason, [path_rule("write", target)]))
    }

    fn placed_doubt(&self, mode: Mode, tool: &str, line: &CommandLine) -> Option<Doubt> {
        match (line.placement, mode) {
            (Placement::Inside, Mode::Auto) => None,
            (Placement::Listed, Mode::Auto) => {
                let redirects = line.redirects.iter();
                let doubts = redirects.filter_map(|redirect| self.doubt(mode, tool, redirect));
                doubts.reduce(Doubt::and)
            }
            (Placement::Leaving, _) => Some(Doubt::new("it would run outside the sandbox", [])),
            (Placement::Unavailable, _) => self.run_doubt(mode, tool, line).map(|doubt| Doubt {
                reason: format!("there is no sandbox here; {}", doubt.reason),
                ..doubt
            }),
            _ => self.run_doubt(mode, tool, line),
        }
    }

    fn run_doubt(&self, mode: Mode, tool: &str, line: &CommandLine) -> Option<Doubt> {
        let rules = || self.allow.iter().filter(|rule| rule.names("bash"));
        // An opaque line needs the rule for any command. That may write anywhere, so only what
        // always asks is left to ask about.
        let any_command = rules().any(|rule| !rule.has_pattern());
        let redirects = line
            .redirects
            .iter()
            .filter(|redirect| redirect.writes_protected() || !(any_command || line.opaque));
        let redirects = redirects.filter_map(|redirect| self.doubt(mode, tool, redirect));
        let opaque = (line.opaque && !any_command).then(|| {
            Doubt::new(
                "it has shell syntax that rules with a pattern cannot cover",
                ["bash".to_owned()],
            )
        });
        let commands = line
            .commands
            .iter()
            .filter(|command| !line.opaque && !rules().any(|rule| rule.matches_command(command)));
        let commands = commands.map(|command| {
            let rule = format!("bash({})", command_pattern::exactly(command));
            Doubt::new("it runs a command", [rule])
        });
        opaque
            .into_iter()
            .chain(commands)
            .chain(redirects)
            .reduce(Doubt::and)
    }

    /// A plugin's approved copy is among the private files. No other folder opens any of those.
    fn lends(&self, target: &Target) -> bool {
        let mut folders = self.lent.iter();
        folders.any(|folder| target.path.starts_with(&folder.path) && target.zone == folder.zone)
    }

    fn allows_path(&self, kind: &str, tool: &str, target: &Target) -> bool {
        self.allow
            .iter()
            .any(|rule| (rule.names(kind) || rule.names(tool)) && rule.matches_target(target))
    }
}

/// `read`, `write`, `edit` and `bash` rules cover their kind of access, whichever tool wants it.
fn denies(rule: &Rule, tool: &str, access: &Access) -> bool {
    match access {
        Access::Read(target) => is_about_reading(rule, tool) && rule.matches_target(target),
        Access::Write(target) => {
            ["write", "edit", tool].iter().any(|name| rule.names(name))
                && rule.matches_target(target)
        }
        Access::Run(line) => {
            let mut commands = line.commands.iter().chain(&line.nested);
            rule.names("bash")
                && (rule.matches_text(line.text.trim())
                    || commands.any(|command| rule.matches_command(command)))
        }
        Access::Use { subject, .. } => rule.names(tool) && rule.matches_text(subject),
    }
}

fn is_about_reading(rule: &Rule, tool: &str) -> bool {
    rule.names("read") || rule.names(tool)
}

fn leaves_sandbox(mode: Mode, access: &Access) -> bool {
    let leaving = [
        Placement::Leaving,
        Placement::Unavailable,
        // The settings list its commands, but not where it redirects.
        Placement::Listed,
    ];
    match access {
        Access::Run(line) => leaving.contains(&line.placement),
        Access::Write(target) => mode == Mode::Auto && target.is_past_the_sandbox(),
        Access::Read(_) | Access::Use { .. } => false,
    }
}

fn outside(target: &Target) -> String {
    format!("{target} is outside the workspace")
}

fn path_rule(kind: &str, target: &Target) -> String {
    format!("{kind}({})", path_pattern::exactly(&target.to_string()))
}
