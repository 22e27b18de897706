//! One skill or Markdown command, and what the model is given of it.

use std::path::{Path, PathBuf};

use agent_core::{Restraint, Session, permissions::Target};
use agent_packages::Recipe;

use super::arguments::Arguments;
use crate::markdown::{Owner, Root};

/// What a result keeps free for the words around the body.
const FRAME_BYTES: usize = 2000;
const NOT_RUN: &str = "Its commands after `!` were not run. Run those whose output you need.";

#[derive(PartialEq)]
pub(crate) struct Skill {
    /// The recipe's, or the full name where that is taken.
    pub(crate) name: String,
    pub(crate) is_command: bool,
    pub(crate) is_enabled: bool,
    pub(crate) recipe: Recipe,
    pub(crate) root: Root,
    pub(super) path: PathBuf,
    /// The folder that its files are in.
    pub(super) bounds: Target,
    pub(super) project: PathBuf,
}

impl Skill {
    pub(crate) fn full_name(&self) -> String {
        format!("{}:{}", self.root.owner, self.recipe.name)
    }

    pub(crate) fn noun(&self) -> &'static str {
        if self.is_command { "command" } else { "skill" }
    }

    pub(super) fn is_for_model(&self) -> bool {
        self.is_enabled && self.recipe.for_model
    }

    pub(super) fn has_files(&self) -> bool {
        !self.is_command || matches!(self.root.owner, Owner::Plugin(_))
    }

    pub(super) fn restraint(&self) -> Restraint {
        Restraint {
            owner: format!("the {} `{}`", self.noun(), self.name),
            tools: self.recipe.denied_tools.clone(),
        }
    }

    /// Gives its text, and tells the user what in it has no effect.
    pub(super) fn open(&self, arguments: &str, session: &Session) -> String {
        if !self.recipe.ignored.is_empty() {
            session.warn(format!(
                "Ignored in the {noun} `{}`: {}. A {noun} is only text, and cannot grant or run \
                 anything.",
                self.name,
                self.recipe.ignored.join(", "),
                noun = self.noun()
            ));
        }
        let room = match self.has_files() {
            true => session.setup().max_result_bytes() - FRAME_BYTES,
            false => usize::MAX,
        };
        self.text(arguments, session.id(), room)
    }

    /// Of a body that is longer than `room`, the rest is left for `read`.
    pub(super) fn text(&self, arguments: &str, session_id: &str, room: usize) -> String {
        let (recipe, name) = (&self.recipe, &self.name);
        // The sandbox shows a linked folder only where it really is.
        let folder = self.path.parent().unwrap_or(&self.path);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let shown = |path: &Path| path.display().to_string();
        let mut variables = vec![
            ("CLAUDE_SKILL_DIR", shown(&folder)),
            ("CLAUDE_PROJECT_DIR", shown(&self.project)),
            ("CLAUDE_SESSION_ID", session_id.to_owned()),
        ];
        if let Owner::Plugin(_) = self.root.owner {
            variables.push(("CLAUDE_PLUGIN_ROOT", shown(&self.root.folder)));
        }
        let arguments = Arguments {
            typed: arguments.trim(),
            names: &recipe.argument_names,
            variables: &variables,
        };
        let head = whole_lines(&recipe.body, room);
        let mut sections = Vec::from_iter((!self.is_command).then(|| {
            let folder = folder.display();
            format!("Follow the skill `{name}`. Its relative paths start at {folder}")
        }));
        sections.push(arguments.fill(head));
        if head.len() < recipe.body.len() {
            sections.push(format!(
                "[It goes on. For the rest, read {} with offset {}.]",
                self.path.display(),
                recipe.first_line + head.lines().count()
            ));
        }
        sections.extend(recipe.has_inline_commands.then(|| format!("[{NOT_RUN}]")));
        sections.join("\n\n")
    }
}

fn whole_lines(text: &str, room: usize) -> &str {
    if text.len() <= room {
        return text;
    }
    let last_break = text[..text.floor_char_boundary(room)].rfind('\n');
    &text[..last_break.map_or(0, |at| at + 1)]
}
