//! Finds the files that a user may mean by a few letters.

use std::{
    cmp::Reverse,
    fs,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use agent_core::{Session, lock, permissions::Access};
use agent_system::Workspace;
use nucleo_matcher::{
    Config, Matcher,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};

use super::walk::walker;

const MAX_LISTED: usize = 200_000;
const MAX_FOUND: usize = 50;
/// A listing serves the keys of one mention, and is then made afresh.
const KEPT: Duration = Duration::from_secs(3);
/// A path that starts so is completed one level at a time, and ignore files hide nothing of it.
const ROOTS: [&str; 4] = ["/", "~/", "./", "../"];

/// Paths from the current directory, with `/` after those of folders.
type Paths = Arc<Vec<String>>;

pub struct FileFinder {
    workspace: Arc<Workspace>,
    /// With the time of its last use.
    listing: Mutex<Option<(Paths, Instant)>>,
}

impl FileFinder {
    pub fn new(workspace: Arc<Workspace>) -> Arc<Self> {
        Arc::new(Self {
            workspace,
            listing: Mutex::default(),
        })
    }

    /// The best first, less those that ignore files or the session's rules hide.
    pub async fn find(self: Arc<Self>, query: String, session: Arc<Session>) -> Vec<String> {
        let search = move || {
            let paths = match query.rsplit_once('/') {
                Some((folder, _)) if ROOTS.iter().any(|root| query.starts_with(root)) => {
                    self.entries_of(folder)
                }
                _ => self.listing(query.is_empty()),
            };
            let may_read = |path: &&str| {
                let target = self.workspace.target(path);
                target.is_ok_and(|target| session.refusal("read", &Access::Read(target)).is_none())
            };
            let ranked = ranked(&query, &paths).into_iter().filter(may_read);
            ranked.take(MAX_FOUND).map(str::to_owned).collect()
        };
        tokio::task::spawn_blocking(search)
            .await
            .unwrap_or_default()
    }

    fn listing(&self, afresh: bool) -> Paths {
        let mut listing = lock(&self.listing);
        let kept = listing.take();
        let kept = kept.filter(|(_, used)| !afresh && used.elapsed() < KEPT);
        let paths = kept.map_or_else(|| self.walk(), |(paths, _)| paths);
        *listing = Some((paths.clone(), Instant::now()));
        paths
    }

    fn walk(&self) -> Paths {
        let root = self.workspace.root();
        let entries = walker(root, root).build().flatten().skip(1);
        let paths = entries.take(MAX_LISTED).map(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            self.workspace.shown(entry.path()) + if is_folder { "/" } else { "" }
        });
        Arc::new(paths.collect())
    }

    /// With the folder itself, which can be mentioned too.
    fn entries_of(&self, folder: &str) -> Paths {
        let target = self.workspace.target(format!("{folder}/"));
        let entries = target.and_then(|target| fs::read_dir(target.path));
        let Ok(entries) = entries else {
            return Paths::default();
        };
        let paths = entries.flatten().take(MAX_LISTED).map(|entry| {
            let mark = if entry.path().is_dir() { "/" } else { "" };
            format!("{folder}/{}{mark}", entry.file_name().display())
        });
        Arc::new(paths.chain([format!("{folder}/")]).collect())
    }
}

fn ranked<'a>(query: &str, paths: &'a [String]) -> Vec<&'a str> {
    // Not parsed: `$`, `!` and `^` are parts of names here.
    let pattern = Pattern::new(
        query,
        CaseMatching::Ignore,
        Normalization::Smart,
        AtomKind::Fuzzy,
    );
    let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
    let mut found = pattern.match_list(paths.iter().map(String::as_str), &mut matcher);
    found.sort_by_cached_key(|&(path, score)| {
        let depth = path.trim_end_matches('/').matches('/').count();
        let is_hidden = path.starts_with('.') || path.contains("/.");
        (path != query, Reverse(score), is_hidden, depth, path)
    });
    found.into_iter().map(|(path, _)| path).collect()
}
