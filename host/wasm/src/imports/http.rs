//! The `http` capability, behind the standard `wasi:http`.

use std::sync::Arc;

use agent_core::{
    Session,
    permissions::{Access, Reach},
};
use agent_protocol::Mode;
use agent_system::egress::{EgressError, MANIFEST_ADVICE};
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
            let (sender, exchange) = admitted.map_err(to_guest)?;
            let response = send(&sender, request, exchange).await.map_err(to_guest)?;
            Ok((response, Box::new(async { Ok(()) }) as Done))
        })
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        CHUNK_BYTES
    }
}

impl Imports {
    fn admit(&mut self, request: &Request<WasiBody>) -> Result<(Sender, Exchange), Error> {
        let call = self.invocation()?;
        call.spend(Quota::Requests, 1)?;
        // In plan mode a tool that uses the network has been approved, and a provider has been
        // selected. Nothing else has.
        let only_reads = [Method::GET, Method::HEAD].contains(request.method());
        if call.session.mode() == Mode::Plan
            && !only_reads
            && !matches!(call.purpose, Purpose::Tool { .. } | Purpose::Provider(_))
        {
            return Err(Error::Refused(format!(
                "the plugin may not send a {}: plan mode allows reading only",
                request.method()
            )));
        }
        let tool = match &call.purpose {
            Purpose::Tool { name, .. } => Some(name.clone()),
            _ => None,
        };
        let (rights, session) = (call.rights.clone(), call.session.clone());
        Ok((
            Sender {
                rights,
                session,
                tool,
            },
            self.traffic.open()?,
        ))
    }
}

/// What a request needs of its call, since it is sent by a task of its own.
struct Sender {
    rights: Arc<Rights>,
    session: Arc<Session>,
    tool: Option<String>,
}

impl Sender {
    /// Why a request, or a redirect, must not go to a host that the manifest may well allow.
    fn veto(&self, url: &url::Url) -> Option<String> {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let access = Access::Use {
            subject: host.to_owned(),
            reach: Reach::Reads,
        };
        let denied = self
            .tool
            .as_ref()
            .and_then(|tool| self.session.refusal(tool, &access));
        let mut lacking = self.rights.secrets.lacking.iter();
        denied
            .map(|reason| format!("the plugin may not reach {host}: {reason}"))
            .or_else(|| Some(lacking.find(|(host, _)| host.matches(url))?.1.clone()))
    }
}

async fn send(
    sender: &Sender,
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
    let (plugin, host) = (sender.rights.name(), head.uri.host());
    tracing::debug!(plugin, method = %head.method, host, "plugin's request");
    let request = Request::from_parts(head, body.into());
    let response = sender.rights.egress.send(request, |url| sender.veto(url));
    let to_guest = move |error| {
        // The reply's body owns the exchange, which thus lasts as long as the connection.
        let _ = &exchange;
        to_guest(from_egress(error))
    };
    let is_bundled = sender.rights.granted.snapshot().folder().is_none();
    let response = response.await.map_err(|error| match error {
        // Nobody can change the manifest of a plugin that is in the binary.
        EgressError::Refused(why) if is_bundled => Error::Refused(why.replace(MANIFEST_ADVICE, "")),
        error => from_egress(error),
    })?;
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
