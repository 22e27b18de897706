//! The secrets that are known by their shape.

use std::{ops::Range, sync::OnceLock};

use bstr::{ByteSlice, Finder};
use regex::bytes::{Regex, RegexBuilder};

/// A token starts a word, or follows an escape such as `\n`, `%3D` or that of a colour.
const WORD_START: &str = r"(?:\b|\\[nrt]|%[0-9A-F]{2}|\x1b\[[0-9;]*[mK])";
/// The passwords of examples and of servers for tests.
const STAND_INS: &str =
    "admin bar changeme example guest mysql pass passwd postgres pw pwd root secret test";
/// What the tokens in manuals and templates have in them.
const BLANKS: [&str; 7] = [
    "xxxxxxxx", "XXXXXXXX", "EXAMPLE", "-your-", "_your_", "-YOUR-", "_YOUR_",
];
/// Query values that only say where a listing goes on.
const CURSORS: [&str; 6] = [
    "page_token=",
    "pageToken=",
    "PageToken=",
    "next_token=",
    "nextToken=",
    "NextToken=",
];

/// Compiling takes longer than a whole `read`, so it waits until a text has one of the hints.
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    hints: &'static [&'static str],
    pattern: &'static str,
    /// Tells a secret from a placeholder or a name in code.
    is_real: fn(&[u8]) -> bool,
    /// Of the hints. Making one takes longer than searching a short text.
    finders: OnceLock<Vec<Finder<'static>>>,
    regex: OnceLock<Option<Regex>>,
}

/// A match is all but certain to be a secret.
pub(crate) static TOKENS: [Shape; 13] = [
    Shape::new("an AWS key", &["AKIA", "ASIA"], r"A[KS]IA[0-9A-Z]{16}\b"),
    Shape::new(
        "a GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"gh[pousr]_\w{30,}|github_pat_\w{40,}",
    ),
    Shape::new("a GitLab token", &["glpat-"], r"glpat-[\w-]{20,}"),
    Shape::new(
        "a Google key",
        &["AIza", "ya29.", "GOCSPX-"],
        r"AIza[\w-]{35,}|(?:ya29\.|GOCSPX-)[\w-]{28,}",
    ),
    Shape::new(
        "a Slack token",
        &["xox", "xapp-"],
        r"(?:xox[abeprs]|xapp)-\d[\w-]{15,}",
    ),
    Shape::new(
        "a Stripe key",
        &["k_live_", "whsec_"],
        r"[rs]k_live_\w{20,}|whsec_[A-Za-z0-9]{32,}",
    ),
    Shape::new(
        "an npm token",
        &["npm_", "_authToken="],
        r"npm_[A-Za-z0-9]{36,}|_authToken=(?<secret>[\w-]{16,})",
    ),
    Shape::new(
        "an API key",
        &["sk-"],
        r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})",
    ),
    Shape::new("a Groq key", &["gsk_"], r"gsk_[A-Za-z0-9]{48,}"),
    Shape::new("an xAI key", &["xai-"], r"xai-[A-Za-z0-9]{60,}"),
    Shape::new("a Hugging Face token", &["hf_"], r"hf_[A-Za-z0-9]{34,}"),
    Shape::new("a PyPI token", &["pypi-AgE"], r"pypi-AgE[\w-]{50,}"),
    Shape::new("a SendGrid key", &["SG."], r"SG\.[\w-]{22}\.[\w-]{43,}"),
];

/// These are worth a mask, but too loose to refuse a file for.
static LIKELY: [Shape; 7] = [
    Shape::new(
        "a JSON web token",
        &[".eyJ"],
        r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}",
    ),
    Shape::new(
        "an AWS secret",
        &["secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey"],
        r#"(?i:\w*secret_?access_?key)["' ]*[=:]["' ]*(?<secret>[A-Za-z0-9/+]{40,})"#,
    ),
    Shape::new(
        "an authorization header",
        &["earer ", "n: Basic "],
        r"(?:[Bb]earer|[Aa]uthorization: Basic) +(?<secret>[\w.~+/-]{16,}=*)",
    )
    .only_if(is_random),
    Shape::new(
        "a URL's password",
        &["://"],
        r#"://[\w.%+~@-]*:(?<secret>[^\s/"'`\\]+)@[\w\[]"#,
    )
    .only_if(is_password),
    Shape::new(
        "a token as a URL's user",
        &["://"],
        r"://(?<secret>[\w-]{20,})[:@]",
    )
    .only_if(is_hexadecimal),
    Shape::new(
        "a secret in a URL's query",
        &["://"],
        concat!(
            r"[?&](?:amp;)?(?i:[\w-]*(?:token|secret|password|signature|(?:api|access)[_-]?key)",
            r"|sig)=(?<secret>[\w%.~+/-]{8,}=*)",
        ),
    )
    .only_if(is_random),
    Shape::new(
        "a webhook",
        &["hooks.slack.com/", "/api/webhooks/"],
        r"(?:slack\.com/services/\w+/\w+|com/api/webhooks/\d+)/(?<secret>[\w-]{20,})",
    ),
];

impl Shape {
    const fn new(
        name: &'static str,
        hints: &'static [&'static str],
        pattern: &'static str,
    ) -> Self {
        Self {
            name,
            hints,
            pattern,
            is_real: |_| true,
            finders: OnceLock::new(),
            regex: OnceLock::new(),
        }
    }

    const fn only_if(mut self, is_real: fn(&[u8]) -> bool) -> Self {
        self.is_real = is_real;
        self
    }

    pub(crate) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let prepare = || self.hints.iter().copied().map(Finder::new).collect();
        let finders = self.finders.get_or_init(prepare);
        if !finders.iter().any(|hint| hint.find(text).is_some()) {
            return Vec::new();
        }
        let regex = self.regex.get_or_init(|| {
            let is_word = !self.pattern.starts_with([':', '[']);
            let start = if is_word { WORD_START } else { "" };
            let pattern = format!("{start}(?<whole>{})", self.pattern);
            RegexBuilder::new(&pattern).unicode(false).build().ok()
        });
        let found = regex.iter().flat_map(|regex| matches(regex, text));
        Vec::from_iter(found.filter(|secret| (self.is_real)(&text[secret.clone()])))
    }
}

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let shapes = TOKENS.iter().chain(&LIKELY);
    let found = shapes.flat_map(|shape| shape.find(text));
    found.filter(|place| !is_look_alike(text, place))
}

fn is_look_alike(text: &[u8], place: &Range<usize>) -> bool {
    let (before, value) = (&text[..place.start], &text[place.clone()]);
    let is_image_tag = text[place.end..].starts_with(b"@sha256:");
    is_image_tag
        || CURSORS.iter().any(|name| before.ends_with_str(name))
        || BLANKS.iter().any(|blank| value.contains_str(blank))
}

pub(super) fn matches(regex: &Regex, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    regex.captures_iter(text).filter_map(|groups| {
        let secret = groups.name("secret").or(groups.name("whole"));
        Some(secret.or(groups.get(0))?.range()).filter(|range| !range.is_empty())
    })
}

/// A name such as `YOUR_API_KEY_1` or `oauth2.token` has few digits, if any.
fn is_random(value: &[u8]) -> bool {
    let count = |is: fn(&u8) -> bool| value.iter().filter(|byte| is(byte)).count();
    let (lower, upper) = (count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase));
    count(u8::is_ascii_digit) >= 3 || (value.len() >= 20 && lower.min(upper) * 3 >= value.len())
}

fn is_hexadecimal(value: &[u8]) -> bool {
    value.iter().all(u8::is_ascii_hexdigit)
}

fn is_password(value: &[u8]) -> bool {
    let has_both = |pair: &&[u8; 2]| pair.iter().all(|byte| value.contains(byte));
    let is_template = [b"{}", b"<>", b"[]", b"()"].iter().any(has_both)
        || value.starts_with(b"$")
        || (value.starts_with(b"%") && (value.len() == 2 || value.ends_with(b"%")))
        || value.iter().all(|byte| b"*xX.".contains(byte));
    let is_name = value
        .iter()
        .all(|it| it.is_ascii_uppercase() || *it == b'_');
    !is_template && !is_name && !is_stand_in(value) && !starts_with_port(value)
}

fn is_stand_in(value: &[u8]) -> bool {
    let value = value.to_ascii_lowercase();
    let is_words = |it: &[u8]| it.iter().all(|it| matches!(it, b'a'..=b'z' | b'_' | b'-'));
    value.strip_suffix(b"password").is_some_and(is_words)
        || STAND_INS.split(' ').any(|word| value == word.as_bytes())
}

/// As in `localhost:3000?to=me@example.com`, or in a list.
fn starts_with_port(value: &[u8]) -> bool {
    let digits = value.iter().take_while(|it| it.is_ascii_digit()).count();
    match &value[digits..] {
        [b',', ..] => digits > 0,
        [b'?' | b';' | b'#', rest @ ..] => digits > 0 && rest.contains(&b'='),
        _ => false,
    }
}
