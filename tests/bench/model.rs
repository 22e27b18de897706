//! A model on a loopback socket that answers any number of requests at once.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

/// `reply` turns a Chat Completions request into the one delta that answers it. Returns the URL.
pub(crate) fn start(reply: impl Fn(&Value) -> Value + Clone + Send + 'static) -> String {
    start_timed(move |request, _| reply(request))
}

/// `reply` is also told when the request had arrived, before any time went into parsing it.
pub(crate) fn start_timed(
    reply: impl Fn(&Value, Instant) -> Value + Clone + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let reply = reply.clone();
            thread::spawn(move || serve(&socket, reply));
        }
    });
    url
}

fn serve(mut socket: &TcpStream, reply: impl Fn(&Value, Instant) -> Value) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(socket);
    loop {
        let head = reader.by_ref().lines().map_while(Result::ok);
        let head = head.take_while(|line| !line.is_empty());
        let length = |line: String| {
            let line = line.to_lowercase();
            line.strip_prefix("content-length: ")?.parse().ok()
        };
        let mut body = vec![0; head.filter_map(length).last()?];
        reader.read_exact(&mut body).ok()?;
        let arrived = Instant::now();
        let delta = reply(&serde_json::from_slice(&body).ok()?, arrived);
        let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
        let events = format!("data: {chunk}\n\ndata: [DONE]\n\n");
        let response = format!(
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\
             content-length: {}\r\n\r\n{events}",
            events.len()
        );
        socket.write_all(response.as_bytes()).ok()?;
    }
}

pub(crate) fn calls(count: usize, name: &str, input: &Value) -> Value {
    let function = json!({ "name": name, "arguments": input.to_string() });
    let call = |index| json!({ "index": index, "id": format!("c{index}"), "function": function });
    json!({ "tool_calls": Vec::from_iter((0..count).map(call)) })
}
