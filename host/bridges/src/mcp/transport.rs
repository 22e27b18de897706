//! Reaches a server over its standard streams or over HTTP, and agrees on a protocol version.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use agent_system::{
    http::root_cause,
    process::{Pipes, Service, find_program},
};
use rmcp::{
    RoleClient,
    model::ProtocolVersion,
    service::{
        ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
    },
    transport::{
        StreamableHttpClientTransport, Transport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use tokio::{process::Command, task::JoinHandle, time::timeout};

use super::{
    State,
    client::{Client, Handler},
    definition::{Endpoint, Program, Remote},
    lines::{Overrun, ShortLines},
    sign_in::SignIns,
    stray::{EndsAtStray, Stray},
};

/// Room for several screenshots.
pub(super) const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// A program closes its streams a moment before its status is known.
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// Dropping it ends the connection, and the program if there is one.
pub(super) struct Connection {
    pub(super) service: RunningService<RoleClient, Handler>,
    child: Option<Child>,
    stray: Stray,
}

struct Child {
    process: Service,
    logging: JoinHandle<()>,
    overrun: Overrun,
    client: Arc<Client>,
}

enum Failure {
    /// The server is there, and may speak another version.
    Refused(String),
    Final(State),
}

impl From<String> for Failure {
    fn from(problem: String) -> Self {
        Self::Final(State::Failed(problem))
    }
}

impl Connection {
    /// The handshake comes first, since some servers die of any other first message. Only one that
    /// refuses it is tried with the newer protocol, which has none.
    pub(super) async fn open(client: &Arc<Client>, sign_ins: &SignIns) -> Result<Self, State> {
        let refusal = match Self::open_as(ClientLifecycleMode::Initialize, client, sign_ins).await {
            Ok(connection) => return Ok(connection),
            Err(Failure::Final(state)) => return Err(state),
            Err(Failure::Refused(refusal)) => refusal,
        };
        let preferred_versions = vec![ProtocolVersion::NO_INITIALIZE];
        let newer = ClientLifecycleMode::Discover { preferred_versions };
        let connection = Self::open_as(newer, client, sign_ins).await;
        connection.map_err(|_| State::Failed(refusal))
    }

    async fn open_as(
        mode: ClientLifecycleMode,
        client: &Arc<Client>,
        sign_ins: &SignIns,
    ) -> Result<Self, Failure> {
        match &client.definition.endpoint {
            Endpoint::Program(program) => Self::stdio(program, mode, client).await,
            Endpoint::Remote(remote) => Self::http(remote, mode, client, sign_ins).await,
        }
    }

    async fn stdio(
        program: &Program,
        mode: ClientLifecycleMode,
        client: &Arc<Client>,
    ) -> Result<Self, Failure> {
        let (process, pipes) = spawn(program)?;
        let Pipes {
            input,
            output,
            errors,
        } = pipes;
        let logger = client.clone();
        let mut child = Child {
            process,
            logging: tokio::spawn(async move { logger.log.follow(errors).await }),
            overrun: Overrun::default(),
            client: client.clone(),
        };
        let output = ShortLines::new(output, MAX_MESSAGE_BYTES, &child.overrun);
        let transport = AsyncRwTransport::<RoleClient, _, _>::new_client(output, input)
            .with_max_line_length(MAX_MESSAGE_BYTES);
        match greet(transport, mode, client).await {
            Ok(service) => Ok(Self {
                service,
                child: Some(child),
                stray: Stray::default(),
            }),
            Err(error @ ClientInitializeError::JsonRpcError(_)) => Err(failure(&error)),
            Err(error) => Err(child.obituary().await.unwrap_or(error.to_string()).into()),
        }
    }

    async fn http(
        remote: &Remote,
        mode: ClientLifecycleMode,
        client: &Arc<Client>,
        sign_ins: &SignIns,
    ) -> Result<Self, Failure> {
        let builder = agent_system::http::client().map_err(|error| error.to_string())?;
        let http = builder.build().map_err(|error| root_cause(&error))?;
        let mut config = StreamableHttpClientTransportConfig::with_uri(remote.url.as_str());
        config.custom_headers = remote.headers.iter().cloned().collect();
        config.max_sse_event_size = MAX_MESSAGE_BYTES;
        config.max_json_response_size = MAX_MESSAGE_BYTES;
        let has_key = (config.custom_headers).contains_key(&http::header::AUTHORIZATION);
        let oauth = remote.oauth.as_ref();
        let signed_in = match has_key {
            true => None,
            false => sign_ins.client(&remote.url, oauth, http.clone()).await?,
        };
        let stray = Stray::default();
        let greeted = match signed_in {
            Some(http) => {
                let transport = StreamableHttpClientTransport::with_client(http, config);
                greet(EndsAtStray::new(transport, &stray), mode, client).await
            }
            None => {
                let transport = StreamableHttpClientTransport::with_client(http, config);
                greet(EndsAtStray::new(transport, &stray), mode, client).await
            }
        };
        match greeted {
            Ok(service) => Ok(Self {
                service,
                child: None,
                stray,
            }),
            Err(error) if !error.is_authorization_required() => Err(failure(&error)),
            Err(_) if has_key => Err("it refused its Authorization header".to_owned().into()),
            Err(_) => Err(Failure::Final(State::NeedsSignIn)),
        }
    }

    /// Waits until it ends, and says why as a clause.
    pub(super) async fn ending(self) -> String {
        const CLOSED: &str = "it closed the connection";
        let Some(mut child) = self.child else {
            _ = self.service.waiting().await;
            return self.stray.get().map_or(CLOSED.to_owned(), |error| {
                format!("it dropped the connection ({error}); the next call makes a new one")
            });
        };
        // What it started may hold its streams open.
        tokio::select! {
            _ = self.service.waiting() => {}
            _ = child.process.wait() => {}
        }
        child.obituary().await.unwrap_or(CLOSED.to_owned())
    }
}

impl Child {
    /// `None` if it still runs, and broke no limit.
    async fn obituary(&mut self) -> Option<String> {
        if let Some(overrun) = self.overrun.get() {
            return Some(overrun.clone());
        }
        let status = timeout(EXIT_WAIT, self.process.wait()).await.ok()?.ok()?;
        _ = timeout(EXIT_WAIT, &mut self.logging).await;
        Some(match self.client.log.last_words() {
            Some(words) => format!("it ended ({status}): {words}"),
            None => format!("it ended ({status})"),
        })
    }
}

async fn greet(
    transport: impl Transport<RoleClient> + 'static,
    mode: ClientLifecycleMode,
    client: &Arc<Client>,
) -> Result<RunningService<RoleClient, Handler>, ClientInitializeError> {
    serve_client_with_lifecycle(Handler(client.clone()), transport, mode).await
}

fn failure(error: &ClientInitializeError) -> Failure {
    Failure::Refused(match error {
        ClientInitializeError::JsonRpcError(error) => format!("it answered: {}", error.message),
        // The outer errors quote the URL, which may hold a key.
        ClientInitializeError::TransportError { error, .. } => root_cause(error),
        other => other.to_string(),
    })
}

fn spawn(program: &Program) -> Result<(Service, Pipes), String> {
    let name = &program.command;
    let missing = || match name.contains(' ') {
        true => format!("there is no program `{name}`; put its arguments in `args`"),
        false => format!("there is no program `{name}`; install it, or give its whole path"),
    };
    if !program.folder.is_dir() {
        return Err(format!(
            "its `cwd`, {}, is not a folder",
            program.folder.display()
        ));
    }
    let path = match name.contains('/') {
        true => program.folder.join(name),
        false if program.variables.contains_key("PATH") => PathBuf::from(name),
        false => find_program(name, None).ok_or_else(missing)?,
    };
    let mut command = Command::new(path);
    command.args(&program.args).current_dir(&program.folder);
    for (name, value) in &program.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Service::spawn(command).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => missing(),
        _ => format!("`{name}` cannot be run: {error}"),
    })
}
