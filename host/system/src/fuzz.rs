//! Fuzzes the editing of JSON files, the patterns of hosts, and the finding of secrets.

use std::path::Path;

use serde_json::{Value, json};

use crate::{egress::HostPattern, jsonc, redaction::Redactor};

#[test]
fn a_changed_setting_reads_back_and_leaves_the_others() {
    let samples = [
        "\u{feff}// a\r\n{ \"a\": { \"b\": [1, \"é\",], /* c */ }, \"d\": null, // e\r\n}",
        "{\n\t\"d\": -1.5e3,\n\t\"a\": {}\n}\n",
        r#"{ "a": { "b": 1 }, "a": { "b": 2, "b": 3 } }"#,
    ];
    let (file, new) = (Path::new("settings.json"), json!(["x\"\n", { "y": 1 }]));
    agent_fuzz::bytes(&samples, |input| {
        let Ok(before) = jsonc::parse::<Value>(file, input) else {
            return;
        };
        if let Ok(text) = jsonc::set(file, input, &["a", "b"], &new) {
            let after: Value = jsonc::parse(file, text.as_bytes()).unwrap();
            assert_eq!((&after["a"]["b"], &after["d"]), (&new, &before["d"]));
        }
        if let Ok(text) = jsonc::remove(file, input, &["a", "b"]) {
            let after: Value = jsonc::parse(file, text.as_bytes()).unwrap();
            assert_eq!(
                (&after["a"]["b"], &after["d"]),
                (&Value::Null, &before["d"])
            );
        }
    });
}

#[test]
fn a_host_pattern_means_what_the_user_is_shown() {
    let samples = [
        "*.a.example",
        "http://localhost:8080",
        "https://[::1]:*",
        "*",
        "Bücher.example:1",
    ];
    agent_fuzz::text(&samples, |input| {
        if let Ok(pattern) = input.parse::<HostPattern>() {
            assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
        assert!(
            HostPattern::from_setting(input)
                .iter()
                .all(HostPattern::is_exact)
        );
    });
}

#[test]
fn a_known_key_is_masked_whatever_is_around_it() {
    const KEY: &str = "a-key-of-the-users-0123456789";
    let (begin, end) = ("-----BEGIN", "PRIVATE KEY-----");
    let samples = [
        format!(
            "{begin} RSA {end}\\n{0}\n+{0}\n-----END RSA {end} {KEY}",
            "Ab3/".repeat(16)
        ),
        format!(
            "TOKEN=\"ghp_{}\" https://me:{KEY}@a.example Bearer {KEY}",
            "a1B2".repeat(9)
        ),
    ];
    let redactor = Redactor::new(Vec::new(), || vec![KEY.to_owned()]);
    agent_fuzz::bytes(&samples, |input| {
        assert!(!String::from_utf8_lossy(&redactor.mask(input)).contains(KEY));
    });
}
