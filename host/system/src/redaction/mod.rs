//! Puts masks in the place of secrets, and the secrets back in the place of their masks.

mod known;
mod masks;
mod private_keys;
pub(crate) mod shapes;
#[cfg(test)]
mod tests;

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, LazyLock, Mutex, OnceLock},
};

use agent_core::{Redact, lock};
use bstr::{ByteSlice, ByteVec};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

pub(crate) use self::private_keys::settled_length;
pub use self::{known::is_named_like_a_secret, masks::LostSecret};

type Keys = Box<dyn Fn() -> Vec<String> + Send + Sync>;

/// Making one does no work. The default masks nothing.
#[derive(Default)]
pub struct Redactor {
    /// Absent where redaction is off.
    keys: Option<Keys>,
    known: OnceLock<Vec<String>>,
    growing: Arc<Mutex<Vec<String>>>,
    patterns: Vec<Pattern>,
}

/// A user's regular expression. Where it has a group named `secret`, only that is masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let regex = RegexBuilder::new(&text).multi_line(true).crlf(true).build();
        regex.map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default();
            let cause = cause.trim_start_matches("error: ");
            format!("`{text}` is not a regular expression ({cause})")
        })
    }
}

impl From<Pattern> for String {
    fn from(Pattern(regex): Pattern) -> Self {
        regex.as_str().to_owned()
    }
}

impl Redactor {
    /// `keys` gives the secrets that the environment's names do not give away. It is called once,
    /// on first use.
    pub fn new(
        patterns: Vec<Pattern>,
        keys: impl Fn() -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            keys: Some(Box::new(keys)),
            known: OnceLock::new(),
            growing: Arc::default(),
            patterns,
        }
    }

    /// Also masks whatever `secrets` holds at the time, for those that come up while it is in use.
    pub fn following(mut self, secrets: Arc<Mutex<Vec<String>>>) -> Self {
        self.growing = secrets;
        self
    }

    /// Logs get passed around, so no setting turns this one off.
    pub fn for_logs() -> &'static Self {
        static FOR_LOGS: LazyLock<Redactor> = LazyLock::new(|| Redactor::new(Vec::new(), Vec::new));
        &FOR_LOGS
    }

    /// Whether a user's patterns apply, which may depend on where a line starts.
    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// Lines keep their numbers, and masking twice is the same as masking once.
    pub fn mask<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let secrets = self.secrets(text);
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        let (mut masked, mut copied) = (Vec::with_capacity(text.len()), 0);
        for secret in secrets {
            masked.extend(&text[copied..secret.start]);
            copied = secret.end;
            masked.extend(masks::of(&text[secret]).bytes());
        }
        masked.extend(&text[copied..]);
        Cow::Owned(masked)
    }

    /// In order, apart from each other, and each within a line.
    fn secrets(&self, text: &[u8]) -> Vec<Range<usize>> {
        let Some(keys) = &self.keys else {
            return Vec::new();
        };
        let mut found = private_keys::find(text);
        found.extend(shapes::find(text));
        let mut grown = lock(&self.growing).clone();
        grown.retain(|value| known::is_distinctive(value));
        let known = self.known.get_or_init(|| known::values(keys()));
        for value in known.iter().chain(&grown) {
            found.extend(text.find_iter(value).map(|at| at..at + value.len()));
        }
        for Pattern(regex) in &self.patterns {
            found.extend(shapes::matches(regex, text));
        }
        if found.is_empty() {
            return found;
        }
        let masks = Vec::from_iter(masks::find(text));
        found.retain(|secret| {
            let next = masks.partition_point(|mask| mask.end < secret.end);
            masks.get(next).is_none_or(|mask| secret.start < mask.start)
        });
        let lines = merged(found).into_iter().flat_map(|it| by_line(text, it));
        lines.collect()
    }
}

impl Redact for Redactor {
    fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.mask(text.as_bytes()) {
            Cow::Borrowed(_) => Cow::Borrowed(text),
            Cow::Owned(masked) => Cow::Owned(masked.into_string_lossy()),
        }
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}

fn by_line(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = range.start;
    let lines = text[range].split(|byte| b"\r\n".contains(byte));
    lines.filter_map(move |line| {
        let start = next;
        next += line.len() + 1;
        (!line.is_empty()).then(|| start..start + line.len())
    })
}
