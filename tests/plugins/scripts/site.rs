//! A web site on a loopback socket, for scripts to fetch from.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Barrier},
    thread,
};

use serde_json::json;

/// Starts it, and gives its address as `host:port`.
///
/// - `/meet` answers only when a second `/meet` or a `/stream` has come.
/// - `/stream` sends half of a character, waits for a `/meet`, and sends the rest.
/// - `/hang` never answers, `/moved` redirects to `/here`, and `/missing` is a 404.
/// - Any other path is answered with the request, as JSON.
pub(crate) fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let meeting = Arc::new(Barrier::new(2));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let meeting = meeting.clone();
            // A client may leave at any moment, so an error here is no fault.
            thread::spawn(move || answer(&socket, &meeting).ok());
        }
    });
    address
}

fn answer(mut socket: &TcpStream, meeting: &Barrier) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let first = lines.next().unwrap_or_default();
    let headers: BTreeMap<_, _> = lines
        .map_while(|line| line.split_once(": ").map(|(a, b)| (a.into(), b.into())))
        .collect::<BTreeMap<String, String>>();
    let length = headers.get("content-length");
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let head = |status| format!("HTTP/1.1 {status}\r\nconnection: close\r\nX-Site: test\r\n\r\n");
    let line = first.trim_end_matches(" HTTP/1.1");
    match line {
        "GET /meet" => {
            meeting.wait();
            write!(socket, "{}met", head("200 OK"))
        }
        "GET /stream" => {
            socket.write_all(&[head("200 OK").as_bytes(), b"caf\xC3"].concat())?;
            meeting.wait();
            socket.write_all(b"\xA9!")
        }
        "GET /hang" => reader.read(&mut [0]).map(drop),
        "GET /moved" => write!(socket, "{}", head("302 Found\r\nlocation: /here")),
        "GET /missing" => write!(socket, "{}<p>Gone</p>", head("404 Not Found")),
        _ => {
            let body = String::from_utf8_lossy(&body);
            let request = json!({ "line": line, "headers": headers, "body": body });
            write!(socket, "{}{request}", head("200 OK"))
        }
    }
}
