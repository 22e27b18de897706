//! Ops that make the host hold something, and never give it back.

use std::{fs::File, mem::forget};

use agent_plugin::Result;
use wasip2::http::{
    outgoing_handler,
    types::{Fields, OutgoingRequest, Scheme},
};

pub(crate) fn file() -> Result<()> {
    forget(File::open("/plugin/plugin.json")?);
    Ok(())
}

/// Starts a request, and waits for no reply.
pub(crate) fn request(host: &str, path: &str) -> Result<()> {
    let request = OutgoingRequest::new(Fields::new());
    let steps = [
        request.set_scheme(Some(&Scheme::Http)),
        request.set_authority(Some(host)),
        request.set_path_with_query(Some(path)),
    ];
    if steps.iter().any(std::result::Result::is_err) {
        return Err("the host or the path is not valid".into());
    }
    forget(outgoing_handler::handle(request, None)?);
    Ok(())
}
