//! A loopback server for the plugin's requests.

use std::io::Write;

use crate::support::listen;

/// `/echo` gives back the body and the header `x-mark`, `/gone` is a 404, and `/short` breaks off.
/// All but the first have their path as their body.
pub(super) struct Site {
    pub(super) url: String,
}

impl Site {
    pub(super) fn new() -> Self {
        let address = listen(|visit, mut socket| {
            let (mark, body) = (visit.header("x-mark").unwrap_or_default(), visit.text());
            let reply = match visit.path() {
                "/echo" => format!("200 OK\r\nX-Mark: {mark}\r\n\r\n{body}"),
                "/gone" => "404 Not Found\r\n\r\n/gone".to_owned(),
                "/short" => "200 OK\r\ncontent-length: 9\r\n\r\n/short".to_owned(),
                path => format!("200 OK\r\n\r\n{path}"),
            };
            write!(socket, "HTTP/1.0 {reply}")
        });
        let url = format!("http://{address}");
        Self { url }
    }
}
