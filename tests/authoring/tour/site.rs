//! A loopback server for the plugin's requests.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
};

/// `/echo` gives back the body and the header `x-mark`, `/gone` is a 404, and `/short` breaks off.
/// All but the first have their path as their body.
pub(super) struct Site {
    pub(super) url: String,
}

impl Site {
    pub(super) fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                answer(&socket).ok();
            }
        });
        Self { url }
    }
}

fn answer(mut socket: &TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
    let length = header("content-length: ").map_or(0, |length| length.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body)?;
    let mark = header("x-mark: ").unwrap_or_default();
    match head[0].split(' ').nth(1).unwrap() {
        "/echo" => write!(socket, "HTTP/1.0 200 OK\r\nX-Mark: {mark}\r\n\r\n{body}"),
        "/gone" => write!(socket, "HTTP/1.0 404 Not Found\r\n\r\n/gone"),
        "/short" => write!(socket, "HTTP/1.0 200 OK\r\ncontent-length: 9\r\n\r\n/short"),
        path => write!(socket, "HTTP/1.0 200 OK\r\n\r\n{path}"),
    }
}
