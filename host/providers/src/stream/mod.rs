//! Reads a body of events into a reply.

#[cfg(test)]
mod fuzz;
mod lines;
#[cfg(test)]
mod tests;

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use agent_core::{Completion, OnDelta, lock};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use sse_stream::{Sse, SseByteStream};

use crate::{
    fault::{Fault, MAX_REPORT_BYTES, Report},
    wire::{Decoder, Framing, Progress},
};

const MAX_EVENT_BYTES: usize = 8 << 20;
/// Each token comes wrapped in a few hundred bytes, and the longest replies have 128,000 tokens.
const MAX_REPLY_BYTES: usize = 128 << 20;
const RELEASE_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) type Body = BoxStream<'static, Result<Bytes, Fault>>;

/// Reads up to the reply's last event and no further, since a server may hold the socket open.
pub(crate) async fn read(
    body: &mut Body,
    framing: Framing,
    promises_events: bool,
    mut decoder: Box<dyn Decoder>,
    on_delta: OnDelta<'_>,
) -> Result<Completion, Fault> {
    let meter = Meter::default();
    // The blank line completes a last event that the server left open.
    let ending = futures::stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
    let chunks = body.map(|chunk| meter.count(chunk?)).chain(ending);
    let mut events = match framing {
        Framing::ServerSentEvents => SseByteStream::new(chunks).map_err(fault_behind).boxed(),
        Framing::Lines => lines::events(chunks).boxed(),
    };
    let fault = loop {
        match events.next().await {
            Some(Ok(event)) => {
                meter.count_event(&event)?;
                if feed(&mut *decoder, event, on_delta)? == Progress::Ended {
                    return Ok(decoder.finish());
                }
            }
            Some(Err(fault)) => break fault,
            None => break meter.fault_at_end(promises_events),
        }
    };
    // Once the model has said why it stopped, only the token counts can be missing.
    match decoder.has_stopped() {
        true => Ok(decoder.finish()),
        false => Err(fault),
    }
}

/// Reads the end of a body in the background, which lets its connection serve the next request.
pub(crate) fn release(body: Body) {
    tokio::spawn(tokio::time::timeout(RELEASE_TIMEOUT, async {
        let mut body = body;
        while let Some(Ok(_)) = body.next().await {}
    }));
}

fn feed(decoder: &mut dyn Decoder, event: Sse, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
    let data = event.data.as_deref().unwrap_or_default().trim();
    let name = event.event.as_deref();
    if data.is_empty() || name == Some("ping") {
        return Ok(Progress::Continues);
    }
    if data == "[DONE]" {
        return Ok(decoder.done());
    }
    let json = serde_json::from_str(data);
    if name == Some("error") {
        let error = json.unwrap_or_else(|_| data.into());
        return Err(Fault::Reported(Report::of_event(&error)));
    }
    let json = json.map_err(|_| Fault::Malformed(data.to_owned()))?;
    match Report::within(&json) {
        Some(report) => Err(Fault::Reported(report)),
        None => decoder.event(&json, on_delta),
    }
}

fn fault_behind(error: sse_stream::Error) -> Fault {
    let error = match error {
        sse_stream::Error::Body(error) => error,
        other => other.into(),
    };
    match error.downcast() {
        Ok(fault) => *fault,
        Err(other) => Fault::Malformed(other.to_string()),
    }
}

/// Watches what goes into the event parser, which would itself buffer without limit.
#[derive(Default)]
struct Meter {
    since_event: AtomicUsize,
    in_events: AtomicUsize,
    /// The start of the body, as long as it has held no event.
    head: Mutex<Vec<u8>>,
}

impl Meter {
    fn count(&self, chunk: Bytes) -> Result<Bytes, Fault> {
        let before = self.since_event.fetch_add(chunk.len(), Relaxed);
        if before + chunk.len() > MAX_EVENT_BYTES {
            return Err(Fault::TooLarge);
        }
        if self.in_events.load(Relaxed) == 0 {
            let mut head = lock(&self.head);
            let room = MAX_REPORT_BYTES - head.len();
            head.extend_from_slice(&chunk[..chunk.len().min(room)]);
        }
        Ok(chunk)
    }

    fn count_event(&self, event: &Sse) -> Result<(), Fault> {
        let size = event.data.as_ref().map_or(0, String::len);
        self.since_event.store(0, Relaxed);
        if self.in_events.fetch_add(size, Relaxed) + size > MAX_REPLY_BYTES {
            return Err(Fault::TooLarge);
        }
        Ok(())
    }

    fn fault_at_end(&self, promises_events: bool) -> Fault {
        if self.in_events.load(Relaxed) > 0 {
            return Fault::Unfinished;
        }
        let head = lock(&self.head);
        let json = serde_json::from_slice(&head).unwrap_or_default();
        match Report::within(&json) {
            Some(report) => Fault::Reported(report),
            None if promises_events && json.is_null() => Fault::Unfinished,
            None => Fault::NotAStream(String::from_utf8_lossy(&head).into_owned()),
        }
    }
}
