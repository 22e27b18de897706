//! Requests over `wasi:http`. Only `wait` blocks, so that several can be under way beside timers.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use rquickjs::{Object, Result as JsResult, convert::List};
use url::{Position, Url};
use wasip2::{
    clocks::monotonic_clock,
    http::{
        outgoing_handler,
        types::{
            ErrorCode, Fields, FutureIncomingResponse, IncomingBody, Method, OutgoingBody,
            OutgoingRequest, Scheme, http_error_code,
        },
    },
    io::{
        poll::{Pollable, poll},
        streams::{InputStream, StreamError},
    },
};

use super::{Answer, Bytes, Text, functions};
use crate::bindings::agent::plugin::types::Error;

/// The most that WASI takes in one blocking write.
const WRITE_BYTES: usize = 4096;
const READ_BYTES: u64 = 64 * 1024;

/// The status and the headers.
type Head = List<(u16, Vec<List<(String, String)>>)>;
type Headers = Vec<List<(Text, Text)>>;

enum Exchange {
    Sent(FutureIncomingResponse),
    /// WASI traps if a body is dropped before its stream.
    Answered {
        stream: InputStream,
        _body: IncomingBody,
    },
}

thread_local! {
    static OPEN: RefCell<BTreeMap<u32, Exchange>> = RefCell::default();
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

pub(super) fn define(host: &Object<'_>) -> JsResult<()> {
    functions!(host, {
        "send": |Text(method), url: String, headers, Bytes(body)| {
            Answer(send(method, &url, headers, &body))
        },
        "head": |id| Answer(with_exchange(id, Exchange::head)),
        "chunk": |id| Answer(with_exchange(id, Exchange::chunk)),
        "close": |id: u32| OPEN.with_borrow_mut(|open| drop(open.remove(&id))),
        "wait": wait,
    })
}

pub(crate) fn close_all() {
    OPEN.take();
}

fn send(method: String, url: &str, headers: Headers, body: &[u8]) -> Result<u32, Error> {
    let request = request(method, url, headers).map_err(Error::Failed)?;
    let outgoing = request.body().map_err(|()| ended())?;
    let response = outgoing_handler::handle(request, None).map_err(error)?;
    // A write fails when the request was refused or answered early, and the response says which.
    write(outgoing, body);
    let id = LAST_ID.get().wrapping_add(1);
    LAST_ID.set(id);
    OPEN.with_borrow_mut(|open| open.insert(id, Exchange::Sent(response)));
    Ok(id)
}

fn request(method: String, url: &str, headers: Headers) -> Result<OutgoingRequest, String> {
    let url = Url::parse(url).map_err(|error| error.to_string())?;
    let scheme = match url.scheme() {
        "http" => Scheme::Http,
        "https" => Scheme::Https,
        _ => return Err("a URL must start with http:// or https://".to_owned()),
    };
    let fields = Fields::new();
    for List((Text(name), Text(value))) in headers {
        let added = fields.append(&name, value.as_bytes());
        added.map_err(|_| format!("the header {name:?} is not valid, or cannot be set"))?;
    }
    let request = OutgoingRequest::new(fields);
    request
        .set_method(&Method::Other(method.clone()))
        .map_err(|()| format!("{method:?} is not a method"))?;
    let authority = &url[Position::BeforeHost..Position::AfterPort];
    let path = &url[Position::BeforePath..Position::AfterQuery];
    request
        .set_scheme(Some(&scheme))
        .and_then(|()| request.set_authority(Some(authority)))
        .and_then(|()| request.set_path_with_query(Some(path)))
        .map_err(|()| format!("{url} is not a valid URL"))?;
    Ok(request)
}

fn write(body: OutgoingBody, bytes: &[u8]) -> Option<()> {
    let stream = body.write().ok()?;
    for chunk in bytes.chunks(WRITE_BYTES) {
        stream.blocking_write_and_flush(chunk).ok()?;
    }
    drop(stream);
    OutgoingBody::finish(body, None).ok()
}

/// Blocks until one of these exchanges can go on, or the time is up. Returns those that can.
fn wait(ids: Vec<u32>, milliseconds: Option<f64>) -> Vec<u32> {
    let soon = |milliseconds: f64| monotonic_clock::subscribe_duration((milliseconds * 1e6) as u64);
    OPEN.with_borrow(|open| {
        // One that was closed is ready, so that whatever waits for it gets its error.
        let subscribe = |id| open.get(id).map_or_else(|| soon(0.0), Exchange::subscribe);
        let mut pollables: Vec<_> = ids.iter().map(subscribe).collect();
        pollables.extend(milliseconds.map(soon));
        let ready = poll(&Vec::from_iter(&pollables)).into_iter();
        ready
            .filter_map(|index| ids.get(index as usize).copied())
            .collect()
    })
}

fn with_exchange<T>(id: u32, step: fn(&mut Exchange) -> Result<T, Error>) -> Result<T, Error> {
    OPEN.with_borrow_mut(|open| step(open.get_mut(&id).ok_or_else(ended)?))
}

impl Exchange {
    fn subscribe(&self) -> Pollable {
        match self {
            Self::Sent(response) => response.subscribe(),
            Self::Answered { stream, .. } => stream.subscribe(),
        }
    }

    /// It must have been waited for.
    fn head(&mut self) -> Result<Head, Error> {
        let Self::Sent(response) = self else {
            return Err(ended());
        };
        let response = response.get().and_then(Result::ok).ok_or_else(ended)?;
        let response = response.map_err(error)?;
        let headers = response.headers().entries().into_iter();
        let headers = headers
            .map(|(name, value)| List((name, String::from_utf8_lossy(&value).into_owned())))
            .collect();
        let body = response.consume().map_err(|()| ended())?;
        let stream = body.stream().map_err(|()| ended())?;
        *self = Self::Answered {
            stream,
            _body: body,
        };
        Ok(List((response.status(), headers)))
    }

    /// What has come of the body, which may be nothing yet; or `None` at its end.
    fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let Self::Answered { stream, .. } = self else {
            return Err(ended());
        };
        match stream.read(READ_BYTES) {
            Ok(bytes) => Ok(Some(Bytes(bytes))),
            Err(StreamError::Closed) => Ok(None),
            Err(StreamError::LastOperationFailed(why)) => Err(match http_error_code(&why) {
                Some(code) => error(code),
                None => Error::Failed(format!("the response broke off: {}", why.to_debug_string())),
            }),
        }
    }
}

fn error(code: ErrorCode) -> Error {
    match code {
        ErrorCode::InternalError(Some(text)) => match text.strip_prefix("refused: ") {
            Some(why) => Error::Refused(why.to_owned()),
            None => Error::Failed(text),
        },
        other => Error::Failed(format!("the request failed: {other}")),
    }
}

fn ended() -> Error {
    Error::Failed("the request has ended. Read a response in the call that fetched it".to_owned())
}
