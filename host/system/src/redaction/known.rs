//! The secrets that are known by their value: the user's keys, and variables named like one.

use std::env;

/// How the name of a secret ends.
const ENDINGS: [&str; 11] = [
    "_AUTH",
    "_CREDENTIALS",
    "_KEY",
    "_KEY_BASE",
    "_PASS",
    "_PAT",
    "APIKEY",
    "PASSPHRASE",
    "PASSWORD",
    "SECRET",
    "TOKEN",
];
/// What people give to a local server that wants some key.
const STAND_INS: [&str; 4] = ["not-needed", "lm-studio", "no-key-required", "your-api-key"];
const SHORTEST: usize = 8;
/// Below this, a value of letters alone or digits alone may well be a word or a number.
const SHORTEST_PLAIN: usize = 16;

pub(super) fn values(keys: Vec<String>) -> Vec<String> {
    let named = env::vars_os().filter_map(|(name, value)| {
        is_named_like_a_secret(name.to_str()?).then(|| value.into_string().ok())?
    });
    let values = named.chain(keys).map(|value| value.trim().to_owned());
    let values = values.filter(|value| is_distinctive(value));
    // JSON and logs quote their strings.
    let mut forms = Vec::from_iter(values.flat_map(|it| [it.escape_debug().to_string(), it]));
    forms.sort();
    forms.dedup();
    forms
}

pub fn is_named_like_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let name = name.trim_end_matches(|it: char| it == '_' || it.is_ascii_digit());
    ENDINGS.iter().any(|end| name.ends_with(end)) && !name.contains("PUBLIC")
}

/// Masking a value such as `postgres`, or the path of a key, would blot out ordinary text.
pub(super) fn is_distinctive(value: &str) -> bool {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphabetic())
        || value.bytes().all(|byte| byte.is_ascii_digit());
    // One key in 64 that is written in base64 starts with a slash too.
    let is_path = value.starts_with(['/', '~', '.']) && !value.contains(['+', '=']);
    value.len() >= if is_plain { SHORTEST_PLAIN } else { SHORTEST }
        && !(is_path && value.contains('/'))
        && !STAND_INS.iter().any(|stand_in| value.contains(stand_in))
}
