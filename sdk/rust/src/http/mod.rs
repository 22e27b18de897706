//! A blocking client for the hosts that the manifest's `http` names.
//!
//! The host follows redirects, and adds the manifest's `secrets`, which the plugin never sees.
//!
//! ```no_run
//! # fn main() -> agent_plugin::Result<()> {
//! let response = agent_plugin::http::Request::get("https://api.example.com/today").send()?;
//! let forecast: serde_json::Value = response.success()?.json()?;
//! # Ok(()) }
//! ```

mod stream;
#[cfg(target_arch = "wasm32")]
mod wasi;

use serde::{Serialize, de::DeserializeOwned};
pub(crate) use stream::Chunks;
pub use stream::{Event, Stream};
#[cfg(target_arch = "wasm32")]
use wasi::open;

#[cfg(not(target_arch = "wasm32"))]
use crate::testing::imports::open;
use crate::{Error, compaction::cut};

/// A request to send.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// The whole of it, with any query.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Perhaps empty.
    pub body: Vec<u8>,
}

impl Request {
    /// A request with any method. Pass text that goes into `url` through [`encode`].
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        Self {
            method: method.to_owned(),
            url: url.into(),
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    /// A `GET`.
    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    /// A `POST`.
    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Sets a body of JSON, and its content type.
    pub fn json(self, value: &impl Serialize) -> Result<Self, Error> {
        let body = serde_json::to_vec(value)
            .map_err(|why| Error::failed("cannot write the request's JSON", why))?;
        Ok(self.header("content-type", "application/json").body(body))
    }

    /// Waits for the whole response. A status such as 404 is no error here.
    pub fn send(&self) -> Result<Response, Error> {
        self.stream()?.whole()
    }

    /// Waits for the status and the headers. The body is read as it comes.
    pub fn stream(&self) -> Result<Stream, Error> {
        let (head, chunks) = open(self)?;
        Ok(Stream { head, chunks })
    }
}

/// A server's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// Such as 200.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Perhaps empty.
    pub body: Vec<u8>,
}

impl Response {
    /// For a test to answer with.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.into(),
        }
    }

    /// Makes a status outside 200 to 299 an error, with the server's own message.
    pub fn success(self) -> Result<Self, Error> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let mut message = self.text();
        cut(&mut message, 500);
        let what = format!("the server answered {}", self.status);
        Err(Error::failed(what, message.trim()))
    }

    /// The first header with this name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(it, _)| it.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The body as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(&self.body)
            .map_err(|why| Error::failed("the server's answer is not the expected JSON", why))
    }
}

/// Makes text safe as one segment of a path, or one value in a query.
pub fn encode(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(byte).collect()
}
