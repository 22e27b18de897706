//! Changes to files, in words.

use std::path::Path;

use agent_core::Files;
use agent_system::checkpoints::{Comparison, Since};

use super::vault::{Compared, Vault, blocking};
use crate::Error;

const MAX_ROWS: usize = 40;
const MAX_LEFT_OUT: usize = 8;

/// A verb for each of a created, a changed and a deleted path.
pub(super) type Verbs = [&'static str; 3];

pub(super) const WILL_UNDO: Verbs = ["delete", "restore", "bring back"];
pub(super) const UNDID: Verbs = ["deleted", "restored", "brought back"];
const HAPPENED: Verbs = ["created", "changed", "deleted"];

/// A row for each change, and then what the snapshots do not cover.
pub(super) fn rows(comparison: &Comparison, verbs: Verbs) -> Vec<String> {
    let width = verbs.iter().map(|verb| verb.len()).max().unwrap_or(0);
    let mut changes = comparison.changes();
    let mut rows = Vec::from_iter(changes.by_ref().take(MAX_ROWS).map(|change| {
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
    let left_out = comparison.left_out();
    let mut names = Vec::from_iter(left_out.iter().take(MAX_LEFT_OUT).map(|path| shown(path)));
    if left_out.len() > MAX_LEFT_OUT {
        names.push(format!("and {} more", left_out.len() - MAX_LEFT_OUT));
    }
    if !names.is_empty() {
        rows.push(format!(
            "Not covered, being ignored, too large or unreadable: {}",
            names.join(", ")
        ));
    }
    rows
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
