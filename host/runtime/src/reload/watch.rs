//! Reloads while the agent is idle. During a turn, the engine asks before each request anyway.

use std::{collections::BTreeSet, convert::Infallible, sync::Arc, time::Duration};

use agent_core::{Session, Source};
use notify::{RecursiveMode, Watcher};
use tokio::{sync::Notify, time::timeout};

use super::Loader;

/// A build writes several files, and each in several steps.
const QUIET: Duration = Duration::from_millis(100);
/// A folder that is never quiet must not put a reload off for ever.
const MAX_WAITS: usize = 10;

impl Loader {
    pub(crate) async fn watch(self: Arc<Self>, session: &Session) -> Infallible {
        if (self.plugins.options.in_terminal || self.plugins.options.serves_plugins)
            && let Err(error) = self.follow_changes(session).await
        {
            session.warn(format!(
                "Changes to plugins and settings are not watched ({error}). Use /reload."
            ));
        }
        std::future::pending().await
    }

    async fn follow_changes(self: &Arc<Self>, session: &Session) -> notify::Result<Infallible> {
        // The first frame comes first.
        tokio::time::sleep(QUIET).await;
        let changed = Arc::new(Notify::new());
        let signal = changed.clone();
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                // A reload reads the same files.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    signal.notify_one();
                }
            })?;
        let mut watched = BTreeSet::new();
        loop {
            let wanted = self.state.lock().await.inputs.folders();
            // All are watched afresh, since a folder may have been replaced by one of the same
            // name.
            for folder in std::mem::replace(&mut watched, wanted) {
                _ = watcher.unwatch(&folder);
            }
            for folder in &watched {
                _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
            self.clone().refresh(session).await;
            if self.state.lock().await.inputs.folders() != watched {
                continue;
            }
            tokio::select! {
                () = changed.notified() => {}
                () = self.wiring.mcp.news() => {}
            }
            for _ in 0..MAX_WAITS {
                if timeout(QUIET, changed.notified()).await.is_err() {
                    break;
                }
            }
        }
    }
}
