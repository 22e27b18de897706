//! Secrets that a plugin may use but not see, and their removal from what comes back.

use std::{fmt, mem};

use http::{HeaderMap, HeaderValue, header::CONTENT_LENGTH};
use url::Url;

use super::HostPattern;

/// Takes the place of each byte of a secret, which keeps `content-length` true.
const MASK: u8 = b'*';

/// A key or token. It cannot be read back.
#[derive(Clone, PartialEq)]
pub struct Secret(String);

impl Secret {
    /// Drops the whitespace that files and clipboards add.
    pub fn new(value: String) -> Self {
        Self(value.trim().to_owned())
    }

    /// In any letter case, since the names of hosts and headers lose theirs.
    pub(super) fn is_in(&self, text: &str) -> bool {
        let secret = self.0.to_ascii_lowercase();
        !secret.is_empty() && text.to_ascii_lowercase().contains(&secret)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// The header `header: prefix + secret`, which is added to requests for `host`.
#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    pub host: HostPattern,
    pub header: String,
    pub prefix: String,
    pub secret: Secret,
}

impl Credential {
    /// None if it holds a character that no header may.
    pub(super) fn value(&self) -> Option<HeaderValue> {
        let mut value = HeaderValue::try_from(format!("{}{}", self.prefix, self.secret.0)).ok()?;
        value.set_sensitive(true);
        Some(value)
    }
}

/// Masks secrets in texts, and in one stream.
pub(super) struct Scrubber {
    secrets: Vec<Vec<u8>>,
    /// The secrets whose possible start is held back: those of the host that replies. To any other
    /// host the pause would tell whether a guess was right, and so give a secret away byte by byte.
    awaited: Vec<Vec<u8>>,
    /// The end of the stream so far, as it came.
    recent: Vec<u8>,
    /// What has not been passed on yet, already masked.
    held: Vec<u8>,
}

impl Scrubber {
    pub(super) fn new(credentials: &[Credential], replying: Option<&Url>) -> Self {
        let all = || credentials.iter().filter(|c| !c.secret.0.is_empty());
        let bytes = |credential: &Credential| credential.secret.0.clone().into_bytes();
        let own = all().filter(|c| replying.is_some_and(|url| c.host.matches(url)));
        Self {
            secrets: all().map(bytes).collect(),
            awaited: own.map(bytes).collect(),
            recent: Vec::new(),
            held: Vec::new(),
        }
    }

    pub(super) fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.masked(text.as_bytes())).into_owned()
    }

    pub(super) fn headers(&self, headers: &HeaderMap) -> HeaderMap {
        let names_secret = |name: &str| {
            let mut secrets = self.secrets.iter();
            secrets.any(|secret| name.contains(&String::from_utf8_lossy(secret).to_lowercase()))
        };
        let scrubbed = headers.iter().filter_map(|(name, value)| {
            if name == CONTENT_LENGTH {
                return Some((name.clone(), value.clone()));
            }
            let value = HeaderValue::from_bytes(&self.masked(value.as_bytes())).ok()?;
            (!names_secret(name.as_str())).then(|| (name.clone(), value))
        });
        scrubbed.collect()
    }

    /// Takes the stream's next chunk, and gives what can be passed on by now.
    pub(super) fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut ready = mem::take(&mut self.held);
        ready.extend_from_slice(chunk);
        self.recent.extend_from_slice(chunk);
        self.mask(&self.recent, &mut ready);
        let starts = self.awaited.iter().filter_map(|secret| {
            (1..secret.len()).rfind(|&length| self.recent.ends_with(&secret[..length]))
        });
        self.held = ready.split_off(ready.len() - starts.max().unwrap_or(0));
        let longest = self.secrets.iter().map(Vec::len).max().unwrap_or(0);
        let stale = self.recent.len().saturating_sub(longest);
        self.recent.drain(..stale);
        ready
    }

    /// What is left when the stream has ended.
    pub(super) fn finish(self) -> Vec<u8> {
        self.held
    }

    fn masked(&self, bytes: &[u8]) -> Vec<u8> {
        let mut masked = bytes.to_vec();
        self.mask(bytes, &mut masked);
        masked
    }

    /// Searches `original`, of which `tail` is the end, so that overlapping secrets are all found.
    fn mask(&self, original: &[u8], tail: &mut [u8]) {
        let offset = original.len() - tail.len();
        for secret in &self.secrets {
            let windows = original.windows(secret.len()).enumerate();
            for (start, _) in windows.filter(|(_, window)| window == secret) {
                let end = start + secret.len();
                tail[start.saturating_sub(offset)..end.saturating_sub(offset)].fill(MASK);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubber(secrets: &[&str], replying: &str) -> Scrubber {
        let credentials = secrets.iter().map(|&secret| Credential {
            host: "own.test".parse().unwrap(),
            header: "x-key".into(),
            prefix: String::new(),
            secret: Secret::new(secret.into()),
        });
        let replying = Url::parse(replying).unwrap();
        Scrubber::new(&Vec::from_iter(credentials), Some(&replying))
    }

    #[test]
    fn a_stream_is_masked_alike_wherever_it_is_cut() {
        let cases: [(&[&str], _, _); 5] = [
            (
                &["key-1\r\n"],
                "a key-1key-1 kkey-1 key",
                "a ********** k***** key",
            ),
            (&["abab"], "xababab.aba", "x******.aba"),
            (&["abcd", "cdef"], "abcdef abc", "****** abc"),
            (&["ab", "abcde"], "abcd abcde ab", "**cd ***** **"),
            (&[""], "text", "text"),
        ];
        for (secrets, text, expected) in cases {
            for size in 1..=text.len() {
                let mut scrubber = scrubber(secrets, "https://own.test");
                let chunks = text.as_bytes().chunks(size);
                let mut passed = Vec::from_iter(chunks.flat_map(|chunk| scrubber.push(chunk)));
                passed.extend(scrubber.finish());
                assert_eq!(String::from_utf8(passed).unwrap(), expected, "by {size}");
            }
        }
    }

    #[test]
    fn only_the_possible_start_of_the_hosts_own_secret_is_held_back() {
        let chunks = ["data\n\n", "a ke", "ep ke", "y-1 key-1"];
        for (replying, expected) in [
            (
                "https://own.test",
                ["data\n\n", "a ", "keep ", "***** *****"],
            ),
            (
                "https://other.test",
                ["data\n\n", "a ke", "ep ke", "*** *****"],
            ),
        ] {
            let mut scrubber = scrubber(&["key-1"], replying);
            let passed = chunks.map(|chunk| scrubber.push(chunk.as_bytes()));
            assert_eq!(passed, expected.map(str::as_bytes));
        }
    }
}
