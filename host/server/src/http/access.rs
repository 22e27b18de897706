//! Who may call: the token, and the `Host` and `Origin` that keep other sites' pages out.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use agent_runtime::Error;
use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::error::{Failure, Kind};

/// It has no `Debug`, so that no log can show it.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    /// `None` if a header could not carry it.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        let fits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        fits.then(|| Self(text.into()))
    }

    pub fn generate() -> Result<Self, Error> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::Failed(format!(
                "cannot make a token: {error}. Set AGENT_SERVE_TOKEN"
            ))
        })?;
        Ok(Self(hex::encode(bytes).into()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    fn is_in(&self, authorization: &HeaderValue) -> bool {
        let text = authorization.to_str().unwrap_or_default();
        text.split_once(' ').is_some_and(|(scheme, given)| {
            let is_same = given.trim().as_bytes().ct_eq(self.0.as_bytes());
            scheme.eq_ignore_ascii_case("bearer") && is_same.into()
        })
    }
}

pub(super) async fn token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let authorization = request.headers().get(header::AUTHORIZATION);
    if !authorization.is_some_and(|given| token.is_in(given)) {
        let advice = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, with \
            AGENT_SERVE_TOKEN or the token that the server printed.";
        return Failure::new(Kind::Unauthorized, advice).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

/// What the server may be called. Any other name could be one that a page has pointed at it.
#[derive(Clone)]
pub(super) struct Hosts {
    is_loopback: bool,
    names: Arc<[String]>,
}

impl Hosts {
    pub(super) fn new(address: SocketAddr, mut names: Vec<String>) -> Self {
        names.push("localhost".to_owned());
        Self {
            is_loopback: address.ip().is_loopback(),
            names: names.into(),
        }
    }

    /// The port is not compared, since a tunnel or a container changes it.
    fn allow(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        let is_named = |name: &String| name.eq_ignore_ascii_case(authority.host());
        address.is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified() || !self.is_loopback)
            || self.names.iter().any(is_named)
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let text = |name| Some(headers.get(name)?.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        let is_own = |origin: &str| {
            let site = origin.split_once("://").map(|(_, site)| site);
            site.is_some_and(|site| site.eq_ignore_ascii_case(host))
        };
        let problem = if !self.allow(host) {
            "The `Host` is not one of this server's. Add its name with --allow-host."
        } else if !text(header::ORIGIN).is_none_or(is_own) {
            "Pages of other origins may not call this server. Serve the page from the same one."
        } else {
            return Ok(());
        };
        Err(Failure::new(Kind::Forbidden, problem))
    }
}

pub(super) async fn host(
    State(hosts): State<Hosts>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    hosts.check(request.headers())?;
    Ok(next.run(request).await)
}
