//! The `http` capability, behind the standard `wasi:http`.

use std::sync::Arc;

use agent_protocol::Mode;
use agent_system::egress::EgressError;
use http::{Method, Request, Response};
use http_body_util::BodyExt;
use serde_json::json;
use wasmtime_wasi_http::{Error as HttpError, RequestOptions, WasiBody, WasiHttpHooks};

use super::{Error, Imports, Purpose, invocation::Quota, traffic::Exchange, undeclared};
use crate::rights::Rights;

/// The host buffers two of these for each body that a guest opens, sent or not.
const CHUNK_BYTES: usize = 16 * 1024;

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
            let (rights, exchange) = admitted.map_err(to_guest)?;
            let response = send(&rights, request, exchange).await.map_err(to_guest)?;
            Ok((response, Box::new(async { Ok(()) }) as Done))
        })
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        CHUNK_BYTES
    }
}

impl Imports {
    fn admit(&mut self, request: &Request<WasiBody>) -> Result<(Arc<Rights>, Exchange), Error> {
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
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        call.obey_tool_rules(format_args!("reach {host}"), host)?;
        let rights = call.rights.clone();
        let mut lacking = rights.secrets.lacking.iter();
        match lacking.find(|(host, _)| host.matches(&url)) {
            Some((_, why)) => Err(Error::Refused(why.clone())),
            None => Ok((rights, self.traffic.open()?)),
        }
    }
}

async fn send(
    rights: &Rights,
    request: Request<WasiBody>,
    mut exchange: Exchange,
) -> Result<Response<WasiBody>, Error> {
    let (head, mut stream) = request.into_parts();
    let mut body = Vec::new();
    while let Some(frame) = stream.frame().await {
        let broken = |error| Error::Failed(format!("the request's body failed: {error}"));
        let chunk = frame.map_err(broken)?.into_data().unwrap_or_default();
        exchange.hold(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    let response = rights.egress.send(Request::from_parts(head, body.into()));
    let to_guest = move |error| {
        // The reply's body owns the exchange, which thus lasts as long as the connection.
        let _ = &exchange;
        to_guest(from_egress(error))
    };
    let response = response.await.map_err(from_egress)?;
    Ok(response.map(|body| body.map_err(to_guest).boxed_unsync()))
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
