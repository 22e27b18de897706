//! HTTP on behalf of a plugin: to the hosts that it was granted, with secrets that it never sees.

mod address;
mod hop;
mod network;
mod pattern;
mod secret;
#[cfg(test)]
mod tests;

use std::net::IpAddr;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, future, stream};
use http::{HeaderName, HeaderValue, header};
use http_body_util::{BodyExt, StreamBody, combinators::UnsyncBoxBody};
use url::Url;

use self::{
    address::Reach,
    hop::Hop,
    network::{Fault, Network},
    secret::Scrubber,
};
pub use self::{
    pattern::HostPattern,
    secret::{Credential, Secret},
};
use crate::http::root_cause;

const MAX_REDIRECTS: usize = 5;

/// A reply as it arrives, with the secrets masked.
pub type Body = UnsyncBoxBody<Bytes, EgressError>;

/// How the refusal of a private address ends.
pub const MANIFEST_ADVICE: &str = ", which is allowed only if `capabilities.http` names it as the \
    URL does, by address or as localhost, or takes the host from a setting";

/// Why a request gave no reply. It never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EgressError {
    /// No pattern matches. `host` is the manifest entry that would.
    #[error("the host {host} is not declared")]
    Undeclared { host: String },
    /// It is against a rule, which this clause states.
    #[error("{0}")]
    Refused(String),
    /// It was allowed, and went wrong as this clause states.
    #[error("{0}")]
    Failed(String),
}

/// One plugin's way out to the network.
pub struct Egress {
    allowed: Vec<HostPattern>,
    credentials: Vec<Credential>,
    network: Network,
}

impl Egress {
    /// It does no I/O. A credential does not by itself allow its host.
    pub fn new(allowed: Vec<HostPattern>, credentials: Vec<Credential>) -> Self {
        Self {
            allowed,
            credentials,
            network: Network::system(),
        }
    }

    /// Follows redirects, and judges each afresh. `veto` gives any reason of the caller's to refuse
    /// a URL. The caller sets the deadline.
    pub async fn send(
        &self,
        request: http::Request<Bytes>,
        veto: impl Fn(&Url) -> Option<String>,
    ) -> Result<http::Response<Body>, EgressError> {
        self.follow(request, veto).await.map_err(|mut error| {
            let (EgressError::Undeclared { host: text }
            | EgressError::Refused(text)
            | EgressError::Failed(text)) = &mut error;
            *text = Scrubber::new(&self.credentials, None).text(text);
            error
        })
    }

    async fn follow(
        &self,
        request: http::Request<Bytes>,
        veto: impl Fn(&Url) -> Option<String>,
    ) -> Result<http::Response<Body>, EgressError> {
        let mut hop = Hop::first(request)?;
        if !self.credentials.is_empty() {
            // A secret could not be found in a reply that is compressed or comes in pieces.
            let identity = HeaderValue::from_static("identity");
            hop.headers.insert(header::ACCEPT_ENCODING, identity);
            hop.headers.remove(header::RANGE);
            hop.headers.remove(header::IF_RANGE);
        }
        for _ in 0..=MAX_REDIRECTS {
            if let Some(reason) = veto(&hop.url) {
                return Err(EgressError::Refused(reason));
            }
            let response = self.exchange(&hop).await?;
            let Some(location) = hop::location(&response) else {
                return self.scrubbed(&hop.url, response);
            };
            hop.follow(response.status(), &location)?;
            let strays = |c: &Credential| c.secret.is_in(&location) && !c.host.matches(&hop.url);
            if self.credentials.iter().any(strays) {
                let reason = "a redirect would carry a secret to another host";
                return Err(EgressError::Refused(reason.into()));
            }
        }
        let reason = format!("the request was redirected more than {MAX_REDIRECTS} times");
        Err(EgressError::Failed(reason))
    }

    async fn exchange(&self, hop: &Hop) -> Result<reqwest::Response, EgressError> {
        let url = &hop.url;
        let host = HostPattern::naming(url).map(|pattern| pattern.to_string());
        let host = host.ok_or_else(|| EgressError::Refused("the URL has no valid host".into()))?;
        let matching = self.allowed.iter().filter(|pattern| pattern.matches(url));
        let Some(mut reach) = matching.map(HostPattern::reach).max() else {
            return Err(EgressError::Undeclared { host });
        };
        let in_clear = url.scheme() == "http" && self.credentials_for(url).next().is_some();
        if in_clear {
            if reach == Reach::Public {
                return Err(needs_https(&host));
            }
            if self.network.proxy_for(url).is_some() {
                return Err(EgressError::Refused(format!(
                    "the secret for {host} would pass a proxy unencrypted; \
                     use https://, or add the host to NO_PROXY if it is this machine"
                )));
            }
            reach = Reach::Loopback;
        }
        let mut request = hop.request();
        for credential in self.credentials_for(url) {
            let (name, value) = to_header(credential)?;
            request.headers_mut().insert(name, value);
        }
        let response = self.network.execute(request, reach).await;
        response.map_err(|fault| match fault {
            Fault::OutOfReach(_) if in_clear => needs_https(&host),
            Fault::OutOfReach(address) => out_of_reach(&host, address, reach),
            Fault::Failed(cause) => {
                EgressError::Failed(format!("the request to {host} failed: {cause}"))
            }
        })
    }

    fn credentials_for(&self, url: &Url) -> impl Iterator<Item = &Credential> {
        self.credentials.iter().filter(|c| c.host.matches(url))
    }

    fn scrubbed(
        &self,
        url: &Url,
        response: reqwest::Response,
    ) -> Result<http::Response<Body>, EgressError> {
        let mut encodings = response.headers().get_all(header::CONTENT_ENCODING).iter();
        let is_encoded = encodings.any(|name| !name.as_bytes().eq_ignore_ascii_case(b"identity"));
        if is_encoded && self.credentials_for(url).next().is_some() {
            let reason = "the server compressed its reply though asked not to, \
                so the secret could not be removed from it";
            return Err(EgressError::Refused(reason.into()));
        }
        let scrubber = Scrubber::new(&self.credentials, Some(url));
        let (status, headers) = (response.status(), scrubber.headers(response.headers()));
        let mut scrubbed = http::Response::new(scrubbed_body(response, scrubber));
        *scrubbed.status_mut() = status;
        *scrubbed.headers_mut() = headers;
        Ok(scrubbed)
    }
}

fn scrubbed_body(response: reqwest::Response, scrubber: Scrubber) -> Body {
    let chunks = stream::try_unfold(Some((response, scrubber)), async |open| {
        let Some((mut response, mut scrubber)) = open else {
            return Ok(None);
        };
        match response.chunk().await {
            Ok(Some(chunk)) => Ok(Some((scrubber.push(&chunk), Some((response, scrubber))))),
            Ok(None) => Ok(Some((scrubber.finish(), None))),
            Err(error) => {
                let cause = scrubber.text(&root_cause(&error.without_url()));
                Err(EgressError::Failed(format!("the reply broke off: {cause}")))
            }
        }
    });
    let chunks = chunks.try_filter(|chunk| future::ready(!chunk.is_empty()));
    let frames = chunks.map_ok(|chunk| http_body::Frame::data(chunk.into()));
    StreamBody::new(frames.fuse()).boxed_unsync()
}

fn to_header(credential: &Credential) -> Result<(HeaderName, HeaderValue), EgressError> {
    let Credential { host, header, .. } = credential;
    let fault = |problem: &str| EgressError::Refused(format!("the secret for {host} {problem}"));
    let name = HeaderName::try_from(header).ok();
    let name = name.filter(|name| !hop::is_connection_header(name));
    let name = name.ok_or_else(|| fault(&format!("cannot be sent in the header {header:?}")))?;
    let value = credential.value();
    let value = value.ok_or_else(|| fault("holds a line break or control character"))?;
    Ok((name, value))
}

fn needs_https(host: &str) -> EgressError {
    EgressError::Refused(format!(
        "the secret for {host} is sent only over HTTPS or to this machine; use https://"
    ))
}

fn out_of_reach(host: &str, address: IpAddr, reach: Reach) -> EgressError {
    EgressError::Refused(match reach {
        Reach::Loopback => format!("{host} leads to {address}, which is not this machine"),
        _ => format!("{host} leads to the private address {address}{MANIFEST_ADVICE}"),
    })
}
