//! What has arrived and is not done, and what is said and not sent. It is one file, replaced whole.

use std::{
    collections::{BTreeMap, VecDeque},
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_protocol::Mode;
use agent_runtime::Error;
use agent_system::files;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{
    UserId,
    text::{Piece, Text},
};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256_000_000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    version: u32,
    /// The updates of the last poll, which Telegram sends again unless it has heard that they came.
    pub(super) seen: Vec<i64>,
    pub(super) chats: BTreeMap<UserId, ChatState>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ChatState {
    pub(super) session: Option<String>,
    /// The one that the user chose.
    pub(super) mode: Option<Mode>,
    pub(super) inbox: VecDeque<Letter>,
    /// Once work on the inbox's first letter has begun, how many replies to it were passed on.
    pub(super) replies: Option<usize>,
    pub(super) outbox: VecDeque<Piece>,
}

/// A message from the user, or an album of them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Letter {
    /// It grows within a chat.
    pub(super) id: i64,
    pub(super) text: String,
    /// The ids of their files.
    pub(super) images: Vec<String>,
    pub(super) album: Option<String>,
    /// The message that it replies to, or the part of it that the user chose.
    pub(super) quote: Option<String>,
}

impl ChatState {
    pub(super) fn say(&mut self, text: impl Into<Text>) {
        self.outbox.extend(text.into().pieces());
    }

    pub(super) fn has_stop(&self) -> bool {
        self.inbox.iter().any(Letter::is_stop)
    }

    /// Takes the first letter out of the inbox.
    pub(super) fn finish(&mut self) {
        self.inbox.pop_front();
        self.replies = None;
    }
}

pub(super) struct Ledger {
    path: PathBuf,
    state: watch::Sender<State>,
    _lock: File,
}

impl Ledger {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("state.json");
        let unreadable = |error: io::Error| {
            Error::Failed(format!(
                "cannot read {}: {error}. Mend it, or remove it to start every chat anew",
                path.display()
            ))
        };
        let lock =
            files::lock_private(&folder.join("lock")).map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock => {
                    Error::Busy("another gateway serves this bot. Stop that one first".to_owned())
                }
                _ => unreadable(error),
            })?;
        let state = read(&path).map_err(unreadable)?;
        Ok(Self {
            path,
            state: watch::Sender::new(state),
            _lock: lock,
        })
    }

    /// Saves the change as one step, before any other task can act on it.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> Result<T, Error> {
        let mut state = self.state.borrow().clone();
        let outcome = change(&mut state);
        state.version = VERSION;
        let bytes = serde_json::to_vec(&state).map_err(io::Error::from);
        let saved = bytes.and_then(|bytes| files::write_private(&self.path, &bytes));
        saved.map_err(|error| {
            Error::Failed(format!(
                "cannot write {}: {error}. Check its permissions and the disk's free space",
                self.path.display()
            ))
        })?;
        self.state.send_replace(state);
        Ok(outcome)
    }

    pub(super) fn chat(self: &Arc<Self>, user: UserId) -> Chat {
        Chat {
            user,
            changes: self.state.subscribe(),
            ledger: self.clone(),
        }
    }
}

fn read(path: &Path) -> io::Result<State> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let Some(bytes) = files::optional(files::read_path(path, MAX_BYTES))? else {
        return Ok(State::default());
    };
    if serde_json::from_slice::<Header>(&bytes)?.version > VERSION {
        return Err(io::Error::other("it was written by a newer agent"));
    }
    Ok(serde_json::from_slice(&bytes)?)
}

/// One user's part of the ledger.
pub(super) struct Chat {
    pub(super) user: UserId,
    ledger: Arc<Ledger>,
    changes: watch::Receiver<State>,
}

impl Chat {
    pub(super) fn read<T>(&self, look: impl FnOnce(&ChatState) -> T) -> T {
        match self.changes.borrow().chats.get(&self.user) {
            Some(chat) => look(chat),
            None => look(&ChatState::default()),
        }
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut ChatState) -> T) -> Result<T, Error> {
        self.ledger
            .change(|state| change(state.chats.entry(self.user).or_default()))
    }

    pub(super) fn say(&self, text: impl Into<Text>) -> Result<(), Error> {
        self.change(|chat| chat.say(text))
    }

    /// Waits for a condition. What changes meanwhile still counts for [`Self::changed`].
    pub(super) async fn until(&self, holds: impl Fn(&ChatState) -> bool) {
        let holds = |state: &State| state.chats.get(&self.user).is_some_and(&holds);
        _ = self.ledger.state.subscribe().wait_for(holds).await;
    }

    /// Waits until something may have changed since the last wait.
    pub(super) async fn changed(&mut self) {
        // The sender is in `self.ledger`, so this cannot fail.
        _ = self.changes.changed().await;
    }
}
