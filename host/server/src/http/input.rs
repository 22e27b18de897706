//! Reads what a request brings, within the limits, and fails in the API's own form.

use std::{sync::Arc, time::Duration};

use agent_protocol::{Part, Prompt, image};
use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, FromRequestParts, Query, RawPathParams, Request},
    http::request::Parts,
    middleware::Next,
    response::Response,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    error::{Failure, Kind},
    threads::{Thread, Threads},
};

const MAX_BODY: u64 = 16 << 20;
/// A client that is still sending would miss the 413, so for this long the rest is thrown away.
const DRAINING: Duration = Duration::from_secs(3);
const MAX_PAGE: usize = 1000;

/// A client that leaves must not stop a change half-way.
pub(super) async fn outlast_the_client(request: Request, next: Next) -> Result<Response, Failure> {
    tokio::spawn(next.run(request)).await.map_err(|error| {
        let message = format!("The request failed: {error}. Try again.");
        Failure::new(Kind::Failed, message)
    })
}

pub(super) async fn bytes(body: Body) -> Result<Vec<u8>, Failure> {
    let announced = body.size_hint().lower();
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while announced.max(bytes.len() as u64) <= MAX_BODY {
        let Some(chunk) = chunks.next().await else {
            return Ok(bytes);
        };
        let broken = |why| Failure::invalid(format!("The body broke off: {why}. Send it again."));
        bytes.extend_from_slice(&chunk.map_err(broken)?);
    }
    let drain = async { while let Some(Ok(_)) = chunks.next().await {} };
    _ = tokio::time::timeout(DRAINING, drain).await;
    let message = format!("The body is over {} MiB. Send less.", MAX_BODY >> 20);
    Err(Failure::new(Kind::TooLarge, message))
}

/// A body of JSON, whatever its `Content-Type`. No body is the same as `{}`.
pub(super) struct Input<T>(pub(super) T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Input<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        let bytes = bytes(request.into_body()).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let json = match json.trim_ascii() {
            [] => &b"{}"[..],
            json => json,
        };
        serde_json::from_slice(json).map(Self).map_err(|error| {
            let error = error.to_string();
            Failure::invalid(format!(
                "The body is not the JSON that this route takes: {error:.300}. See /openapi.json."
            ))
        })
    }
}

/// The query's parameters.
pub(super) struct Parameters<T>(pub(super) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let Query(parameters) = Query::try_from_uri(&parts.uri)
            .map_err(|error| Failure::invalid(format!("{error}. See /openapi.json.")))?;
        Ok(Self(parameters))
    }
}

#[derive(Deserialize)]
pub(super) struct Page {
    cursor: Option<String>,
    limit: Option<usize>,
}

impl Page {
    pub(super) fn limit(&self, default: usize) -> Result<usize, Failure> {
        match self.limit.unwrap_or(default) {
            limit @ 1..=MAX_PAGE => Ok(limit),
            _ => Err(Failure::invalid(format!(
                "`limit` is out of range. Give 1 to {MAX_PAGE}."
            ))),
        }
    }

    pub(super) fn cursor<T>(
        &self,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let wrong = || Failure::invalid("That is no cursor. Give the `next` of the page before.");
        let cursor = self.cursor.as_deref().filter(|cursor| !cursor.is_empty());
        cursor.map(|text| parse(text).ok_or_else(wrong)).transpose()
    }
}

impl FromRequestParts<Arc<Threads>> for Thread {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, all: &Arc<Threads>) -> Result<Self, Failure> {
        let path = RawPathParams::from_request_parts(parts, all).await;
        let id = path.iter().flatten().next().map(|(_, id)| id);
        all.find(id.unwrap_or_default())
    }
}

/// A client cannot send context, which the model would take for the agent's own words.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Sent {
    Text { text: String },
    Image { data: String },
}

/// `content` is text, or a list of parts.
pub(super) fn prompt(content: Value) -> Result<Prompt, Failure> {
    let sent = match content {
        Value::String(text) => vec![Sent::Text { text }],
        parts => serde_json::from_value(parts).map_err(|error| {
            let error = error.to_string();
            Failure::invalid(format!(
                "`content` is wrong: {error:.300}. Give text, or a list of text and image parts."
            ))
        })?,
    };
    let mut parts = Vec::new();
    for part in sent {
        match part {
            Sent::Text { text } if text.trim().is_empty() => {}
            Sent::Text { text } => parts.push(Part::text(text)),
            Sent::Image { mut data } => {
                // `base64` breaks its lines.
                data.retain(|c| !c.is_ascii_whitespace());
                let bytes = BASE64_STANDARD.decode(data).map_err(|_| {
                    Failure::invalid("An image's `data` is not base64. Encode the file's bytes.")
                })?;
                parts.push(picture(&bytes)?);
            }
        }
    }
    match parts.is_empty() {
        true => Err(Failure::invalid(
            "`content` is empty. Give text or an image.",
        )),
        false => Ok(parts.into()),
    }
}

pub(super) fn picture(bytes: &[u8]) -> Result<Part, Failure> {
    let kind = match bytes.len() as u64 > image::MAX_BYTES {
        true => Kind::TooLarge,
        false => Kind::Invalid,
    };
    let refuse = |why| Failure::new(kind, format!("The image is refused: {why}. Send another."));
    image::part(bytes).map_err(refuse)
}
