//! Fuzzes the framing of a language server's messages.

use futures::FutureExt;
use serde_json::{Value, json};
use tokio::io::BufReader;

use super::frames;

fn messages(stream: &[u8], buffer: usize) -> Vec<Value> {
    let mut stream = BufReader::with_capacity(buffer, stream);
    let next = || frames::read(&mut stream).now_or_never().unwrap().ok()?;
    std::iter::from_fn(next).collect()
}

#[test]
fn the_messages_are_the_same_however_the_bytes_arrive() {
    let message = frames::encode(&json!({ "id": 1, "result": "né" }));
    let sample = [b"A banner\r\ncontent-type: a\r\n", &message[..], &message].concat();
    assert_eq!(messages(&sample, 1).len(), 2);
    agent_fuzz::bytes(&[sample], |input| {
        assert_eq!(messages(input, 3), messages(input, 8192));
    });
}
