//! OpenRouter's sign-in: the browser brings a code, which only we can exchange for a key (PKCE).

use std::{io, net::Ipv4Addr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use futures::{StreamExt, stream::FuturesUnordered};
use reqwest::Url;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::{Models, Server, ServerError};

const PROVIDER: &str = "openrouter";
const MAX_REQUEST_BYTES: u64 = 64 << 10;

pub struct SignIn {
    /// For the user to open.
    pub url: Url,
    server: Server,
    listener: TcpListener,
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
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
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
        // Browsers open connections that they may never use.
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    visits.extend(accepted.map(|(socket, _)| self.answer(socket)));
                }
                Some(visit) = visits.next() => if let Some(code) = visit {
                    return code;
                },
            }
        }
    }

    async fn answer(&self, mut socket: TcpStream) -> Option<String> {
        let mut lines = BufReader::new((&mut socket).take(MAX_REQUEST_BYTES)).lines();
        let first = lines.next_line().await.ok()??;
        while !lines.next_line().await.ok()??.is_empty() {}
        let url = Url::parse(&format!("http://localhost{}", first.split(' ').nth(1)?)).ok()?;
        let code = code_in(&url).filter(|_| url.path() == self.callback_path);
        let (status, text) = match code {
            Some(_) => ("200 OK", "You can close this page and go back to agent."),
            None => ("404 Not Found", "Not signed in. Go back to agent."),
        };
        let length = text.len();
        let head = format!("content-type: text/plain\r\ncontent-length: {length}");
        let response = format!("HTTP/1.1 {status}\r\n{head}\r\nconnection: close\r\n\r\n{text}");
        _ = socket.write_all(response.as_bytes()).await;
        code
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
