//! Keeps the snapshots within their budget.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::git::{Git, REFS};

const MAX_SNAPSHOTS: usize = 200;
const MAX_AGE: Duration = Duration::from_hours(30 * 24);
/// How far past those two the snapshots may get, so that few turns wait for a repack.
const SPARE_SNAPSHOTS: usize = 50;
const SPARE_AGE: Duration = Duration::from_hours(24);

/// The latest snapshot always stays.
pub(super) fn prune(git: &Git, budget_bytes: u64) -> io::Result<()> {
    let refs = refs(git)?;
    let is_over_budget = || Ok::<_, io::Error>(packed_bytes(git)? > budget_bytes);
    let older_than = |age| refs.partition_point(|(own, _)| *own > age);
    // Each snapshot adds a pack and its index.
    let is_due = packs(git)?.len() > 2 * SPARE_SNAPSHOTS
        || older_than(MAX_AGE + SPARE_AGE) > 0
        || is_over_budget()?;
    if is_due || refs.len() == 1 {
        drop_idle_workspaces(git.folder());
    }
    if !is_due {
        return Ok(());
    }
    drop_leftovers(git)?;
    let mut older = &refs[..refs.len().saturating_sub(1)];
    let mut excess = older_than(MAX_AGE).max(refs.len().saturating_sub(MAX_SNAPSHOTS));
    loop {
        let (dropped, kept) = older.split_at(excess.min(older.len()));
        for (_, file) in dropped {
            fs::remove_file(file)?;
        }
        git.output(&["repack", "-adnq", "--window=0"])?;
        if kept.is_empty() || !is_over_budget()? {
            return Ok(());
        }
        (older, excess) = (kept, kept.len().div_ceil(2));
    }
}

/// The age and the file of each, the oldest first.
fn refs(git: &Git) -> io::Result<Vec<(Duration, PathBuf)>> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let entries = fs::read_dir(git.folder().join(REFS))?.flatten();
    let mut refs = Vec::from_iter(entries.filter_map(|entry| {
        let taken = Duration::from_nanos(entry.file_name().to_str()?.parse().ok()?);
        Some((now.saturating_sub(taken), entry.path()))
    }));
    refs.sort_by(|(_, a), (_, b)| a.cmp(b));
    Ok(refs)
}

fn packs(git: &Git) -> io::Result<Vec<fs::DirEntry>> {
    fs::read_dir(git.folder().join("objects/pack"))?.collect()
}

fn packed_bytes(git: &Git) -> io::Result<u64> {
    let packs = packs(git)?;
    packs.iter().map(|pack| Ok(pack.metadata()?.len())).sum()
}

/// Those of an import that was interrupted.
fn drop_leftovers(git: &Git) -> io::Result<()> {
    for pack in packs(git)? {
        let name = pack.file_name();
        let name = name.to_string_lossy();
        if name.starts_with("tmp_") || name.ends_with(".keep") {
            fs::remove_file(pack.path())?;
        }
    }
    Ok(())
}

/// Nothing else would prune a workspace that is no longer used.
fn drop_idle_workspaces(own: &Path) {
    let folders = own.parent().and_then(|all| fs::read_dir(all).ok());
    for folder in folders.into_iter().flatten().flatten() {
        let used = folder.metadata().and_then(|metadata| metadata.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|idle| idle > MAX_AGE))
            && let Ok(lock) = File::open(folder.path())
            && lock.try_lock().is_ok()
        {
            _ = fs::remove_dir_all(folder.path());
        }
    }
}
