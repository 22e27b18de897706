//! OpenRouter's sign-in: the browser brings a code, which only we can exchange for a key (PKCE).

use std::io;

use agent_system::loopback::Callback;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::Url;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Models, Server, ServerError};

const PROVIDER: &str = "openrouter";

pub struct SignIn {
    /// For the user to open.
    pub url: Url,
    server: Server,
    listener: Callback,
    /// Only the browser that was sent to `url` knows it.
    callback_path: String,
    verifier: String,
}

impl Models {
    pub fn can_sign_in(provider: &str) -> bool {
        provider == PROVIDER
    }

    pub async fn sign_in(&self) -> Result<SignIn, ServerError> {
        // The exchange takes no key, but there is no endpoint without one.
        let mut models = self.clone();
        models.set_key(PROVIDER, "none")?;
        let mut server = models.server(PROVIDER)?;
        server.endpoint.headers.remove("authorization");

        let failed = |error: io::Error| {
            ServerError::Failed(format!("The sign-in cannot start: {error}. Paste a key."))
        };
        let listener = Callback::bind(0).await.map_err(failed)?;
        let port = listener.port;
        let verifier = unguessable().map_err(failed)?;
        let callback_path = format!("/{}", &unguessable().map_err(failed)?[..12]);
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
        let callback = format!("http://localhost:{port}{callback_path}");
        let mut url = server.endpoint.base.clone();
        url.set_path("/auth");
        url.query_pairs_mut()
            .append_pair("callback_url", &callback)
            .append_pair("code_challenge", &challenge)
            .append_pair("code_challenge_method", "S256");
        Ok(SignIn {
            url,
            server,
            listener,
            callback_path,
            verifier,
        })
    }
}

impl SignIn {
    /// Waits for the browser to come back with a code.
    pub async fn code(&self) -> String {
        let read = |url: &Url| code_in(url).filter(|_| url.path() == self.callback_path);
        self.listener.visit(read).await
    }

    /// The key for a code, or for the address that the browser ended at.
    pub async fn exchange(&self, code: &str) -> Result<String, ServerError> {
        let in_address = Url::parse(code).ok().as_ref().and_then(code_in);
        let body = json!({
            "code": in_address.as_deref().unwrap_or(code.trim()),
            "code_verifier": self.verifier,
            "code_challenge_method": "S256",
        });
        let answer = match self
            .server
            .json(self.server.post("/auth/keys", &body))
            .await
        {
            Err(error @ ServerError::Unreachable(_)) => return Err(error),
            answer => answer.unwrap_or_default(),
        };
        answer["key"].as_str().map(str::to_owned).ok_or_else(|| {
            let problem = "OpenRouter gave no key for that code, which works once and for ten \
                minutes. Sign in again, or paste a key.";
            ServerError::Failed(problem.to_owned())
        })
    }
}

fn unguessable() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

fn code_in(url: &Url) -> Option<String> {
    let (_, code) = url.query_pairs().find(|(name, _)| name == "code")?;
    Some(code.into_owned())
}
