//! The tokens of the servers that the user has signed in to, kept with the other keys.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex},
};

use agent_core::lock;
use agent_system::{Home, KeyFile, files};
use async_trait::async_trait;
use rmcp::transport::auth::{
    AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// By address, so that a token does not follow a name to another server.
    servers: BTreeMap<String, Saved>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Saved {
    pub(super) credentials: StoredCredentials,
    pub(super) client_secret: Option<String>,
}

impl Saved {
    fn secrets(&self) -> Vec<String> {
        let tokens = json!(self.credentials.token_response);
        let tokens = ["access_token", "refresh_token"].map(|key| tokens[key].as_str());
        let all = tokens.into_iter().chain([self.client_secret.as_deref()]);
        all.flatten().map(str::to_owned).collect()
    }
}

/// Making one does no work. Errors are clauses with a next step.
#[derive(Clone)]
pub struct SignIns {
    file: Arc<KeyFile<Stored>>,
    seen: Arc<Mutex<Vec<String>>>,
}

impl SignIns {
    pub fn new(home: &Home) -> Self {
        Self {
            file: Arc::new(KeyFile::new(home, "mcp.json")),
            seen: Arc::default(),
        }
    }

    /// Returns whether the user was signed in.
    pub fn forget(&self, url: &str) -> Result<bool, String> {
        let was_signed_in = self.get(url)?.is_some();
        if was_signed_in {
            self.file.change(|stored| _ = stored.servers.remove(url))?;
        }
        Ok(was_signed_in)
    }

    /// Every secret that is saved, so that it can be masked.
    pub fn values(&self) -> Result<Vec<String>, String> {
        let servers = self.file.read()?.servers;
        Ok(servers.values().flat_map(Saved::secrets).collect())
    }

    /// The secrets that this process has used. A refresh adds to them in the middle of a call.
    pub fn in_use(&self) -> Arc<Mutex<Vec<String>>> {
        self.seen.clone()
    }

    pub(super) fn get(&self, url: &str) -> Result<Option<Saved>, String> {
        let saved = self.file.read()?.servers.remove(url);
        Ok(saved.inspect(|saved| self.note(saved)))
    }

    pub(super) fn entry(&self, url: &str, client_secret: Option<String>) -> Entry {
        Entry {
            sign_ins: self.clone(),
            url: url.to_owned(),
            client_secret,
        }
    }

    fn note(&self, saved: &Saved) {
        let (mut seen, mut secrets) = (lock(&self.seen), saved.secrets());
        secrets.retain(|secret| !seen.contains(secret));
        seen.append(&mut secrets);
    }
}

/// One server's place in the file.
pub(super) struct Entry {
    sign_ins: SignIns,
    url: String,
    client_secret: Option<String>,
}

#[async_trait]
impl CredentialStore for Entry {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let saved = self.sign_ins.get(&self.url);
        let saved = saved.map_err(AuthError::CredentialStoreError)?;
        Ok(saved.map(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let saved = Saved {
            credentials,
            client_secret: self.client_secret.clone(),
        };
        self.sign_ins.note(&saved);
        let insert = |stored: &mut Stored| _ = stored.servers.insert(self.url.clone(), saved);
        let changed = self.sign_ins.file.change(insert);
        changed.map_err(AuthError::CredentialStoreError)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        let forgotten = self.sign_ins.forget(&self.url);
        forgotten.map(drop).map_err(AuthError::CredentialStoreError)
    }

    /// A refresh token may work only once, so two agents must not both spend it.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let path = self.sign_ins.file.path().with_extension("lock");
        let locked = tokio::task::spawn_blocking(move || {
            let file = files::open_private(&path)?;
            file.lock().map(|()| file)
        });
        match locked.await.map_err(io::Error::other).flatten() {
            Ok(file) => Ok(Some(CredentialRefreshGuard::new(file))),
            Err(error) => Err(AuthError::CredentialStoreError(
                self.sign_ins.file.unwritable(&error),
            )),
        }
    }
}
