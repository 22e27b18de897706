//! The `http` capability, behind the standard `wasi:http`.

use std::sync::Arc;

use agent_protocol::Mode;
use agent_system::egress::EgressError;
use http::{Method, Request, Response};
use http_body_util::{BodyExt, Limited};
use serde_json::json;
use wasmtime_wasi_http::{Error as HttpError, RequestOptions, WasiBody, WasiHttpHooks};

use super::{Error, Imports, Purpose, invocation::Quota, undeclared};
use crate::rights::Rights;

/// A request's body is held whole, so that a redirect can send it again.
const MAX_BODY_BYTES: usize = 16_000_000;

type Done = Box<dyn Future<Output = Result<(), HttpError>> + Send>;

impl WasiHttpHooks for Imports {
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Done,
    ) -> Box<dyn Future<Output = Result<(Response<WasiBody>, Done), HttpError>> + Send> {
        let admitted = self.admit(&request);
        Box::new(async move {
            let response = send(&*admitted.map_err(to_guest)?, request)
                .await
                .map_err(to_guest)?;
            Ok((response, Box::new(async { Ok(()) }) as Done))
        })
    }
}

impl Imports {
    fn admit(&mut self, request: &Request<WasiBody>) -> Result<Arc<Rights>, Error> {
        let call = self.invocation()?;
        call.spend(Quota::Requests, 1)?;
        // In plan mode a tool that uses the network has been approved. Nothing else has.
        let only_reads = [Method::GET, Method::HEAD].contains(request.method());
        if call.session.mode() == Mode::Plan
            && !only_reads
            && !matches!(call.purpose, Purpose::Tool { .. })
        {
            return Err(Error::Refused(format!(
                "the plugin may not send a {}: plan mode allows reading only",
                request.method()
            )));
        }
        let url = url::Url::parse(&request.uri().to_string())
            .map_err(|error| Error::Failed(format!("bad URL: {error}")))?;
        match call
            .rights
            .secrets
            .lacking
            .iter()
            .find(|(host, _)| host.matches(&url))
        {
            Some((_, why)) => Err(Error::Refused(why.clone())),
            None => Ok(call.rights.clone()),
        }
    }
}

async fn send(rights: &Rights, request: Request<WasiBody>) -> Result<Response<WasiBody>, Error> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await;
    let body = body.map_err(|error| {
        Error::Failed(format!(
            "the request's body (at most {MAX_BODY_BYTES} bytes) failed: {error}"
        ))
    })?;
    let response = rights
        .egress
        .send(Request::from_parts(head, body.to_bytes()))
        .await
        .map_err(from_egress)?;
    Ok(response.map(|body| {
        body.map_err(|error| to_guest(from_egress(error)))
            .boxed_unsync()
    }))
}

fn from_egress(error: EgressError) -> Error {
    match error {
        EgressError::Undeclared { host } => Error::Refused(undeclared(
            format_args!("reach {host}"),
            "http",
            &json!([host]),
        )),
        EgressError::Refused(why) => Error::Refused(why),
        EgressError::Failed(why) => Error::Failed(why),
    }
}

/// Of WASI's error codes, only this one has room for a reason.
fn to_guest(error: Error) -> HttpError {
    HttpError::InternalError(Some(match error {
        Error::Refused(why) => format!("refused: {why}"),
        Error::TooLarge(why) | Error::Failed(why) => why,
    }))
}
