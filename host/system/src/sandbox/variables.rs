//! The environment of a program in the sandbox.

use std::{ffi::OsStr, path::Path};

use agent_core::permissions::{Openings, wildcard_match};
use tokio::process::Command;

use crate::credentials;

/// A word of a name that ends in one of these.
const SECRET_ENDINGS: [&str; 8] = [
    "CREDENTIAL",
    "KEY",
    "PASSPHRASE",
    "PASSWD",
    "PASSWORD",
    "SECRET",
    "TOKEN",
    "WEBHOOK",
];
/// A whole word of a name.
const SECRET_WORDS: [&str; 6] = ["AUTH", "COOKIE", "DSN", "JWT", "PASS", "PAT"];
/// With no network, these would only keep requests from the sandbox's own servers.
const PROXIES: [&str; 3] = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"];
/// The programs of these fail outright when their cache in the home folder is read-only.
const CACHES: [&str; 4] = [
    "CCACHE_DIR",
    "GOCACHE",
    "UV_CACHE_DIR",
    "ZIG_GLOBAL_CACHE_DIR",
];
/// With no network, npm would try for over a minute before it said so.
const RETRIES: [&str; 3] = ["CARGO_NET_RETRY", "NPM_CONFIG_FETCH_RETRIES", "PIP_RETRIES"];

/// The same command, with only the variables that it may have.
pub(super) fn confined(command: &Command, openings: &Openings, temporary: &Path) -> Command {
    let given = command.as_std();
    let mut command = Command::new(given.get_program());
    command.args(given.get_args()).env_clear();
    if let Some(folder) = given.get_current_dir() {
        command.current_dir(folder);
    }
    for name in CACHES {
        command.env(name, temporary.join(".cache").join(name.to_lowercase()));
    }
    if !openings.network {
        command.envs(RETRIES.map(|name| (name, "0")));
    }
    let variables = given.get_envs();
    let variables = variables.filter_map(|(name, value)| Some((name, value?)));
    command.envs(variables.filter(|(name, value)| stays(name, value, openings)));
    command.env("TMPDIR", temporary).env("AGENT_SANDBOX", "1");
    command
}

fn stays(name: &OsStr, value: &OsStr, openings: &Openings) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    let mut listed = openings.variables.iter();
    if listed.any(|pattern| wildcard_match(&pattern.to_uppercase(), &name)) {
        return true;
    }
    let is_idle_proxy = !openings.network && PROXIES.contains(&&*name);
    !is_idle_proxy && !is_secret_name(&name) && !is_secret_value(&value.to_string_lossy())
}

fn is_secret_name(name: &str) -> bool {
    let is_secret = |word: &str| {
        let singular = word.strip_suffix('S').unwrap_or(word);
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|end| singular.ends_with(end))
    };
    // Git's keys name settings, and it stops if one is missing.
    let is_setting = name.starts_with("GIT_CONFIG_KEY_");
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    !is_setting && (name.ends_with("_PWD") || words.any(is_secret))
}

fn is_secret_value(value: &str) -> bool {
    let has_password = || url::Url::parse(value).is_ok_and(|url| url.password().is_some());
    (value.contains('@') && has_password()) || credentials::in_file("", value.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_by_name_or_by_value_and_their_look_alikes_stay() {
        let token = format!("ghp_{}", "A1".repeat(18));
        for (name, value, expected) in [
            ("AWS_SECRET_ACCESS_KEY", "x", false),
            ("npm_config__authToken", "x", false),
            ("PGPASSWORD", "x", false),
            ("MYSQL_PWD", "x", false),
            ("API_KEYS2", "x", false),
            ("SSH_AUTH_SOCK", "x", false),
            ("DATABASE_URL", "postgres://app:pw@db.test/app", false),
            ("PLAIN", &token, false),
            ("https_proxy", "http://proxy.test", false),
            ("DATABASE_URL", "postgres://app@db.test/app", true),
            ("GIT_AUTHOR_EMAIL", "me@example.com", true),
            ("GIT_CONFIG_KEY_0", "core.pager", true),
            ("GIT_ASKPASS", "", true),
            ("TOKENIZERS_PARALLELISM", "false", true),
            ("PWD", "/work", true),
            ("PATH", "/bin", true),
        ] {
            let stays = stays(name.as_ref(), value.as_ref(), &Openings::default());
            assert_eq!(stays, expected, "{name}={value}");
        }
    }
}
