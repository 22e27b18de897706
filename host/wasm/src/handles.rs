//! The caps on what a guest can make the host hold for it, outside its own memory.

use wasmtime::component::ResourceTable;
use wasmtime_wasi::{filesystem::Descriptor, p2::DynInputStream};
use wasmtime_wasi_http::p2::{
    bindings::http::types::{Method, Scheme},
    types::HostOutgoingRequest,
};

pub(crate) const MAX_HANDLES: usize = 1000;
/// Each takes one of the descriptors that the whole agent has to work with.
const MAX_OPEN_FILES: usize = 100;
/// Between calls. It leaves room for `/plugin` and standard input.
pub(crate) const MAX_IDLE_FILES: usize = 8;
const MAX_REQUEST_LINE_BYTES: usize = 65_536;

/// Streams count, since one keeps its file open after the guest has dropped that.
pub(crate) fn open_files(table: &mut ResourceTable) -> usize {
    let entries = table.iter_mut();
    let open = entries.filter(|entry| entry.is::<Descriptor>() || entry.is::<DynInputStream>());
    open.count()
}

pub(crate) fn check_open_files(table: &mut ResourceTable) -> wasmtime::Result<()> {
    wasmtime::ensure!(
        open_files(table) <= MAX_OPEN_FILES,
        "it had more than {MAX_OPEN_FILES} files and streams open at once"
    );
    Ok(())
}

/// WASI keeps a request's method, scheme and address at any length. A request with an overlong one
/// loses them all, and is then invalid when it is sent.
pub(crate) fn void_overlong_requests(table: &mut ResourceTable) {
    let requests = table.iter_mut().filter_map(|entry| entry.downcast_mut());
    for request in requests.filter(|request| line_bytes(request) > MAX_REQUEST_LINE_BYTES) {
        request.method = Method::Other(String::new());
        request.scheme = None;
        request.authority = None;
        request.path_with_query = None;
    }
}

fn line_bytes(request: &HostOutgoingRequest) -> usize {
    let method = match &request.method {
        Method::Other(name) => name.len(),
        _ => 0,
    };
    let scheme = match &request.scheme {
        Some(Scheme::Other(name)) => name.len(),
        _ => 0,
    };
    let address = request.authority.iter().chain(&request.path_with_query);
    method + scheme + address.map(String::len).sum::<usize>()
}
