//! A response whose body is read as it comes.

use std::iter;

use super::Response;
use crate::Error;

pub(crate) type Chunks = Box<dyn Iterator<Item = Result<Vec<u8>, Error>>>;

/// A response that is still on its way. Dropping it ends the request.
pub struct Stream {
    pub(super) head: Response,
    pub(super) chunks: Chunks,
}

/// A server-sent event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Its `event` field; perhaps empty.
    pub name: String,
    /// Its `data` fields, a line break between each two.
    pub data: String,
}

impl Stream {
    /// Such as 200.
    pub fn status(&self) -> u16 {
        self.head.status
    }

    /// The first header with this name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.header(name)
    }

    /// Waits for the rest.
    pub fn whole(mut self) -> Result<Response, Error> {
        for chunk in self.chunks {
            self.head.body.extend(chunk?);
        }
        Ok(self.head)
    }

    /// Waits for the rest, but for no more than `most` bytes of it.
    pub fn up_to(mut self, most: usize) -> Result<Response, Error> {
        while self.head.body.len() < most
            && let Some(chunk) = self.chunks.next()
        {
            self.head.body.extend(chunk?);
        }
        self.head.body.truncate(most);
        Ok(self.head)
    }

    /// The lines, without their ends. The last may have had none.
    pub fn lines(self) -> impl Iterator<Item = Result<String, Error>> {
        let (mut chunks, mut held) = (self.chunks.fuse(), Vec::new());
        iter::from_fn(move || {
            let mut searched = 0;
            let length = loop {
                if let Some(end) = held[searched..].iter().position(|&byte| byte == b'\n') {
                    break searched + end + 1;
                }
                searched = held.len();
                match chunks.next() {
                    Some(Ok(chunk)) => held.extend(chunk),
                    Some(Err(error)) => return Some(Err(error)),
                    None if held.is_empty() => return None,
                    None => break held.len(),
                }
            };
            let line = String::from_utf8_lossy(&held[..length]);
            let line = line.trim_end_matches(['\n', '\r']).to_owned();
            held.drain(..length);
            Some(Ok(line))
        })
    }

    /// The server-sent events. One that was cut short is left out.
    pub fn events(self) -> impl Iterator<Item = Result<Event, Error>> {
        let mut lines = self.lines();
        iter::from_fn(move || {
            let (mut name, mut data) = (String::new(), Vec::new());
            loop {
                let line = match lines.next()? {
                    Ok(line) => line,
                    Err(error) => return Some(Err(error)),
                };
                let line = line.trim_start_matches('\u{feff}');
                let (field, value) = line.split_once(':').unwrap_or((line, ""));
                let value = value.strip_prefix(' ').unwrap_or(value).to_owned();
                match field {
                    "event" => name = value,
                    "data" => data.push(value),
                    _ if !line.is_empty() => {}
                    _ if data.is_empty() => name.clear(),
                    _ => {
                        let data = data.join("\n");
                        return Some(Ok(Event { name, data }));
                    }
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_however_the_bytes_are_split() {
        let body = "\u{feff}event: a\r\ndata: é\r\ndata:2\r\n\r\n: ping\n\ndata: 3\n\ndata: cut";
        for size in 1..=body.len() {
            let chunks = Vec::from_iter(body.as_bytes().chunks(size).map(|it| Ok(it.to_vec())));
            let stream = Stream {
                head: Response::new(200, []),
                chunks: Box::new(chunks.into_iter()),
            };
            let events = stream.events().flatten();
            let events = Vec::from_iter(events.map(|it| format!("{}={}", it.name, it.data)));
            assert_eq!(events, ["a=é\n2", "=3"], "in chunks of {size}");
        }
    }
}
