//! Fuzzes the rewriting of schemas, and the addresses of servers.

use serde_json::json;

use super::schema::portable;
use crate::base_url;

#[test]
fn any_schema_becomes_one_object() {
    let samples = [json!({
        "oneOf": [
            { "$ref": "#/$defs/a" },
            { "properties": { "x": { "$ref": "#" } }, "required": ["x"] },
        ],
        "allOf": [{ "properties": { "x": { "type": "string" } }, "required": ["x", "y"] }],
        "$defs": { "a": { "anyOf": [{ "$ref": "#/$defs/a" }, { "$ref": "#/oneOf/1" }] } },
    })];
    agent_fuzz::json(&samples, |schema| {
        let rewritten = portable(schema);
        assert_eq!(rewritten["type"], "object");
        assert!(
            ["oneOf", "anyOf", "allOf"]
                .iter()
                .all(|union| rewritten.get(union).is_none())
        );
    });
}

#[test]
fn an_address_is_refused_or_is_one_for_http() {
    let samples = [
        "localhost:11434",
        "HTTPS://a.example/v1/chat/completions?x=1",
        "[::1]:80/v1/",
    ];
    agent_fuzz::text(&samples, |input| {
        if let Ok(url) = base_url(input) {
            let url = reqwest::Url::parse(&url).unwrap();
            assert!(matches!(url.scheme(), "http" | "https"));
        }
    });
}
