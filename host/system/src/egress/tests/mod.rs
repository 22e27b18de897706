//! Requests to servers on loopback, with names from a stub resolver.

mod patterns;
mod requests;

use std::{
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex},
};

use agent_core::lock;
use futures::future::BoxFuture;
use hyper_util::client::proxy::matcher::Matcher;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::*;

const KEY: &str = "Hunter2-key";

/// Every name leads to this machine, except one that only a proxy knows.
fn lookup(name: String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> {
    Box::pin(future::ready(match name.as_str() {
        "far.test" => Err(io::Error::other("no such name")),
        _ => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
    }))
}

/// `=HOST` stands for a host from settings.
fn pattern(text: &str) -> HostPattern {
    let configured = text.strip_prefix('=').map(HostPattern::from_setting);
    configured.unwrap_or_else(|| text.parse()).unwrap()
}

fn egress(allowed: &[&str], keyed: Option<&str>, proxy: Option<&Server>) -> Egress {
    let credential = keyed.map(|host| Credential {
        host: pattern(host),
        header: "X-Key".into(),
        prefix: "Bearer ".into(),
        secret: Secret::new(KEY.into()),
    });
    let proxy = proxy.map(|proxy| format!("http://me:pw@{}", proxy.named("proxy.test")));
    let proxies = Matcher::builder().all(proxy.unwrap_or_default()).build();
    Egress {
        allowed: allowed.iter().map(|text| pattern(text)).collect(),
        credentials: Vec::from_iter(credential),
        network: Network::new(lookup, || proxies),
    }
}

fn get(url: &str) -> http::Request<Bytes> {
    http::Request::get(url).body(Bytes::new()).unwrap()
}

/// The reply's headers and body, or the error, as text.
async fn outcome(egress: &Egress, request: http::Request<Bytes>) -> String {
    let (head, body) = match egress.send(request, |_| None).await {
        Ok(response) => response.into_parts(),
        Err(error) => return format!("{error:?}"),
    };
    match body.collect().await {
        Ok(body) => format!("{} {:?} {:?}", head.status, head.headers, body.to_bytes()),
        Err(error) => format!("{error:?}"),
    }
}

/// Keeps its connections open, and remembers each request.
struct Server {
    port: u16,
    seen: Arc<Mutex<Vec<String>>>,
}

impl Server {
    async fn start(reply: impl Fn(&str) -> String + Clone + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let seen = Arc::<Mutex<Vec<String>>>::default();
        let log = seen.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let (log, reply) = (log.clone(), reply.clone());
                tokio::spawn(async move {
                    let mut socket = BufReader::new(socket);
                    while let Some(request) = read_request(&mut socket).await {
                        let reply = reply(&request);
                        lock(&log).push(request);
                        _ = socket.write_all(reply.as_bytes()).await;
                    }
                });
            }
        });
        Self { port, seen }
    }

    async fn ok() -> Self {
        Self::start(|_| reply(200, "", "fine")).await
    }

    async fn redirecting(status: u16, url: &str) -> Self {
        let location = format!("location: {url}\r\n");
        Self::start(move |_| reply(status, &location, "")).await
    }

    fn named(&self, name: &str) -> String {
        format!("{name}:{}", self.port)
    }

    fn host(&self) -> String {
        self.named("127.0.0.1")
    }

    fn url(&self) -> String {
        format!("http://{}/", self.host())
    }

    fn seen(&self) -> Vec<String> {
        lock(&self.seen).clone()
    }
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> Option<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        socket.read_line(&mut head).await.ok().filter(|&n| n > 0)?;
    }
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    socket.read_exact(&mut body).await.ok()?;
    Some(head + str::from_utf8(&body).unwrap())
}

fn reply(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\n\r\n{body}")
}
