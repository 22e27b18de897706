//! A web site on a loopback socket, for scripts to fetch from.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    net::TcpStream,
    sync::Barrier,
};

use serde_json::json;

use crate::support::{Visit, listen};

/// Starts it, and gives its address as `host:port`.
///
/// - `/meet` answers only when a second `/meet` or a `/stream` has come.
/// - `/stream` sends half of a character, waits for a `/meet`, and sends the rest.
/// - `/hang` never answers, `/moved` redirects to `/here`, and `/missing` is a 404.
/// - Any other path is answered with the request, as JSON.
pub(crate) fn serve() -> String {
    let meeting = Barrier::new(2);
    listen(move |visit, socket| answer(&visit, socket, &meeting))
}

fn answer(visit: &Visit, mut socket: TcpStream, meeting: &Barrier) -> io::Result<()> {
    let head = |status| format!("HTTP/1.1 {status}\r\nconnection: close\r\nX-Site: test\r\n\r\n");
    let line = format!("{} {}", visit.method(), visit.path());
    match &*line {
        "GET /meet" => {
            meeting.wait();
            write!(socket, "{}met", head("200 OK"))
        }
        "GET /stream" => {
            socket.write_all(&[head("200 OK").as_bytes(), b"caf\xC3"].concat())?;
            meeting.wait();
            socket.write_all(b"\xA9!")
        }
        "GET /hang" => socket.read(&mut [0]).map(drop),
        "GET /moved" => write!(socket, "{}", head("302 Found\r\nlocation: /here")),
        "GET /missing" => write!(socket, "{}<p>Gone</p>", head("404 Not Found")),
        _ => {
            let (headers, body) = (BTreeMap::from_iter(visit.headers()), visit.text());
            let request = json!({ "line": line, "headers": headers, "body": body });
            write!(socket, "{}{request}", head("200 OK"))
        }
    }
}
