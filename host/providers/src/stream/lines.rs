//! Splits a body of JSON lines into events.

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, future::ready, stream};
use sse_stream::Sse;

use crate::fault::Fault;

/// Skips all before the first object, so that a web page counts as a body without events.
pub(super) fn events(
    chunks: impl Stream<Item = Result<Bytes, Fault>>,
) -> impl Stream<Item = Result<Sse, Fault>> {
    let mut open = Vec::new();
    let lines = chunks.map_ok(move |chunk| {
        let mut whole = Vec::new();
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            open.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&open);
                whole.push(line.trim_start_matches('\u{feff}').trim().to_owned());
                open.clear();
            }
        }
        stream::iter(whole).map(Ok)
    });
    let lines = lines.try_flatten();
    lines
        .try_skip_while(|line: &String| ready(Ok(!line.starts_with('{'))))
        .map_ok(|line| Sse::default().data(line))
}
