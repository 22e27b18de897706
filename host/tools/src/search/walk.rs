//! Visits, in parallel, the files of a scope that neither ignore files nor rules keep from a tool.

use std::{
    io,
    path::Path,
    sync::{Arc, Mutex},
};

use agent_core::{
    Call, Output, ToolError, lock,
    permissions::{Access, Policy},
};
use agent_protocol::Mode;
use ignore::{DirEntry, WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

use super::{findings::Findings, ignores, scope::Scope};
use crate::{Toolkit, sizes::Sizes};

/// It obeys ignore files, takes hidden files, and stays out of `.git`.
pub(super) fn walker(start: &Path, root: &Path) -> WalkBuilder {
    telling_walker(start, root, drop)
}

/// `tell` gets a note for each ignore file that cannot be obeyed.
fn telling_walker(
    start: &Path,
    root: &Path,
    tell: impl Fn(String) + Send + Sync + 'static,
) -> WalkBuilder {
    // Requiring git is what keeps a .gitignore above a repository from applying inside it.
    let in_repository = start.ancestors().any(|folder| folder.join(".git").exists());
    let mut walker = WalkBuilder::new(start);
    // To search without the file would show what it hides.
    let is_closed = ignores::unfit_around(start).map(&tell).is_some();
    if is_closed {
        walker.standard_filters(false);
    }
    let is_open = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_unfit = || ignores::unfit_in(entry.path()).map(&tell).is_some();
        !(is_closed || is_folder && is_unfit())
    };
    walker
        .hidden(false)
        .require_git(in_repository)
        .current_dir(root)
        .filter_entry(move |entry| {
            !entry.file_name().eq_ignore_ascii_case(".git") && is_open(entry)
        });
    walker
}

pub(super) struct Walk {
    tool: &'static str,
    scope: Scope,
    toolkit: Arc<Toolkit>,
    policy: Arc<Policy>,
    mode: Mode,
    may_meet_private: bool,
    sizes: Sizes,
    findings: Arc<Mutex<Findings>>,
}

impl Walk {
    pub(super) fn new(
        tool: &'static str,
        scope: Scope,
        toolkit: Arc<Toolkit>,
        call: &Call,
    ) -> Self {
        Self {
            tool,
            may_meet_private: toolkit.workspace.may_hold_private(&scope.start.path),
            scope,
            toolkit,
            policy: call.session.setup().policy.clone(),
            mode: call.session.mode(),
            sizes: Sizes::of(call),
            findings: Arc::default(),
        }
    }

    /// Each thread gets an inspector, which returns the lines to report for a file or a link.
    pub(super) fn run<I>(
        &self,
        stop: &CancellationToken,
        inspector: impl Fn() -> I,
    ) -> Result<Output, ToolError>
    where
        I: FnMut(&DirEntry) -> io::Result<String> + Send,
    {
        let start = &self.scope.start.path;
        start.metadata().map_err(|error| {
            let start = self.toolkit.workspace.shown(start);
            ToolError(format!(
                "Cannot search {start}: {error}. Start from a folder that exists."
            ))
        })?;
        let findings = self.findings.clone();
        let tell = move |note| lock(&findings).note = note;
        let mut walker = telling_walker(start, self.toolkit.workspace.root(), tell);
        walker.max_depth(self.scope.max_depth);
        walker.build_parallel().run(|| {
            let mut inspect = inspector();
            Box::new(move |entry| match entry {
                _ if stop.is_cancelled() => WalkState::Quit,
                Ok(entry) => self.visit(&entry, &mut inspect),
                Err(error) => {
                    // The others are bad lines in ignore files, which git passes over too.
                    lock(&self.findings).unreadable += usize::from(error.is_io());
                    WalkState::Continue
                }
            })
        });
        Ok(Output::text(
            lock(&self.findings).report(self.sizes, &self.toolkit.spill),
        ))
    }

    fn visit(
        &self,
        entry: &DirEntry,
        inspect: &mut impl FnMut(&DirEntry) -> io::Result<String>,
    ) -> WalkState {
        let path = entry.path();
        if self.refuses(path) {
            lock(&self.findings).withheld = true;
            return WalkState::Skip;
        }
        if !lock(&self.findings).has_room_for(path) {
            return WalkState::Skip;
        }
        if entry.file_type().is_some_and(|kind| !kind.is_dir()) && self.scope.wants(path) {
            match inspect(entry) {
                Ok(lines) if lines.is_empty() => {}
                Ok(lines) => lock(&self.findings).add(path, lines),
                Err(_) => lock(&self.findings).unreadable += 1,
            }
        }
        WalkState::Continue
    }

    fn refuses(&self, path: &Path) -> bool {
        // Working out each file's zone would take a fifth of a search's time.
        if !self.may_meet_private {
            return self.policy.denies_reading(self.tool, path);
        }
        let target = self.toolkit.workspace.resolved_target(path.to_owned());
        self.policy
            .refusal(self.mode, self.tool, &Access::Read(target))
            .is_some()
    }
}
