//! Recognises keys and tokens by their usual names and shapes.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::redaction::shapes::TOKENS;

/// Stricter than redaction is, since a false alarm here stops the user.
const SHAPES: [(&str, &str); 2] = [
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\\[rn]|\s)+[\w+/:, -]{16}",
    ),
    (
        "a URL with a password",
        r"\b[a-z]+://[\w.-]+:[\w%+.~-]{12,}@\w",
    ),
];
const NAMES: &str = r"(?ix) (^|/) (
    [\w.-]*\.env | \.env\.[\w.-]+ | \.envrc | id_(rsa|dsa|ecdsa|ed25519)(_sk)?
    | \.(netrc|pgpass|pypirc|git-credentials) | \.?(credentials|secrets?)(\.(json|toml|ya?ml))?
    | [^/]+\.(key|p12|pfx|jks|keystore|ppk|kdbx)
) $";
const SAMPLES: [&str; 4] = [".example", ".sample", ".template", ".dist"];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let compiled = |(what, shape)| Some((what, compile(shape)?));
    SHAPES.into_iter().filter_map(compiled).collect()
});
static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| compile(NAMES));

fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().ok()
}

/// Why a file seems to hold a secret. The words never quote it.
pub fn in_file(path: &str, content: &[u8]) -> Option<String> {
    let own = PATTERNS.iter();
    let own = own.filter_map(|(what, pattern)| Some((*what, pattern.find(content)?.start())));
    let tokens = TOKENS.iter();
    let tokens = tokens.filter_map(|shape| Some((shape.name, shape.find(content).first()?.start)));
    let found = own.chain(tokens).next().map(|(what, start)| {
        let line = content[..start].split(|&byte| byte == b'\n').count();
        format!("{what} on line {line}")
    });
    let is_sample = SAMPLES.iter().any(|end| path.to_lowercase().ends_with(end));
    let is_named = NAME.iter().any(|name| name.is_match(path.as_bytes()));
    found.or_else(|| (is_named && !is_sample).then(|| "by its name".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_is_found_and_named() {
        let filler = |count| "A1".repeat(count);
        let secrets = [
            format!("-----BEGIN RSA {0} KEY-----\r\n{1}", "PRIVATE", filler(32)),
            format!("postgres://app:{}@example.com", filler(8)),
            format!("AKIA{}", filler(8)),
            format!("ghp_{}", filler(18)),
            format!("glpat-{}", filler(10)),
            format!("AIza{}", filler(18)),
            format!("xoxb-1{}", filler(10)),
            format!("sk_live_{}", filler(12)),
            format!("npm_{}", filler(18)),
            format!("sk-ant-{}", filler(20)),
        ];
        let names = SHAPES.map(|(name, _)| name).into_iter();
        for (what, secret) in names.chain(TOKENS.iter().map(|it| it.name)).zip(secrets) {
            let found = in_file("plugin.js", format!("\nkey = \"{secret}\"").as_bytes());
            assert_eq!(found, Some(format!("{what} on line 2")));
        }
    }

    #[test]
    fn names_count_in_any_case_but_samples_and_code_do_not() {
        for (path, is_secret) in [
            (".env", true),
            ("config/.ENV.local", true),
            ("deploy/id_ed25519", true),
            ("tls/Server.Key", true),
            ("credentials.json", true),
            (".env.example", false),
            ("id_ed25519.pub", false),
            ("src/secrets.rs", false),
            ("environment.js", false),
        ] {
            let code = b"const task = 'risk-assessment-of-a-rather-long-name';";
            assert_eq!(in_file(path, code).is_some(), is_secret, "{path}");
        }
    }
}
