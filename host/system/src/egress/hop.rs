//! One request of those that following redirects makes, and how it leads to the next.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, Method, StatusCode, header};
use url::Url;

use super::{EgressError, pattern::is_http};

/// They say where a request goes or how it is framed, which is for the client alone to say.
const CONNECTION_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
const BODY_HEADERS: [HeaderName; 4] = [
    header::CONTENT_ENCODING,
    header::CONTENT_LANGUAGE,
    header::CONTENT_LOCATION,
    header::CONTENT_TYPE,
];

/// It holds only what the plugin gave, and never a credential.
pub(super) struct Hop {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

impl Hop {
    pub(super) fn first(request: http::Request<Bytes>) -> Result<Self, EgressError> {
        let (mut parts, body) = request.into_parts();
        // One opens a tunnel, and the other asks to have the credential sent back.
        let method = parts.method.as_str().to_ascii_uppercase();
        if matches!(method.as_str(), "CONNECT" | "TRACE") {
            let reason = format!("the method {method} is not allowed");
            return Err(EgressError::Refused(reason));
        }
        for name in CONNECTION_HEADERS {
            parts.headers.remove(name);
        }
        Ok(Self {
            method: parts.method,
            url: checked(Url::parse(&parts.uri.to_string()))?,
            headers: parts.headers,
            body,
        })
    }

    /// Becomes the request that a redirect to `location` asks for.
    pub(super) fn follow(&mut self, status: StatusCode, location: &str) -> Result<(), EgressError> {
        let url = checked(self.url.join(location))?;
        let becomes_get = match status {
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            _ => false,
        };
        if becomes_get {
            self.method = Method::GET;
            self.body = Bytes::new();
            for name in BODY_HEADERS {
                self.headers.remove(name);
            }
        }
        if url.origin() != self.url.origin() {
            self.headers.remove(header::AUTHORIZATION);
            self.headers.remove(header::COOKIE);
        }
        self.url = url;
        Ok(())
    }

    pub(super) fn request(&self) -> reqwest::Request {
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        *request.headers_mut() = self.headers.clone();
        if !self.body.is_empty() {
            *request.body_mut() = Some(self.body.clone().into());
        } else if matches!(self.method, Method::POST | Method::PUT | Method::PATCH) {
            // Many servers answer 411 to these without a length.
            let headers = request.headers_mut();
            headers.insert(header::CONTENT_LENGTH, 0.into());
        }
        request
    }
}

/// Where a reply redirects to, if it does.
pub(super) fn location(response: &reqwest::Response) -> Option<String> {
    let redirects = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let location = response.headers().get(header::LOCATION)?;
    redirects.then(|| String::from_utf8_lossy(location.as_bytes()).into_owned())
}

pub(super) fn is_connection_header(name: &HeaderName) -> bool {
    CONNECTION_HEADERS.contains(&name.as_str())
}

fn checked(url: Result<Url, url::ParseError>) -> Result<Url, EgressError> {
    let reason = match url {
        Err(error) => format!("the URL is not valid: {error}"),
        Ok(url) if !is_http(&url) => "the URL must start with http:// or https://".into(),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            "the URL holds a user name or password; send it in a header instead".into()
        }
        Ok(url) => return Ok(url),
    };
    Err(EgressError::Refused(reason))
}
