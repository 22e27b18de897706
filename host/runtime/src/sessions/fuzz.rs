//! Fuzzes the lines of a session's file.

use agent_core::History;
use agent_protocol::Message;
use serde_json::Value;

use super::format::Contents;

const SESSION: &str = include_str!("sample.jsonl");

/// No result comes without its call, and no call goes without its result.
fn assert_resumable(file: &[u8]) {
    let history = History::restore(Contents::parse(file).entries, None);
    let mut open = Vec::new();
    for message in history.messages() {
        if let Message::Tool(result) = &**message {
            assert!(open.contains(&&result.call_id));
            open.retain(|&id| *id != result.call_id);
            continue;
        }
        assert!(open.is_empty());
        if let Message::Assistant(reply) = &**message {
            open.extend(reply.calls().map(|call| &call.id));
        }
    }
    assert!(open.is_empty());
}

#[test]
fn a_file_with_damaged_bytes_gives_a_valid_history() {
    assert!(Contents::parse(SESSION.as_bytes()).damaged.is_empty());
    agent_fuzz::bytes(&[SESSION], assert_resumable);
}

#[test]
fn a_file_with_entries_of_any_shape_gives_a_valid_history() {
    let lines = SESSION.lines().map(serde_json::from_str::<Value>);
    agent_fuzz::json(&[Value::from_iter(lines.flatten())], |entries| {
        let entries = entries.as_array().into_iter().flatten();
        let file = String::from_iter(entries.map(|entry| format!("{entry}\n")));
        assert_resumable(file.as_bytes());
    });
}
