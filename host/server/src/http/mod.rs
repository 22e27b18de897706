//! The HTTP API. A thread is a stored session, and a run is the work that one request sets off.

mod access;
mod console;
mod error;
mod input;
mod routes;
mod threads;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use agent_runtime::{Agent, Builder, Error};
use axum::{middleware, serve::ListenerExt};
use tokio::{net::TcpListener, sync::oneshot, time::timeout};

pub use self::access::Token;
use self::{access::Hosts, threads::Threads};

/// How long runs may go on after the signal to stop.
const GRACE: Duration = Duration::from_secs(5);
/// How long clients then get to read their last replies.
const LAST_REPLIES: Duration = Duration::from_secs(2);

pub struct Config {
    /// `HOST:PORT`.
    pub listen: String,
    pub token: Token,
    /// The names that `Host` may have, besides `localhost` and addresses.
    pub hosts: Vec<String>,
    pub max_runs: u16,
}

/// A server that has its port.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    threads: Arc<Threads>,
    config: Config,
}

impl Server {
    pub async fn bind(agent: Builder, config: Config) -> Result<Self, Error> {
        let threads = Threads::new(agent, config.max_runs)?;
        let failed = |error: std::io::Error| {
            let problem = format!(
                "cannot listen on {}: {error}. Give --listen another HOST:PORT; \
                 port 0 takes any that is free",
                config.listen
            );
            match error.kind() {
                std::io::ErrorKind::InvalidInput => Error::Usage(problem),
                _ => Error::Failed(problem),
            }
        };
        let listener = TcpListener::bind(&config.listen).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener,
            threads,
            config,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn agent(&self) -> &Agent {
        &self.threads.agent
    }

    /// Serves until `signal` returns, and then until the runs end, the grace period is over or it
    /// returns again. What is still running then is cancelled.
    pub async fn run(self, mut signal: impl AsyncFnMut()) {
        let (threads, config) = (self.threads, self.config);
        let hosts = Hosts::new(self.address, config.hosts);
        let app = routes::all()
            .layer(middleware::from_fn(input::outlast_the_client))
            .layer(middleware::from_fn_with_state(config.token, access::token))
            // The page holds no data, and must load before it can ask for the token.
            .merge(console::routes())
            .layer(middleware::from_fn_with_state(hosts, access::host))
            .with_state(threads.clone());
        // Events are small, and each should leave at once.
        let listener = self.listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let (stop, stopped) = oneshot::channel::<()>();
        let serving =
            axum::serve(listener, app).with_graceful_shutdown(async { _ = stopped.await });
        let serving = tokio::spawn(serving.into_future());
        let upkeep = tokio::spawn(threads.clone().keep_up());

        signal().await;
        threads.refuse_work();
        tokio::select! {
            _ = timeout(GRACE, threads.runs_end()) => {}
            () = signal() => {}
        }
        threads.close_all().await;
        upkeep.abort();
        drop(stop);
        _ = timeout(LAST_REPLIES, serving).await;
    }
}
