//! A provider over HTTP: sends a request, reads the reply, and tries again where that may help.

use std::sync::OnceLock;

use agent_core::{Completion, Delta, ModelRequest, OnDelta, Provider, ProviderError};
use agent_protocol::Origin;
use agent_system::http;
use async_trait::async_trait;
use bytes::Bytes;
use futures::StreamExt;
use reqwest::{Response, header::CONTENT_TYPE};

use crate::{
    config::Endpoint,
    fault::{Fault, MAX_REPORT_BYTES, Report},
    retry::{self, Hint},
    stream,
};

pub(crate) struct Client {
    endpoint: Endpoint,
    http: OnceLock<Result<reqwest::Client, String>>,
}

impl Client {
    pub(crate) fn new(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            http: OnceLock::new(),
        }
    }

    fn http(&self) -> Result<&reqwest::Client, ProviderError> {
        let client = self.http.get_or_init(|| {
            let builder = http::client().map_err(|error| error.to_string())?;
            // This covers the wait for the headers, and then each wait for more of the body.
            let builder = builder.read_timeout(self.endpoint.idle_timeout);
            builder.build().map_err(|error| http::root_cause(&error))
        });
        client.as_ref().map_err(|error| {
            ProviderError::Failed(format!("The HTTP client could not be set up: {error}."))
        })
    }

    async fn attempt(
        &self,
        http: &reqwest::Client,
        body: Bytes,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, Fault> {
        let request = http.post(self.endpoint.url.clone());
        let request = request.headers(self.endpoint.headers.clone()).body(body);
        let response = request.send().await?;
        if !response.status().is_success() {
            return Err(Fault::Reported(report(response).await));
        }
        let media_type = response.headers().get(CONTENT_TYPE);
        let media_type = media_type.and_then(|value| value.to_str().ok());
        let promises_events = media_type.is_some_and(|name| name.contains("event-stream"));
        let mut body = response.bytes_stream().map(|chunk| Ok(chunk?)).boxed();
        let decoder = self.endpoint.protocol.decoder();
        let completion = stream::read(&mut body, promises_events, decoder, on_delta).await?;
        stream::release(body);
        Ok(completion)
    }
}

#[async_trait]
impl Provider for Client {
    fn origin(&self) -> &Origin {
        &self.endpoint.model.origin
    }

    fn context_window(&self) -> u64 {
        self.endpoint.model.context_window
    }

    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError> {
        let (endpoint, http) = (&self.endpoint, self.http()?);
        let body = endpoint.protocol.encode(&endpoint.model, request);
        let body = Bytes::from(body.map_err(unencodable)?);
        let mut failures = 0;
        let mut completion = loop {
            let fault = match self.attempt(http, body.clone(), on_delta).await {
                Ok(completion) => break completion,
                Err(fault) => fault,
            };
            failures += 1;
            let wait = retry::wait(&fault, failures).filter(|_| failures <= endpoint.retries);
            let wait = wait.ok_or_else(|| fault.explain(endpoint))?;
            on_delta(Delta::Retry {
                attempt: failures,
                wait,
                error: fault.describe(endpoint),
            });
            tokio::time::sleep(wait).await;
        };
        let content = &mut completion.content;
        let sealed = endpoint.protocol.seal(&endpoint.model, request, content);
        sealed.map_err(unencodable)?;
        Ok(completion)
    }
}

fn unencodable(error: serde_json::Error) -> ProviderError {
    ProviderError::Failed(format!("The request could not be encoded: {error}."))
}

/// What a response with an error status says. The status stands even if the body breaks off.
async fn report(mut response: Response) -> Report {
    let mut body = Vec::new();
    while body.len() < MAX_REPORT_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    Report::of_response(
        response.status().as_u16(),
        Hint::from_headers(response.headers()),
        &String::from_utf8_lossy(&body),
    )
}
