//! Sends a request through `wasi:http`.

use wasip2::{
    http::{
        outgoing_handler,
        types::{
            ErrorCode, Fields, IncomingBody, IncomingResponse, Method, OutgoingBody,
            OutgoingRequest, Scheme,
        },
    },
    io::streams::{InputStream, StreamError},
};

use super::{Chunks, Request, Response};
use crate::Error;

/// The most that WASI takes in one blocking write.
const WRITE_BYTES: usize = 4096;
const READ_BYTES: u64 = 64 * 1024;

pub(super) fn open(request: &Request) -> Result<(Response, Chunks), Error> {
    let outgoing = head(request).map_err(|why| Error::failed(&request.url, why))?;
    let body = outgoing.body().map_err(|()| lost())?;
    let future = outgoing_handler::handle(outgoing, None).map_err(error)?;
    // A write fails when the request was refused or answered early, and the response says which.
    write(body, &request.body);
    future.subscribe().block();
    let response = future.get().and_then(Result::ok).ok_or_else(lost)?;
    read(response.map_err(error)?)
}

fn head(request: &Request) -> Result<OutgoingRequest, String> {
    let headers = Fields::new();
    for (name, value) in &request.headers {
        let added = headers.append(name, value.as_bytes());
        added.map_err(|_| format!("the header {name:?} is not valid, or cannot be set"))?;
    }
    if !request.body.is_empty() {
        let length = request.body.len().to_string().into_bytes();
        let set = headers.set("content-length", &[length]);
        set.map_err(|_| "cannot set the content's length")?;
    }
    let url = request.url.split('#').next().unwrap_or_default();
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (Scheme::Http, rest),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (Scheme::Https, rest),
        _ => return Err("a URL must start with http:// or https://".to_owned()),
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
    let outgoing = OutgoingRequest::new(headers);
    outgoing
        .set_method(&Method::Other(request.method.to_ascii_uppercase()))
        .map_err(|()| format!("{:?} is not a method", request.method))?;
    outgoing
        .set_scheme(Some(&scheme))
        .and_then(|()| outgoing.set_authority(Some(authority)))
        .and_then(|()| outgoing.set_path_with_query(Some(&path)))
        .map_err(|()| "this is not a valid URL")?;
    Ok(outgoing)
}

fn write(body: OutgoingBody, bytes: &[u8]) -> Option<()> {
    let stream = body.write().ok()?;
    for chunk in bytes.chunks(WRITE_BYTES) {
        stream.blocking_write_and_flush(chunk).ok()?;
    }
    drop(stream);
    OutgoingBody::finish(body, None).ok()
}

fn read(incoming: IncomingResponse) -> Result<(Response, Chunks), Error> {
    let mut response = Response::new(incoming.status(), []);
    for (name, value) in incoming.headers().entries() {
        let value = String::from_utf8_lossy(&value).into_owned();
        response.headers.push((name, value));
    }
    let body = incoming.consume().map_err(|()| lost())?;
    let stream = body.stream().map_err(|()| lost())?;
    Ok((
        response,
        Box::new(Body {
            stream,
            _parent: body,
        }),
    ))
}

/// The stream comes first, since WASI traps if its parent is dropped before it.
struct Body {
    stream: InputStream,
    _parent: IncomingBody,
}

impl Iterator for Body {
    type Item = Result<Vec<u8>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.stream.blocking_read(READ_BYTES) {
            Ok(bytes) => Some(Ok(bytes)),
            Err(StreamError::Closed) => None,
            Err(StreamError::LastOperationFailed(why)) => {
                let code = wasip2::http::types::http_error_code(&why);
                let broke = || Error::failed("the response broke off", why.to_debug_string());
                Some(Err(code.map_or_else(broke, error)))
            }
        }
    }
}

fn error(code: ErrorCode) -> Error {
    match code {
        ErrorCode::InternalError(Some(text)) => match text.strip_prefix("refused: ") {
            Some(why) => Error::Refused(why.to_owned()),
            None => Error::Failed(text),
        },
        ErrorCode::HttpRequestDenied => Error::Refused("the request was denied".to_owned()),
        ErrorCode::HttpRequestBodySize(_) => Error::TooLarge("the request's body".to_owned()),
        ErrorCode::HttpResponseBodySize(_) => Error::TooLarge("the response's body".to_owned()),
        other => Error::failed("the request failed", other),
    }
}

/// WASI hands out each part of an exchange once, and each is asked for once.
fn lost() -> Error {
    Error::Failed("the host lost the request".to_owned())
}
