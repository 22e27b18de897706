//! Keeps the commits that were fetched from each remote, in the cache.

use std::{fs, io, path::Path};

use agent_system::{digest::Digest, files};

use super::{Commit, Git, Remote, git::Repository};

const FETCH: [&str; 4] = [
    "fetch",
    "--progress",
    "--no-tags",
    "--no-recurse-submodules",
];
const ALL_HISTORY: &str = "--depth=2147483647";

impl Git {
    pub(super) fn mirror(&self, remote: &Remote) -> Repository {
        let name = format!("{:.32}", Digest::of(remote.public_url()));
        self.repository(&self.cache.join(name))
    }

    /// The commit that the last fetch found.
    pub(super) async fn last_fetched(&self, remote: &Remote) -> Option<Commit> {
        self.mirror(remote).commit(&bookmark(remote)).await
    }

    /// A commit that is here already needs no network.
    pub(super) async fn fetch(&self, remote: &Remote) -> Result<Commit, String> {
        let wanted = remote.reference().unwrap_or("HEAD");
        let mirror = self.mirror(remote);
        mirror.empty_if_damaged().await?;
        if Commit::try_from(wanted.to_owned()).is_ok()
            && let Some(commit) = self.last_fetched(remote).await
        {
            return Ok(commit);
        }
        let _lock = mirror.claim().await?;
        let fetched = mirror.fetch(remote, wanted).await;
        fetched.map_err(|cause| explain(remote, &cause))?;
        let commit = self.last_fetched(remote).await;
        commit.ok_or_else(|| format!("{remote} is not a commit. Name a branch, tag or commit"))
    }

    /// A server may refuse a push from a repository that lacks some of the history.
    pub(super) async fn fetch_history(&self, remote: &Remote) -> Result<Commit, String> {
        let mirror = self.mirror(remote);
        let _lock = mirror.claim().await?;
        let wanted = remote.reference().unwrap_or("HEAD");
        let refspec = format!("+{wanted}:{}", bookmark(remote));
        let fetched = mirror.transfer(remote, ALL_HISTORY, &[&refspec]).await;
        fetched.map_err(|cause| explain(remote, &cause))?;
        let commit = self.last_fetched(remote).await;
        commit.ok_or_else(|| format!("{remote} is not a branch"))
    }

    pub(super) fn forget(&self, remote: &Remote) {
        _ = fs::remove_dir_all(self.mirror(remote).folder);
    }
}

impl Repository {
    /// Makes the repository ready to write to. Other agents wait until the file is dropped.
    pub(super) async fn claim(&self) -> Result<fs::File, String> {
        let lock = self.lock().await?;
        self.create().await?;
        Ok(lock)
    }

    async fn lock(&self) -> Result<fs::File, String> {
        let folder = self.folder.clone();
        let claim = tokio::task::spawn_blocking(move || {
            let lock = files::lock_folder(&folder)?;
            remove_stale_locks(&folder)?;
            remove_stale_locks(&folder.join("refs/fetched"))?;
            Ok(lock)
        });
        let lock = claim.await.unwrap_or_else(|it| Err(io::Error::other(it)));
        lock.map_err(|error| self.unusable(&error))
    }

    fn unusable(&self, error: &io::Error) -> String {
        format!("cannot use {}: {error}", self.folder.display())
    }

    /// Git never fetches again what it believes that it has, so damage would stay for good.
    async fn empty_if_damaged(&self) -> Result<(), String> {
        if !self.folder.exists() {
            return Ok(());
        }
        let _lock = self.lock().await?;
        // Where git itself does not run, the fault is not the repository's.
        if self.is_sound().await || self.line(&["--exec-path"]).await.is_err() {
            return Ok(());
        }
        empty(&self.folder).map_err(|error| self.unusable(&error))
    }

    /// `git fsck` would also object to oddities that are the remote's own.
    async fn is_sound(&self) -> bool {
        let hashed = ["rev-list", "--all", "--verify-objects", "--quiet"];
        let opened = ["cat-file", "--batch-all-objects", "--batch-check"];
        self.line(&hashed).await.is_ok()
            && (self.line(&opened).await).is_ok_and(|objects| !objects.contains("missing"))
    }

    async fn commit(&self, name: &str) -> Option<Commit> {
        let name = format!("{name}^{{commit}}");
        let id = self.line(&["rev-parse", "--verify", &name]).await;
        id.and_then(Commit::try_from).ok()
    }

    async fn fetch(&self, remote: &Remote, wanted: &str) -> Result<(), String> {
        let bookmark = bookmark(remote);
        let refspec = format!("+{wanted}:{bookmark}");
        let direct = self.transfer(remote, "--depth=1", &[&refspec]).await;
        if direct.is_ok() || wanted.len() < 7 || !wanted.chars().all(|c| c.is_ascii_hexdigit()) {
            return direct;
        }
        // No server knows a commit by a short id, and an old one serves only the tips of its refs.
        let everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
        self.transfer(remote, ALL_HISTORY, &everything).await?;
        match self.commit(wanted).await {
            Some(commit) => {
                let update = ["update-ref", &bookmark, &commit.to_string()];
                self.line(&update).await.map(drop)
            }
            None => direct,
        }
    }

    async fn transfer(&self, remote: &Remote, depth: &str, refs: &[&str]) -> Result<(), String> {
        let arguments = [&FETCH[..], &[depth, "--", remote.url()], refs].concat();
        let doing = format!("Fetching {}", remote.public_url());
        self.talk(remote, &doing, &arguments).await.map(drop)
    }
}

/// The ref of ours that follows what a remote names.
fn bookmark(remote: &Remote) -> String {
    let name = Digest::of(remote.reference().unwrap_or_default());
    format!("refs/fetched/{name:.32}")
}

/// A git that was killed leaves these, and no later one would write while they are there.
fn remove_stale_locks(folder: &Path) -> io::Result<()> {
    for entry in files::optional(fs::read_dir(folder))?.into_iter().flatten() {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "lock") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// The folder itself stays, since it is the lock.
fn empty(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn explain(remote: &Remote, cause: &str) -> String {
    let is_missing = cause.contains("couldn't find remote ref") || cause.contains("not our ref");
    match remote.reference() {
        None if is_missing => format!(
            "{remote} has no commit on its default branch. Commit there, or name a branch as in \
             {remote}#main"
        ),
        Some(reference) if is_missing => format!(
            "{} has no branch, tag or commit `{reference}`. Check the name",
            remote.public_url()
        ),
        _ => format!(
            "cannot fetch {remote}: {cause}. Check the address, the network and your git \
             credentials"
        ),
    }
}
