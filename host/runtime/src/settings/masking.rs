//! Settings as they are shown. People paste keys into them, and screens are shared.

use agent_core::Redact;
use agent_system::redaction::{Redactor, is_named_like_a_secret};
use serde_json::Value;

const HIDDEN: &str = "(hidden)";
/// A variable is hidden on less evidence than a setting, since any program may have named it.
const SIGNS: [&str; 7] = [
    "auth",
    "cookie",
    "credential",
    "key",
    "pass",
    "secret",
    "token",
];

/// The value of the dotted `key`, less what seems secret. A reference to a variable stays.
pub fn masked(key: &str, value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter();
            let field = |name: &str, value| masked(&format!("{key}.{name}"), value);
            Value::from_iter(fields.map(|(name, value)| (name, field(name, value))))
        }
        Value::Array(items) => {
            let before = [&Value::Null].into_iter().chain(items);
            let items = before.zip(items);
            Value::from_iter(items.map(|(before, item)| masked_item(key, before, item)))
        }
        Value::String(text) if text.contains("${") => blotted(text),
        Value::String(_) | Value::Number(_) if holds_a_secret(key) => HIDDEN.into(),
        Value::String(text) => blotted(text),
        other => other.clone(),
    }
}

/// Whether it came from [`masked`], so that saving it would lose a secret.
pub fn has_mask(value: &Value) -> bool {
    let text = value.to_string();
    text.contains(&format!("{HIDDEN}\"")) || text.contains("[redacted:")
}

/// Among a program's arguments, a secret is `NAME=VALUE` or follows `--name`.
fn masked_item(key: &str, before: &Value, item: &Value) -> Value {
    let is_literal = |text: &&str| key.ends_with(".args") && !text.contains("${");
    let Some(text) = item.as_str().filter(is_literal) else {
        return masked(key, item);
    };
    let takes_value = |it: &&str| it.starts_with('-') && !it.starts_with("--no-");
    let flag = before.as_str().filter(takes_value);
    let flag = flag.filter(|flag| !flag.contains('=') && !text.starts_with('-'));
    match text.split_once('=') {
        _ if flag.is_some_and(is_secret_name) => HIDDEN.into(),
        Some((name, _)) if is_secret_name(name) => format!("{name}={HIDDEN}").into(),
        _ => blotted(text),
    }
}

fn holds_a_secret(key: &str) -> bool {
    let (group, name) = key.rsplit_once('.').unwrap_or(("", key));
    let has_sign = || SIGNS.iter().any(|sign| name.to_lowercase().contains(sign));
    group.ends_with(".headers") || (group.ends_with(".env") && has_sign()) || is_secret_name(name)
}

fn is_secret_name(name: &str) -> bool {
    is_named_like_a_secret(&name.replace('-', "_"))
}

fn blotted(text: &str) -> Value {
    Redactor::for_logs().redact(text).into()
}
