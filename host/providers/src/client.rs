//! A provider over HTTP: sends a request, reads the reply, and tries again where that may help.

use std::{
    sync::{Mutex, OnceLock},
    time::Duration,
};

use agent_core::{Completion, Delta, ModelRequest, OnDelta, Provider, ProviderError, lock};
use agent_protocol::Origin;
use async_trait::async_trait;
use bytes::Bytes;
use futures::StreamExt;
use reqwest::{Response, header::CONTENT_TYPE};

use crate::{
    concessions::Concessions,
    config::Endpoint,
    fault::{Fault, MAX_REPORT_BYTES, Report},
    retry::{self, Hint},
    stream,
    wire::Earlier,
};

pub(crate) struct Client {
    endpoint: Endpoint,
    http: OnceLock<Result<reqwest::Client, String>>,
    concessions: Mutex<Concessions>,
    earlier: Mutex<Earlier>,
}

impl Client {
    pub(crate) fn new(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            http: OnceLock::new(),
            concessions: Mutex::default(),
            earlier: Mutex::default(),
        }
    }

    fn http(&self) -> Result<&reqwest::Client, ProviderError> {
        let client = self.http.get_or_init(|| self.endpoint.http_client());
        client
            .as_ref()
            .map_err(|error| ProviderError::Failed(error.clone()))
    }

    /// Repeats the request for as long as its failures may pass.
    async fn persist(
        &self,
        http: &reqwest::Client,
        body: Bytes,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, Fault> {
        let mut failures = 0;
        loop {
            let fault = match self.attempt(http, body.clone(), on_delta).await {
                Ok(completion) => return Ok(completion),
                Err(fault) => fault,
            };
            failures += 1;
            let error = fault.describe(&self.endpoint);
            if !retry::pause(&fault, error, failures, self.endpoint.retries, on_delta).await {
                return Err(fault);
            }
        }
    }

    async fn attempt(
        &self,
        http: &reqwest::Client,
        body: Bytes,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, Fault> {
        tracing::debug!(to = self.endpoint.address(), bytes = body.len(), "request");
        let request = http.post(self.endpoint.url.clone());
        let request = request.headers(self.endpoint.headers.clone()).body(body);
        let response = request.send().await?;
        tracing::debug!(status = response.status().as_u16(), "response");
        if !response.status().is_success() {
            return Err(Fault::Reported(report(response).await));
        }
        let media_type = response.headers().get(CONTENT_TYPE);
        let media_type = media_type.and_then(|value| value.to_str().ok());
        let promises_events =
            media_type.is_some_and(|name| name.contains("event-stream") || name.contains("ndjson"));
        let mut body = response.bytes_stream().map(|chunk| Ok(chunk?)).boxed();
        let protocol = self.endpoint.protocol;
        let (framing, decoder) = (protocol.framing(), protocol.decoder(&self.endpoint.model));
        let completion =
            stream::read(&mut body, framing, promises_events, decoder, on_delta).await?;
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
        let may_think = endpoint.model.facts.thinks != Some(false);
        let mut concessions = lock(&self.concessions).clone();
        loop {
            let messages = concessions.messages(request.messages);
            let declared = concessions.tools(request);
            let mut sent = match &declared {
                Some(tools) => request.with_tools(tools, &[]),
                None => request,
            };
            sent.messages = &messages;
            sent.effort = concessions.effort(request.effort.filter(|_| may_think));
            let (protocol, model) = (endpoint.protocol, &endpoint.model);
            let body = protocol.encode(&mut lock(&self.earlier), model, sent);
            let body = body.map_err(unencodable)?.into();
            let fault = match self.persist(http, body, on_delta).await {
                Ok(mut completion) => {
                    // Only now is it clear that they were what the server wanted.
                    *lock(&self.concessions) = concessions;
                    let content = &mut completion.content;
                    let sealed = protocol.seal(model, sent, content);
                    return sealed.map(|()| completion).map_err(unencodable);
                }
                Err(fault) => fault,
            };
            let concession = concessions.make(&fault, sent, self.origin());
            let concession = concession.ok_or_else(|| fault.explain(endpoint))?;
            on_delta(Delta::Retry {
                attempt: 1,
                wait: Duration::ZERO,
                error: format!("{} {concession}", fault.describe(endpoint)),
            });
        }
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
