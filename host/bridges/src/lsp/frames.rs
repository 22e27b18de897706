//! The protocol's framing: a length in a header, then that much JSON.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_LINE_BYTES: u64 = 64_000;
const MAX_MESSAGE_BYTES: usize = 64_000_000;

pub(super) fn encode(message: &Value) -> Vec<u8> {
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// `None` at the end of the stream. An error is a clause about the server.
///
/// Lines that are no header are passed over, since wrappers print banners.
pub(super) async fn read(
    stream: &mut (impl AsyncBufRead + Unpin),
) -> Result<Option<Value>, String> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        let mut limited = (&mut *stream).take(MAX_LINE_BYTES);
        if limited.read_until(b'\n', &mut line).await.unwrap_or(0) == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).trim().to_lowercase();
        match (line.strip_prefix("content-length:"), length) {
            (Some(number), _) => length = number.trim().parse::<usize>().ok(),
            (None, Some(length)) if line.is_empty() => break length,
            (None, _) => {}
        }
    };
    if length > MAX_MESSAGE_BYTES {
        return Err(format!(
            "it sent a message of {length} bytes, and the limit is {MAX_MESSAGE_BYTES}"
        ));
    }
    let mut body = vec![0; length];
    if stream.read_exact(&mut body).await.is_err() {
        return Ok(None);
    }
    serde_json::from_slice(&body)
        .map(Some)
        .map_err(|error| format!("it sent a message that is not JSON ({error})"))
}
