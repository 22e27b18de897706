//! Changes to files, in words.

use std::path::{Path, PathBuf};

use agent_core::Files;
use agent_system::checkpoints::{Comparison, Since};

use super::vault::{Compared, Vault, blocking};
use crate::Error;

const MAX_LEFT_OUT: usize = 8;

/// How a list of changes is put.
#[derive(Clone, Copy)]
pub(super) struct Wording {
    /// One for each of a created, a changed and a deleted path.
    verbs: [&'static str; 3],
    max_rows: usize,
}

/// The user decides by this list, so it goes on for as long as anyone would read.
pub(super) const WILL_UNDO: Wording = Wording {
    verbs: ["delete", "restore", "bring back"],
    max_rows: 1000,
};
pub(super) const UNDID: Wording = Wording {
    verbs: ["deleted", "restored", "brought back"],
    max_rows: 40,
};
const HAPPENED: Wording = Wording {
    verbs: ["created", "changed", "deleted"],
    ..UNDID
};

/// A row for each change, and then what the snapshots do not cover.
pub(super) fn rows(comparison: &Comparison, Wording { verbs, max_rows }: Wording) -> Vec<String> {
    let width = verbs.iter().map(|verb| verb.len()).max().unwrap_or(0);
    let mut changes = comparison.changes();
    let mut rows = Vec::from_iter(changes.by_ref().take(max_rows).map(|change| {
        let verb = match change.since {
            Since::Created => verbs[0],
            Since::Changed => verbs[1],
            Since::Deleted => verbs[2],
        };
        let slash = if change.is_folder { "/" } else { "" };
        format!("  {verb:width$}  {}{slash}", shown(change.path))
    }));
    match changes.count() {
        0 => {}
        more => rows.push(format!("  and {more} more")),
    }
    rows.extend(naming(
        "Not covered, being ignored, too large or unreadable",
        comparison.left_out(),
    ));
    rows.extend(naming(
        "Not looked into, being ignored or unreadable",
        comparison.unopened(),
    ));
    rows
}

/// `None` if there are no paths.
fn naming(label: &str, paths: &[PathBuf]) -> Option<String> {
    let mut names = Vec::from_iter(paths.iter().take(MAX_LEFT_OUT).map(|path| shown(path)));
    if paths.len() > MAX_LEFT_OUT {
        names.push(format!("and {} more", paths.len() - MAX_LEFT_OUT));
    }
    (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
}

/// On one line, so that no name can pass for another row.
fn shown(path: &Path) -> String {
    agent_protocol::text::spelled_out(&path.to_string_lossy()).replace('\n', "\\n")
}

/// What has changed since `files`: a list, and then a unified diff.
pub(crate) async fn diff(vault: &Vault, files: &Files) -> Result<String, Error> {
    const UNCHANGED: &str = "No file has changed.";
    let failed = |error| Error::Failed(format!("The files cannot be compared: {error}."));
    let snapshot = match files {
        Files::Untouched => return Ok(UNCHANGED.to_owned()),
        Files::Unsaved => {
            return Err(Error::failed(
                "No snapshot was taken then. Name a later turn, /diff TURN, or use `git diff`.",
            ));
        }
        Files::Saved(snapshot) => snapshot,
    };
    let Compared {
        checkpoints,
        comparison,
    } = vault.compare(snapshot).await.map_err(failed)?;
    let mut lines = rows(&comparison, HAPPENED);
    if comparison.changes().next().is_none() {
        lines.insert(0, UNCHANGED.to_owned());
    }
    let patch = blocking(move || checkpoints.patch(&comparison)).await;
    let (patch, is_whole) = patch.map_err(failed)?;
    if !patch.is_empty() {
        lines.push(format!("\n{}", patch.trim_end_matches('\n')));
    }
    if !is_whole {
        lines.push("\nThe rest is too long to show.".to_owned());
    }
    Ok(lines.join("\n"))
}
