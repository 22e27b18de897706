//! The port on this machine that a browser comes back to after a sign-in.

use std::{io, net::Ipv4Addr};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use url::Url;

const MAX_REQUEST_BYTES: u64 = 64 << 10;

pub struct Callback {
    listener: TcpListener,
    pub port: u16,
}

impl Callback {
    /// Port 0 is any that is free.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let port = listener.local_addr()?.port();
        Ok(Self { listener, port })
    }

    /// Waits for a visit to an address that `read` makes something of, and turns others away.
    pub async fn visit<T>(&self, read: impl Fn(&Url) -> Option<T>) -> T {
        // Browsers open connections that they may never use.
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    visits.extend(accepted.map(|(socket, _)| answer(socket, &read)));
                }
                Some(visit) = visits.next() => if let Some(found) = visit {
                    return found;
                },
            }
        }
    }
}

async fn answer<T>(mut socket: TcpStream, read: &impl Fn(&Url) -> Option<T>) -> Option<T> {
    let mut lines = BufReader::new((&mut socket).take(MAX_REQUEST_BYTES)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let url = Url::parse(&format!("http://localhost{}", first.split(' ').nth(1)?)).ok()?;
    let found = read(&url);
    let (status, text) = match found {
        Some(_) => ("200 OK", "You can close this page and go back to agent."),
        None => ("404 Not Found", "Not signed in. Go back to agent."),
    };
    let length = text.len();
    let head = format!("content-type: text/plain\r\ncontent-length: {length}");
    let response = format!("HTTP/1.1 {status}\r\n{head}\r\nconnection: close\r\n\r\n{text}");
    _ = socket.write_all(response.as_bytes()).await;
    found
}
