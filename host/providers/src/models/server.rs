//! Requests to a provider's server for anything but a reply.

use std::time::Duration;

use agent_system::http;
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;

use crate::{
    config::{ConfigError, Endpoint},
    fault::{Cause, Report, quote},
    retry::Hint,
};

const PATIENCE: Duration = Duration::from_secs(15);
const MAX_BYTES: usize = 16 << 20;

/// Each holds a whole message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ServerError {
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    KeyRejected(String),
    /// It has no such route, or answers there with something else.
    #[error("{0}")]
    NotOffered(String),
    #[error("{0}")]
    Failed(String),
}

impl From<ConfigError> for ServerError {
    fn from(error: ConfigError) -> Self {
        Self::Failed(error.to_string())
    }
}

pub(super) struct Server {
    pub(super) endpoint: Endpoint,
    http: reqwest::Client,
}

impl Server {
    pub(super) fn new(endpoint: Endpoint) -> Result<Self, ServerError> {
        let http = endpoint.http_client().map_err(ServerError::Failed)?;
        Ok(Self { endpoint, http })
    }

    /// A route below the base URL.
    pub(super) fn url(&self, route: &str) -> Url {
        let mut url = self.endpoint.base.clone();
        url.set_path(&format!("{}{route}", url.path().trim_end_matches('/')));
        url
    }

    /// A route beside the base URL's `/v1`, where servers have routes of their own.
    pub(super) fn own_url(&self, route: &str) -> Url {
        let mut url = self.endpoint.base.clone();
        let root = url.path().trim_end_matches('/').trim_end_matches("/v1");
        url.set_path(&format!("{root}{route}"));
        url
    }

    pub(super) async fn get(&self, url: Url) -> Result<Value, ServerError> {
        self.json(self.http.get(url)).await
    }

    pub(super) fn post(&self, route: &str, body: &Value) -> RequestBuilder {
        self.http.post(self.url(route)).body(body.to_string())
    }

    pub(super) async fn json(&self, request: RequestBuilder) -> Result<Value, ServerError> {
        let response = self.send(request.timeout(PATIENCE)).await?;
        let route = response.url().path().to_owned();
        serde_json::from_slice(&self.body(response).await?).map_err(|_| self.lacks(&route))
    }

    /// A response whose status is a success.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, ServerError> {
        let request = request.headers(self.endpoint.headers.clone());
        let response = request.send().await.map_err(|it| self.unreachable(it))?;
        let (status, route) = (response.status(), response.url().path().to_owned());
        if status.is_success() {
            return Ok(response);
        }
        let body = self.body(response).await.unwrap_or_default();
        let body = String::from_utf8_lossy(&body);
        let report = Report::of_response(status.as_u16(), Hint::default(), &body);
        let words = self.quote(&report.words);
        let said = format!("{} answered {}: {words}.", self.name(), status.as_u16());
        Err(match status {
            _ if matches!(report.cause, Cause::Key | Cause::Forbidden) => {
                ServerError::KeyRejected(format!("{said}\n{}", self.endpoint.key_advice))
            }
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => self.lacks(&route),
            _ => ServerError::Failed(format!("{said} Try again, or check the server's log.")),
        })
    }

    async fn body(&self, mut response: Response) -> Result<Vec<u8>, ServerError> {
        let mut body = Vec::new();
        while body.len() <= MAX_BYTES
            && let Some(chunk) = response.chunk().await.map_err(|it| self.unreachable(it))?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    pub(super) fn name(&self) -> &str {
        &self.endpoint.model.origin.provider
    }

    /// The server's words, fit for the middle of a sentence.
    pub(super) fn quote(&self, words: &str) -> String {
        let words = quote(&self.endpoint.redact(words));
        words.trim_end_matches('.').to_owned()
    }

    pub(super) fn lacks(&self, route: &str) -> ServerError {
        let (name, source) = (self.name(), &self.endpoint.url_source);
        ServerError::NotOffered(format!(
            "{name} does not answer at {route} as such a server should. Check {source}."
        ))
    }

    pub(super) fn unreachable(&self, error: reqwest::Error) -> ServerError {
        let proxy = match self.endpoint.proxy_is_set {
            true => " To bypass your proxy, list the host in NO_PROXY.",
            false => "",
        };
        ServerError::Unreachable(format!(
            "{} could not be reached at {}: {}. \
             Check that the server is up and {} is right.{proxy}",
            self.name(),
            self.endpoint.base.origin().ascii_serialization(),
            http::root_cause(&error.without_url()),
            self.endpoint.url_source,
        ))
    }
}
