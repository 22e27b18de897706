//! Finds the path that a model may have meant by one that does not exist.

use std::{ffi::OsStr, io, path::Path, sync::Arc};

use agent_core::{
    Call, ToolError,
    permissions::{Access, Target},
};
use agent_system::Workspace;

use super::walk::walker;
use crate::blocking::blocking;

/// A suggestion is not worth a long wait.
const MAX_VISITED: usize = 50_000;
/// Below this, a name is another name and no slip.
const MIN_LIKENESS: f64 = 0.7;
/// Of names that differ only in their endings, such as `main.js` and `main.ts`.
const SAME_STEM: f64 = 0.8;
/// How much the folders count beside the name.
const FOLDER_WEIGHT: f64 = 0.3;

/// Fails if `target` is missing and a path like it exists. It names only what `tool` may read.
pub(crate) async fn catch_slip(
    target: &Target,
    tool: &'static str,
    workspace: &Arc<Workspace>,
    call: &Call,
) -> Result<(), ToolError> {
    let found = target.path.metadata();
    if !found.is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Ok(());
    }
    let (wanted, workspace) = (target.path.clone(), workspace.clone());
    let session = call.session.clone();
    blocking(move |stop| {
        let root = workspace.root();
        // Its own folder comes first, as that may be ignored or lie beyond the limit.
        let folder = wanted.parent().filter(|folder| folder.starts_with(root));
        let beside = folder.into_iter().flat_map(|folder| {
            let mut walker = walker(folder, root);
            walker.standard_filters(false).max_depth(Some(1)).build()
        });
        let entries = beside.chain(walker(root, root).build()).flatten();
        let entries = entries
            .take(MAX_VISITED)
            .take_while(|_| !stop.is_cancelled());
        let below = |path: &'_ Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let mut scored = Vec::from_iter(entries.filter(|it| it.depth() > 0).filter_map(|entry| {
            let score = likeness(&below(&wanted), &below(entry.path()))?;
            Some((score, entry.into_path()))
        }));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        let may_read = |path: &Path| {
            let read = workspace.target(path).map(Access::Read);
            path.exists() && read.is_ok_and(|read| session.refusal(tool, &read).is_none())
        };
        match scored.iter().find(|(_, path)| may_read(path)) {
            None => Ok(()),
            Some((_, nearest)) => Err(ToolError(format!(
                "{} does not exist. Did you mean {}{}?",
                workspace.shown(&wanted),
                workspace.shown(nearest),
                if nearest.is_dir() { "/" } else { "" }
            ))),
        }
    })
    .await
}

fn likeness(wanted: &Path, other: &Path) -> Option<f64> {
    // A shared ending alone makes short names look alike.
    let stem = compare(wanted.file_stem()?, other.file_stem()?);
    if stem < MIN_LIKENESS {
        return None;
    }
    let name = compare(wanted.file_name()?, other.file_name()?).max(stem * SAME_STEM);
    let (wanted, other) = (wanted.parent()?.iter(), other.parent()?.iter());
    let best_match = |folder| {
        other
            .clone()
            .map(|it| compare(folder, it))
            .fold(0.0, f64::max)
    };
    let shared: f64 = wanted.clone().map(best_match).sum();
    // The ones put the shallower path first where no folder is shared.
    let folders = (1.0 + shared) / (1 + wanted.count().max(other.count())) as f64;
    Some(name + FOLDER_WEIGHT * folders)
}

fn compare(a: &OsStr, b: &OsStr) -> f64 {
    let [a, b] = [a, b].map(|name| name.to_string_lossy().to_lowercase());
    strsim::normalized_damerau_levenshtein(&a, &b)
}
