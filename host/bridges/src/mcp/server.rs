//! One server's life: it starts in the background, keeps its lists fresh, and can start again.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_core::lock;
use agent_protocol::text::{printable, shortened};
use futures::FutureExt;
use rmcp::{Peer, RoleClient, model::SubscriptionFilter};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Catalogue, Definition, client::Client, sign_in::SignIns, transport::Connection};

/// Between two readings of the lists, however often a server says that they changed.
const LIST_PAUSE: Duration = Duration::from_millis(50);
/// How long a request to the model waits for a list that has changed.
const LIST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Starting,
    Ready,
    NeedsSignIn,
    /// Why, as a clause.
    Failed(String),
}

#[derive(Clone)]
pub struct Status {
    pub state: State,
    /// It stays when the server ends, since the next call starts that again.
    pub catalogue: Arc<Catalogue>,
    peer: Option<Peer<RoleClient>>,
}

/// Dropping it stops the server.
pub struct Server {
    life: Life,
    running: Mutex<Option<DropGuard>>,
    /// When requests to the model stop waiting for its first start.
    due: Instant,
}

/// What the background task needs.
#[derive(Clone)]
struct Life {
    client: Arc<Client>,
    sign_ins: SignIns,
    status: watch::Sender<Status>,
}

impl Server {
    pub fn start(definition: Definition, sign_ins: SignIns) -> Arc<Self> {
        let status = watch::Sender::new(Status {
            state: State::Starting,
            catalogue: Arc::default(),
            peer: None,
        });
        let server = Self {
            due: Instant::now() + definition.startup_wait,
            life: Life {
                client: Arc::new(Client::new(definition)),
                sign_ins,
                status,
            },
            running: Mutex::default(),
        };
        server.restart();
        Arc::new(server)
    }

    pub fn restart(&self) {
        let (life, stop) = (self.life.clone(), CancellationToken::new());
        *lock(&self.running) = Some(stop.clone().drop_guard());
        life.enter(State::Starting);
        tokio::spawn(stop.run_until_cancelled_owned(async move {
            let ending = life.run().await;
            life.enter(ending);
        }));
    }

    pub fn name(&self) -> &str {
        &self.definition().name
    }

    pub fn definition(&self) -> &Definition {
        &self.life.client.definition
    }

    pub fn state(&self) -> State {
        self.life.status.borrow().state.clone()
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        self.life.status.borrow().catalogue.clone()
    }

    pub fn watch(&self) -> watch::Receiver<Status> {
        self.life.status.subscribe()
    }

    pub fn log(&self) -> Vec<String> {
        self.life.client.log.lines()
    }

    /// Waits until it has started or failed to.
    pub async fn settled(&self) -> State {
        let mut status = self.watch();
        _ = status.wait_for(|it| it.state != State::Starting).await;
        self.state()
    }

    /// Waits for as long as a request to the model should. False if it is still starting.
    pub async fn wait_briefly(&self) -> bool {
        let Ok(state) = timeout_at(self.due, self.settled()).await else {
            return false;
        };
        if state == State::Ready {
            let mut is_stale = self.life.client.is_stale.subscribe();
            _ = timeout(LIST_WAIT, is_stale.wait_for(|is_stale| !is_stale)).await;
        }
        true
    }

    pub(super) fn client(&self) -> &Client {
        &self.life.client
    }

    /// Starts it again if it has ended. An error is a clause.
    pub(super) async fn peer(&self) -> Result<Peer<RoleClient>, String> {
        if matches!(self.state(), State::Failed(_) | State::NeedsSignIn) {
            self.restart();
        }
        let state = self.settled().await;
        let peer = self.life.status.borrow().peer.clone();
        peer.ok_or_else(|| state.problem(self.name()).unwrap_or_default())
    }

    pub(super) fn end(&self, state: State) {
        lock(&self.running).take();
        self.life.enter(state);
    }
}

impl State {
    /// What is wrong with the server `name`, as a clause.
    pub fn problem(&self, name: &str) -> Option<String> {
        match self {
            Self::Starting | Self::Ready => None,
            Self::NeedsSignIn => Some(format!(
                "it needs a sign-in. Run `/mcp login {name}` or `agent mcp login {name}`"
            )),
            Self::Failed(problem) => Some(problem.clone()),
        }
    }
}

impl Life {
    fn enter(&self, mut state: State) {
        if let State::Failed(problem) = &mut state {
            // It may be a whole page of HTML.
            let words = Vec::from_iter(problem.split_whitespace()).join(" ");
            let words = self.client.log.mask(&words);
            *problem = shortened(&printable(words.trim_end_matches('.')), 500);
        }
        (self.status).send_modify(|status| (status.state, status.peer) = (state, None));
    }

    /// Returns the state that it ends in.
    async fn run(&self) -> State {
        // The last connection may have ended before it read what had changed.
        self.client.is_stale.send_replace(false);
        let limit = self.client.definition.startup_timeout;
        let connection = match timeout(limit, self.connect()).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(state)) => return state,
            Err(_) => {
                return State::Failed(format!(
                    "it did not start within {limit:?}; if it needs longer, set `startupTimeout`"
                ));
            }
        };
        let peer = connection.service.peer().clone();
        tokio::select! {
            reason = connection.ending() => State::Failed(reason),
            never = self.follow_lists(&peer) => match never {},
            never = self.subscribe(&peer) => match never {},
        }
    }

    async fn connect(&self) -> Result<Connection, State> {
        let connection = Connection::open(&self.client, &self.sign_ins).await?;
        let peer = connection.service.peer();
        let catalogue = match Catalogue::read(peer, &self.client).await {
            Ok(catalogue) => catalogue,
            Err(_) if peer.is_transport_closed() => {
                return Err(State::Failed(connection.ending().await));
            }
            Err(problem) => return Err(State::Failed(problem)),
        };
        self.status.send_replace(Status {
            state: State::Ready,
            catalogue: Arc::new(catalogue),
            peer: Some(peer.clone()),
        });
        Ok(connection)
    }

    async fn follow_lists(&self, peer: &Peer<RoleClient>) -> Infallible {
        let client = &self.client;
        loop {
            client.changed.notified().await;
            let limit = client.definition.startup_timeout;
            let read = timeout(limit, Catalogue::read(peer, client)).await;
            match read.unwrap_or_else(|elapsed| Err(elapsed.to_string())) {
                Ok(new) if new == *self.status.borrow().catalogue => {}
                Ok(new) => self.status.send_modify(|it| it.catalogue = Arc::new(new)),
                Err(problem) => client.log.add(&format!("Kept its old lists: {problem}")),
            }
            match client.changed.notified().now_or_never() {
                // It changed again while it was read.
                Some(()) => client.changed.notify_one(),
                None => _ = client.is_stale.send_replace(false),
            }
            sleep(LIST_PAUSE).await;
        }
    }

    /// With no handshake, a server tells of changes only to those who ask.
    async fn subscribe(&self, peer: &Peer<RoleClient>) -> Infallible {
        let info = peer.peer_info();
        let mut lists = SubscriptionFilter::new();
        (lists.tools_list_changed, lists.prompts_list_changed) = (Some(true), Some(true));
        if info.is_some_and(|info| !info.protocol_version.has_initialize())
            && let Ok(mut news) = peer.listen(lists).await
        {
            while let Ok(Some(notification)) = news.next().await {
                self.client.take_note(&notification);
            }
        }
        std::future::pending().await
    }
}
