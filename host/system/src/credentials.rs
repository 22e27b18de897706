//! Recognises keys and tokens by their usual names and shapes.

use std::{cmp::Reverse, env, sync::LazyLock};

use regex::bytes::{Regex, RegexBuilder};

const SHAPES: [(&str, &str); 10] = [
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\\[rn]|\s)+[\w+/:, -]{16}",
    ),
    ("an AWS key", r"\b(AKIA|ASIA)[0-9A-Z]{16}\b"),
    (
        "a GitHub token",
        r"\b(gh[pousr]_\w{30,}|github_pat_\w{40,})",
    ),
    ("a GitLab token", r"\bglpat-[\w-]{20,}"),
    ("a Google key", r"\bAIza[\w-]{35}"),
    ("a Slack token", r"\bxox[abeprs]-\d[\w-]{15,}"),
    ("a Stripe key", r"\b[rs]k_live_\w{20,}"),
    (
        "an npm token",
        r"\bnpm_[A-Za-z0-9]{36}|_authToken=[\w-]{16,}",
    ),
    (
        "an API key",
        r"\bsk-((ant|proj|or)-[\w-]{20,}|[A-Za-z0-9]{32,})",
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
    let found = PATTERNS.iter().find_map(|(what, pattern)| {
        let before = &content[..pattern.find(content)?.start()];
        let line = before.split(|&byte| byte == b'\n').count();
        Some(format!("{what} on line {line}"))
    });
    let is_sample = SAMPLES.iter().any(|end| path.to_lowercase().ends_with(end));
    let is_named = NAME.iter().any(|name| name.is_match(path.as_bytes()));
    found.or_else(|| (is_named && !is_sample).then(|| "by its name".to_owned()))
}

/// Takes secrets out of text: those of a known shape, and the values of variables named like one.
pub struct Redactor {
    values: Vec<String>,
    shapes: Vec<Regex>,
}

impl Redactor {
    const MARK: &str = "[redacted]";
    const WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL"];
    /// A shorter value, such as `true`, would blot out ordinary words.
    const SHORTEST: usize = 8;
    /// These are too loose to refuse a file for, but losing a word of a log costs little.
    const LOOSE_SHAPES: [&str; 3] = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY.*",
        r"\b[a-z][a-z0-9+]*://[^/\s@]+@",
        r"(?i)\bBearer\s+[\w.~+/=-]{8,}",
    ];

    pub fn for_environment() -> Self {
        let secrets = env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.to_str()?.to_uppercase(), value.to_str()?.trim());
            let is_secret = Self::WORDS.iter().any(|word| name.contains(word));
            (is_secret && value.len() >= Self::SHORTEST).then(|| value.to_owned())
        });
        // A log quotes its strings.
        let forms = secrets.flat_map(|value| [value.escape_debug().to_string(), value]);
        let mut values = Vec::from_iter(forms);
        values.sort_by_key(|value| Reverse(value.len()));
        let shapes = Self::LOOSE_SHAPES.into_iter().chain(SHAPES.map(|it| it.1));
        let shapes = shapes.filter_map(compile).collect();
        Self { values, shapes }
    }

    pub fn redact(&self, text: &str) -> String {
        let without_value = |text: String, value| text.replace(value, Self::MARK);
        let values = self.values.iter().map(String::as_str);
        let mut bytes = values.fold(text.to_owned(), without_value).into_bytes();
        for shape in &self.shapes {
            bytes = shape.replace_all(&bytes, Self::MARK.as_bytes()).into();
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_is_found_and_named() {
        let filler = |count| "A1".repeat(count);
        let secrets = [
            format!("-----BEGIN RSA {0} KEY-----\r\n{1}", "PRIVATE", filler(32)),
            format!("AKIA{}", filler(8)),
            format!("ghp_{}", filler(18)),
            format!("glpat-{}", filler(10)),
            format!("AIza{}", filler(18)),
            format!("xoxb-1{}", filler(10)),
            format!("sk_live_{}", filler(12)),
            format!("npm_{}", filler(18)),
            format!("sk-ant-{}", filler(20)),
            format!("postgres://app:{}@example.com", filler(8)),
        ];
        for ((what, _), secret) in SHAPES.iter().zip(secrets) {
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
