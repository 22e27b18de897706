//! Whether to repeat a failed request, and how long to wait first.

use std::time::{Duration, SystemTime};

use agent_core::{Delta, OnDelta};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::fault::Fault;

pub(crate) const USUAL_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for more has run out of quota, and the user should hear that at once.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a server says about trying again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hint {
    pub(crate) should_retry: Option<bool>,
    pub(crate) wait: Option<Duration>,
}

impl Hint {
    pub(crate) fn from_headers(headers: &HeaderMap) -> Self {
        let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
        let number = |name, per_second: f64| {
            let count: f64 = header(name)?.parse().ok()?;
            Duration::try_from_secs_f64(count / per_second).ok()
        };
        let date = |name| httpdate::parse_http_date(header(name)?).ok();
        let until_date = || {
            // The server's own clock, where it gives it, is right about the server's dates.
            let now = date("date").unwrap_or_else(SystemTime::now);
            date("retry-after")?.duration_since(now).ok()
        };
        Self {
            should_retry: header("x-should-retry").and_then(|v| v.to_lowercase().parse().ok()),
            wait: number("retry-after-ms", 1000.0)
                .or_else(|| number("retry-after", 1.0))
                .or_else(until_date),
        }
    }

    /// Google puts the wait among the details of the error instead.
    pub(crate) fn or_in(mut self, body: &Value) -> Self {
        let details = body.get(0).unwrap_or(body)["error"]["details"].as_array();
        let delay = |detail: &Value| {
            let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?;
            Duration::try_from_secs_f64(seconds.parse().ok()?).ok()
        };
        self.wait = self.wait.or_else(|| details?.iter().find_map(delay));
        self
    }
}

/// Tells of `error` and waits, if another attempt may help. Returns whether to make one.
pub(crate) async fn pause(
    fault: &Fault,
    error: String,
    failures: u32,
    retries: u32,
    on_delta: OnDelta<'_>,
) -> bool {
    let hint = fault.hint();
    let wait = hint.wait.unwrap_or_else(|| backoff(failures));
    let worthwhile = hint.should_retry.unwrap_or_else(|| fault.is_transient());
    if !worthwhile || wait > LONGEST_WAIT || failures > retries {
        return false;
    }
    on_delta(Delta::Retry {
        attempt: failures,
        wait,
        error,
    });
    tokio::time::sleep(wait).await;
    true
}

/// Doubles each time, less a random part so that clients that failed together come back apart.
fn backoff(failures: u32) -> Duration {
    let factor = 2_u32.saturating_pow(failures.saturating_sub(1));
    let full = FIRST_BACKOFF.saturating_mul(factor).min(LONGEST_BACKOFF);
    full.mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_read_in_each_of_its_forms() {
        let noon = ("date", "Fri, 25 Dec 2026 12:00:00 GMT");
        let later = ("retry-after", "Fri, 25 Dec 2026 12:00:09 GMT");
        let past = ("retry-after", "Sat, 25 Dec 1999 12:00:00 GMT");
        let cases: [(&[(&str, &str)], _); 8] = [
            (&[("retry-after", "7")], Some(7000)),
            (&[("retry-after", "1.5")], Some(1500)),
            (
                &[("retry-after", "7"), ("retry-after-ms", "250")],
                Some(250),
            ),
            (&[noon, later], Some(9000)),
            (&[past], None),
            (&[("retry-after", "-1")], None),
            (&[("retry-after", "NaN")], None),
            (&[("retry-after", "soon")], None),
        ];
        for (pairs, millis) in cases {
            let header = |(k, v): &(&str, &str)| (k.parse().unwrap(), v.parse().unwrap());
            let hint = Hint::from_headers(&pairs.iter().map(header).collect());
            assert_eq!(hint.wait, millis.map(Duration::from_millis), "{pairs:?}");
        }
    }

    #[test]
    fn the_backoff_doubles_up_to_a_limit() {
        for (failures, longest) in [(1, 500), (2, 1000), (3, 2000), (u32::MAX, 30_000)] {
            let wait = backoff(failures).as_millis();
            assert!((longest * 3 / 4..=longest).contains(&wait), "{wait}");
        }
    }
}
