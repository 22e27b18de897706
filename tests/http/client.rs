//! A running `agent serve`, and a client of it. It speaks HTTP/1.0, whose bodies have no chunks.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::Value;

/// It only ends a hung test.
const PATIENCE: Duration = Duration::from_secs(240);

pub(crate) struct Served {
    pub(crate) process: Child,
    pub(crate) url: String,
    pub(crate) token: String,
}

impl Served {
    /// `command` is `agent serve` with any flags but `--listen`.
    pub(crate) fn start(command: &mut Command) -> Self {
        let given = command.get_envs().find(|it| it.0 == "AGENT_SERVE_TOKEN");
        let given = given.and_then(|(_, token)| Some(token?.to_str()?.to_owned()));
        command.args(["--listen", "127.0.0.1:0"]);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut line = || lines.next().expect("the server ended").unwrap();
        let url = line();
        let token = given.unwrap_or_else(|| line().strip_prefix("Token: ").unwrap().to_owned());
        Self {
            process,
            url,
            token,
        }
    }

    /// A header in `headers` takes the place of the usual one, or if it is empty removes it.
    pub(crate) fn send(&self, request: &str, headers: &[(&str, &str)], body: &[u8]) -> Response {
        let address = self.url.strip_prefix("http://").unwrap();
        let (bearer, length) = (format!("Bearer {}", self.token), body.len().to_string());
        let usual = [
            ("Host", address),
            ("Authorization", &bearer),
            ("Content-Length", &length),
        ];
        let usual = usual
            .iter()
            .filter(|it| headers.iter().all(|own| own.0 != it.0));
        let mut head = format!("{request} HTTP/1.0\r\n");
        for (name, value) in usual.chain(headers).filter(|it| !it.1.is_empty()) {
            head += &format!("{name}: {value}\r\n");
        }
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = [head.as_bytes(), b"\r\n", body].concat();
        socket.write_all(&request).unwrap();
        Response::read(BufReader::new(socket))
    }

    /// `request` is a method and a path. A `body` of null is none.
    pub(crate) fn call(&self, request: &str, body: Value) -> Response {
        let body = Some(body).filter(|body| !body.is_null());
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        self.send(request, &[], body.as_bytes())
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).json(200)
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Response {
        self.call(&format!("POST {path}"), body)
    }

    /// Makes a thread, and returns its path.
    pub(crate) fn thread(&self) -> String {
        let thread = self.post("/threads", Value::Null).json(201);
        format!("/threads/{}", thread["id"].as_str().unwrap())
    }
}

impl Drop for Served {
    /// As by `kill -9`.
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// One whose body has yet to be read.
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) head: String,
    body: BufReader<TcpStream>,
}

impl Response {
    fn read(mut body: BufReader<TcpStream>) -> Self {
        let lines = body.by_ref().lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
        let status = head.split(' ').nth(1).expect("no reply").parse().unwrap();
        Self { status, head, body }
    }

    #[track_caller]
    pub(crate) fn text(mut self, status: u16) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        assert_eq!(self.status, status, "{}\n\n{text}", self.head);
        text
    }

    #[track_caller]
    pub(crate) fn json(self, status: u16) -> Value {
        serde_json::from_str(&self.text(status)).unwrap()
    }
}

/// The events of a stream, with their ids.
impl Iterator for Response {
    type Item = (u64, Value);

    fn next(&mut self) -> Option<Self::Item> {
        assert!(self.head.contains("text/event-stream"), "{}", self.head);
        let mut id = None;
        for line in self.body.by_ref().lines().map(Result::unwrap) {
            match line.split_once(": ") {
                Some(("id", text)) => id = text.parse().ok(),
                Some(("data", json)) => return Some((id?, serde_json::from_str(json).unwrap())),
                _ => {}
            }
        }
        None
    }
}
