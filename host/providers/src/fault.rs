//! The ways in which a request fails, and what to tell the user about each.

use agent_core::ProviderError;
use agent_protocol::text::printable;
use agent_system::http::root_cause;
use serde_json::Value;

use crate::{
    config::{Api, Endpoint},
    retry::Hint,
};

/// How much of a body that is no reply is read, to learn what it is instead.
pub(crate) const MAX_REPORT_BYTES: usize = 64 * 1024;
const MAX_QUOTE_CHARS: usize = 600;

const OVERFLOW_SIGNS: [&str; 10] = [
    "context_length_exceeded",
    "exceed_context_size_error",
    "request_too_large",
    "maximum context length",
    "prompt is too long",
    "exceed context limit",
    "exceeds the context",
    "greater than the context length",
    "exceeds the available context",
    "exceeds the maximum number of tokens",
];
const QUOTA_SIGNS: [&str; 3] = [
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "credit balance is too low",
];
/// Google answers a wrong key with status 400, and an error inside a stream has no status.
const KEY_SIGNS: [&str; 5] = [
    "api_key_invalid",
    "api key not valid",
    "api key expired",
    "invalid_api_key",
    "authentication_error",
];
/// Ollama's and OpenRouter's words for a model that takes no tools.
const NO_TOOLS_SIGNS: [&str; 2] = ["does not support tools", "that support tool use"];
/// For errors inside a stream, which have no status to go by.
const TRANSIENT_SIGNS: [&str; 13] = [
    "overloaded",
    "rate_limit",
    "rate limit",
    "server_error",
    "server error",
    "api_error",
    "timeout",
    "deadline",
    "resource_exhausted",
    "too_many_requests",
    "internal error",
    "unavailable",
    "try again",
];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the request failed")]
pub(crate) enum Fault {
    Unreachable(String),
    Disconnected(String),
    Silent,
    /// The stream ended before the reply did.
    Unfinished,
    Malformed(String),
    TooLarge,
    /// A success whose body, of which this is the start, holds no events.
    NotAStream(String),
    Reported(Report),
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        if error.is_connect() {
            Self::Unreachable(root_cause(&error))
        } else if error.is_timeout() {
            Self::Silent
        } else {
            Self::Disconnected(root_cause(&error))
        }
    }
}

impl Fault {
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(_) | Self::Disconnected(_) | Self::Silent => true,
            Self::Unfinished | Self::Malformed(_) => true,
            Self::TooLarge | Self::NotAStream(_) => false,
            Self::Reported(report) => matches!(report.cause, Cause::Transient),
        }
    }

    pub(crate) fn hint(&self) -> Hint {
        match self {
            Self::Reported(report) => report.hint,
            _ => Hint::default(),
        }
    }

    pub(crate) fn is_overflow(&self) -> bool {
        matches!(self, Self::Reported(report) if report.cause == Cause::Overflow)
    }

    /// The server's words, if it found fault with something in the request.
    pub(crate) fn objection(&self) -> Option<&str> {
        match self {
            Self::Reported(Report {
                cause: Cause::Other,
                status: None | Some(400 | 422),
                words,
                ..
            }) => Some(words),
            _ => None,
        }
    }

    /// What went wrong, as one sentence.
    pub(crate) fn describe(&self, endpoint: &Endpoint) -> String {
        let (who, address) = (&endpoint.model.origin, endpoint.address());
        let (what, words) = match self {
            Self::Unreachable(cause) => (format!("could not be reached at {address}"), &**cause),
            Self::Disconnected(cause) => ("dropped the connection".into(), &**cause),
            Self::Silent => {
                let seconds = endpoint.idle_timeout.as_secs();
                (format!("sent nothing for {seconds} s"), "")
            }
            Self::Unfinished => ("stopped before its reply was complete".into(), ""),
            Self::Malformed(event) => ("sent an event that cannot be read".into(), &**event),
            Self::TooLarge => ("sent a reply that is too large to be one".into(), ""),
            Self::NotAStream(body) => (format!("sent no event stream from {address}"), &**body),
            Self::Reported(Report { status, words, .. }) => match status {
                Some(status) => (format!("answered {status}"), &**words),
                None => ("reported an error".into(), &**words),
            },
        };
        match quote(&endpoint.redact(words)) {
            words if words.is_empty() => format!("{who} {what}."),
            words if words.ends_with(['.', '!', '?', '…']) => format!("{who} {what}: {words}"),
            words => format!("{who} {what}: {words}."),
        }
    }

    /// What went wrong and what to do, once there will be no other attempt.
    pub(crate) fn explain(&self, endpoint: &Endpoint) -> ProviderError {
        let message = format!("{}\n{}", self.describe(endpoint), self.advise(endpoint));
        match self {
            _ if self.is_overflow() => ProviderError::Overflow(message),
            Self::Reported(report) if report.cause == Cause::Key => {
                ProviderError::KeyRejected(message)
            }
            Self::Reported(Report {
                cause: Cause::Other,
                status: Some(400 | 415 | 422),
                ..
            }) => ProviderError::Rejected(message),
            _ => ProviderError::Failed(message),
        }
    }

    fn advise(&self, endpoint: &Endpoint) -> String {
        let url = &endpoint.url_source;
        match self {
            Self::Unreachable(_) if endpoint.proxy_is_set => format!(
                "Check the server, {url} and your proxy. \
                 To bypass the proxy, list the host in NO_PROXY."
            ),
            Self::Unreachable(_) => format!("Check that the server is up and {url} is right."),
            Self::Silent => format!(
                "Try again, or raise {} if the model is only slow.",
                endpoint.setting("idleTimeout"),
            ),
            Self::Disconnected(_) | Self::TooLarge => {
                "Try again. If it keeps happening, check the server's log.".into()
            }
            Self::Unfinished | Self::Malformed(_) => format!(
                "Try again. If it keeps happening, check the server's log and {}.",
                endpoint.setting("api"),
            ),
            Self::NotAStream(_) => format!(
                "Check that {url} is the address of the API, which usually ends in /v1, \
                 that {} is right, and that the server can stream.",
                endpoint.setting("api"),
            ),
            Self::Reported(report) => report.advise(endpoint),
        }
    }
}

/// An error in the provider's own words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Report {
    pub(crate) status: Option<u16>,
    pub(crate) words: String,
    pub(crate) cause: Cause,
    hint: Hint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Transient,
    Overflow,
    Quota,
    Key,
    /// The key may be good, and the model, the region or the content not allowed.
    Forbidden,
    Address,
    Other,
}

impl Report {
    pub(crate) fn of_response(status: u16, hint: Hint, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or_default();
        Self {
            status: Some(status),
            words: words_in(&json).unwrap_or_else(|| body.to_owned()),
            cause: Cause::of(Some(status), body),
            hint: hint.or_in(&json),
        }
    }

    /// An overflow that the server did not report as one.
    pub(crate) fn overflow(words: String) -> Self {
        Self {
            status: None,
            words,
            cause: Cause::Overflow,
            hint: Hint::default(),
        }
    }

    /// The error in an event or in the body of a success, if there is one.
    pub(crate) fn within(event: &Value) -> Option<Self> {
        let error = &event["error"];
        let is_error = error.as_object().is_some_and(|fields| !fields.is_empty())
            || error.as_str().is_some_and(|words| !words.is_empty())
            || event["type"] == "error"
            || event["object"] == "error";
        is_error.then(|| Self::of_event(event))
    }

    pub(crate) fn of_event(event: &Value) -> Self {
        let error = event.get("error").unwrap_or(event);
        let code = error["code"].as_u64().and_then(|code| code.try_into().ok());
        let status = code.filter(|code| (400..600).contains(code));
        let text = error.to_string();
        Self {
            status,
            cause: Cause::of(status, &text),
            words: words_in(event).unwrap_or(text),
            hint: Hint::default().or_in(event),
        }
    }

    fn advise(&self, endpoint: &Endpoint) -> String {
        let is_ollama = endpoint.api == Api::Ollama;
        match (self.cause, self.hint.wait) {
            _ if NO_TOOLS_SIGNS.iter().any(|sign| self.words.contains(sign)) => {
                "agent needs a model that can call tools. Choose another with `agent setup`.".into()
            }
            (Cause::Transient, Some(wait)) if wait.as_secs() > 0 => {
                format!("Try again in {} s, or use another model.", wait.as_secs())
            }
            (Cause::Transient, _) => "Try again in a while, or use another model.".into(),
            (Cause::Overflow, _) => "The conversation does not fit the model's context window. \
                Start a new session, or use a model or server with a larger window."
                .into(),
            (Cause::Quota, _) => "Check your account's credit and spending limit.".into(),
            (Cause::Key, _) => endpoint.key_advice.clone(),
            (Cause::Forbidden, _) => {
                format!("{} Or use another model.", endpoint.key_advice)
            }
            (Cause::Address, _) if self.words.starts_with("model ") && is_ollama => {
                let id = &endpoint.model.origin.model;
                format!("Check the model's id, or download it with `ollama pull {id}`.")
            }
            (Cause::Address, _) => format!(
                "Check the model's id and {}. The request went to {}.",
                endpoint.url_source,
                endpoint.address(),
            ),
            (Cause::Other, _) => format!(
                "If that names a field of the request, {} can change or remove it. \
                 Otherwise try again, or use another model.",
                endpoint.setting("body"),
            ),
        }
    }
}

impl Cause {
    fn of(status: Option<u16>, body: &str) -> Self {
        let body = body.to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
        match status {
            _ if shows(&QUOTA_SIGNS) => Self::Quota,
            // A limit on tokens a minute can sound like an overflow.
            Some(429) => Self::Transient,
            _ if shows(&OVERFLOW_SIGNS) => Self::Overflow,
            Some(413) => Self::Overflow,
            Some(402) => Self::Quota,
            Some(401) => Self::Key,
            _ if shows(&KEY_SIGNS) => Self::Key,
            Some(403) if shows(&["key"]) => Self::Key,
            Some(403) => Self::Forbidden,
            Some(300..=399 | 404 | 405) => Self::Address,
            Some(408 | 409 | 500..) => Self::Transient,
            None if shows(&TRANSIENT_SIGNS) => Self::Transient,
            _ => Self::Other,
        }
    }
}

/// The message in an error's JSON, wherever this server puts it.
fn words_in(body: &Value) -> Option<String> {
    let body = body.get(0).unwrap_or(body);
    let places = ["/error/message", "/error", "/message", "/detail", ""];
    let at = |place: &str| body.pointer(place)?.as_str();
    let words = places.into_iter().find_map(at)?;
    // A router passes on what the provider behind it said.
    Some(match at("/error/metadata/raw") {
        Some(behind) => format!("{words}: {behind}"),
        None => words.to_owned(),
    })
}

/// A server's words as one printable line of bounded length.
pub(crate) fn quote(words: &str) -> String {
    let mut line = Vec::from_iter(printable(words).split_whitespace()).join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE_CHARS) {
        line.replace_range(end.., "…");
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_follows_from_the_status_and_the_words() {
        let llama = include_str!("../captures/llama-chat-overflow.raw");
        for (status, body, cause) in [
            (Some(400), llama, Cause::Overflow),
            (Some(400), "Prompt is too long: 9 > 8", Cause::Overflow),
            (Some(500), "maximum context length is 8", Cause::Overflow),
            (None, "context_length_exceeded", Cause::Overflow),
            (Some(413), "", Cause::Overflow),
            (Some(429), "request_too_large for now", Cause::Transient),
            (Some(429), "insufficient_quota", Cause::Quota),
            (Some(429), "enforced_spend_limit_reached", Cause::Quota),
            (Some(529), "", Cause::Transient),
            (None, "overloaded_error", Cause::Transient),
            (Some(400), "timeout is not a field", Cause::Other),
            (Some(400), "API key not valid.", Cause::Key),
            (Some(403), "Your API key was reported as leaked", Cause::Key),
            (Some(403), "Your input was flagged", Cause::Forbidden),
            (None, "boom", Cause::Other),
        ] {
            assert_eq!(Cause::of(status, body), cause, "{status:?} {body}");
        }
    }

    #[test]
    fn the_words_are_found_in_each_shape_of_error() {
        let routed = r#"{"error":{"message":"Failed","metadata":{"raw":"no"}}}"#;
        for (body, words) in [
            (r#"{"error":{"message":"no"}}"#, "no"),
            (r#"[{"error":{"message":"no"}}]"#, "no"),
            (r#"{"error":"no"}"#, "no"),
            (r#"{"object":"error","message":"no"}"#, "no"),
            (r#"{"detail":"no"}"#, "no"),
            (routed, "Failed: no"),
            (r#"{"code":7}"#, r#"{"code":7}"#),
            ("<h1>No</h1>", "<h1>No</h1>"),
        ] {
            assert_eq!(Report::of_response(400, Hint::default(), body).words, words);
        }
    }

    #[test]
    fn a_quote_is_one_short_printable_line() {
        assert_eq!(quote("\x1b[2Jone\r\n  two\n"), "one two");
        assert_eq!(quote(&"é".repeat(900)), "é".repeat(600) + "…");
    }
}
