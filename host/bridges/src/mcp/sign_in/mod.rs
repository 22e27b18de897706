//! OAuth sign-in to remote servers: discovery, registration, a code with PKCE, and refresh.

mod store;

use std::time::Duration;

use agent_system::{http, loopback::Callback};
use rmcp::transport::auth::{
    AuthClient, AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession,
    OAuthClientConfig,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

pub use self::store::SignIns;

const PATIENCE: Duration = Duration::from_secs(10 * 60);
const CLIENT_NAME: &str = "agent";

/// A server's `oauth` setting. Most servers need none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct OAuth {
    /// For a server that does not register clients by itself.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The port in the address `http://localhost:PORT/callback`, if the client has a fixed one.
    pub callback_port: Option<u16>,
    /// Separated by spaces. Absent, they are those that the server asks for.
    pub scopes: Option<String>,
    /// Lets the server's name, and those of its sign-in, lead to private addresses.
    pub private_network: bool,
}

/// A sign-in that waits for the user. Errors are clauses with a next step.
pub struct SignIn {
    /// For the user to open.
    pub page: Url,
    session: AuthorizationSession,
    callback: Callback,
}

impl SignIns {
    /// `http` with the token for `url`, which it refreshes. `None` if the user has not signed in.
    pub async fn client(
        &self,
        url: &str,
        oauth: Option<&OAuth>,
        http: reqwest::Client,
    ) -> Result<Option<AuthClient<reqwest::Client>>, String> {
        let Some(saved) = self.get(url)? else {
            return Ok(None);
        };
        let restore = async {
            let mut manager = manager(url, oauth).await?;
            manager.set_credential_store(self.entry(url, saved.client_secret.clone()));
            if !manager.initialize_from_store().await? {
                return Ok(None);
            }
            if let Some(secret) = saved.client_secret {
                let client = OAuthClientConfig::new(saved.credentials.client_id, url);
                manager.configure_client(client.with_client_secret(secret))?;
            }
            Ok(Some(AuthClient::new(http, manager)))
        };
        restore.await.map_err(explain)
    }

    /// An earlier sign-in stays in force until this one has succeeded.
    pub async fn begin(&self, url: &str, oauth: Option<&OAuth>) -> Result<SignIn, String> {
        // Spares the user a sign-in that could not be saved.
        self.get(url)?;
        let given = oauth.cloned().unwrap_or_default();
        let callback = Callback::bind(given.callback_port.unwrap_or(0)).await;
        let callback = callback.map_err(|error| {
            format!("no port is open for the browser ({error}). Check `oauth.callbackPort`")
        })?;
        let redirect = format!("http://localhost:{}/callback", callback.port);
        let session = self.authorize(url, given, &redirect).await;
        let session = session.map_err(explain)?;
        let page = Url::parse(&session.auth_url).ok().filter(is_safe_page);
        let page = page.ok_or("its sign-in page does not use HTTPS. Tell whoever runs it")?;
        Ok(SignIn {
            page,
            session,
            callback,
        })
    }

    async fn authorize(
        &self,
        url: &str,
        given: OAuth,
        redirect: &str,
    ) -> Result<AuthorizationSession, AuthError> {
        let mut manager = manager(url, Some(&given)).await?;
        let found = manager.resolve_metadata().await?;
        manager.set_metadata(found.metadata);
        let scopes = match &given.scopes {
            Some(scopes) => scopes.split_whitespace().map(str::to_owned).collect(),
            None => manager.select_initial_scopes(&[]).await,
        };
        // A session would register by itself, but not tell the secret that a refresh needs.
        let (id, secret) = match given.client_id {
            Some(id) => (id, given.client_secret),
            None => {
                let scopes = Vec::from_iter(scopes.iter().map(String::as_str));
                match manager
                    .register_client(CLIENT_NAME, redirect, &scopes)
                    .await
                {
                    Ok(client) => (client.client_id, client.client_secret),
                    Err(error) if found.source.is_discovered() => return Err(error),
                    Err(_) => return Err(AuthError::NoAuthorizationSupport),
                }
            }
        };
        manager.set_credential_store(self.entry(url, secret.clone()));
        let mut request = AuthorizationRequest::new(redirect)
            .with_preregistered_client(id)
            .with_scopes(scopes);
        request.client_secret = secret;
        let session = AuthorizationSession::new(manager, request).await;
        session.map_err(|(_, error)| error)
    }
}

impl SignIn {
    /// Waits for the browser to come back. Returns the address that it ended at.
    pub async fn address(&self) -> Result<String, String> {
        // Any page that is open in the browser can knock at the port, but none knows the state.
        let state = parameter(&self.page, "state");
        let read = |url: &Url| (parameter(url, "state") == state).then(|| url.to_string());
        let visit = tokio::time::timeout(PATIENCE, self.callback.visit(read)).await;
        visit.map_err(|_| "the browser did not come back in ten minutes. Try again".to_owned())
    }

    /// Exchanges the code in `address` for tokens, and saves them.
    pub async fn finish(&self, address: &str) -> Result<(), String> {
        let url = Url::parse(address.trim()).ok();
        let url = url.filter(|url| parameter(url, "state") == parameter(&self.page, "state"));
        let url = url.ok_or(
            "that is not the address that this sign-in ended at. Try again, and paste all of it",
        )?;
        if let Some(error) = parameter(&url, "error") {
            let reason = parameter(&url, "error_description").unwrap_or(error);
            return Err(format!("the server refused ({reason}). Try again"));
        }
        let tokens = self.session.handle_callback_url(url.as_str()).await;
        tokens.map(drop).map_err(explain)
    }
}

/// Its own HTTP client keeps a server's metadata from pointing it at private addresses.
async fn manager(url: &str, oauth: Option<&OAuth>) -> Result<AuthorizationManager, AuthError> {
    http::set_default_cryptography();
    if oauth.is_some_and(|oauth| oauth.private_network) {
        AuthorizationManager::new_allowing_private_addresses(url).await
    } else {
        AuthorizationManager::new(url).await
    }
}

/// The desktop would open a `file:` address as readily as a page.
fn is_safe_page(url: &Url) -> bool {
    let is_local = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_local)
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    let (_, value) = url.query_pairs().find(|(other, _)| other == name)?;
    Some(value.into_owned())
}

fn explain(error: AuthError) -> String {
    match error {
        AuthError::NoAuthorizationSupport => {
            "it offers no sign-in. If it takes a key, put that in its `headers`".to_owned()
        }
        AuthError::RegistrationFailed(cause) => format!(
            "it did not register agent as a client ({cause}). Register one with its makers, and \
             set `oauth.clientId`"
        ),
        AuthError::DiscoveryRequestFailed { url, source } => format!(
            "{url} cannot be reached ({}). Check the address; for a server on a private network, \
             set `oauth.privateNetwork`",
            http::root_cause(&*source)
        ),
        AuthError::CredentialStoreError(problem) => problem,
        other => format!("{other}. Try again, or tell whoever runs the server"),
    }
}
