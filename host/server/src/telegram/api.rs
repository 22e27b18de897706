//! Calls to the Bot API. The token is part of every URL, so no error here quotes one.

use std::{sync::Arc, time::Duration};

use agent_protocol::Level;
use agent_runtime::Error;
use agent_system::http;
use reqwest::{Client, Response, header::CONTENT_TYPE};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};

use super::{Report, config::Config};

/// How long Telegram may hold a poll.
pub(super) const POLL_SECONDS: u64 = 30;
const TIMEOUT: Duration = Duration::from_secs(POLL_SECONDS + 30);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: u64 = 16_000_000;

#[derive(Clone)]
pub(super) struct Api {
    client: Client,
    url: Arc<str>,
    token: Arc<str>,
    /// Until when Telegram has asked for no calls. Clones share it.
    pause: watch::Sender<Instant>,
    report: Report,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("Telegram answered {code}: {description}")]
    Refused { code: u16, description: String },
    #[error("Telegram asks for fewer requests")]
    Flooded,
    #[error("the Bot API cannot be reached: {0}")]
    Unreachable(String),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Refused { code: 401, .. } => Self::Usage(format!(
                "{fault}. Set TELEGRAM_BOT_TOKEN to the bot's current token from @BotFather"
            )),
            Fault::Refused { code: 409, .. } => Self::Busy(format!(
                "{fault}. Stop the other program that reads this bot, or delete its webhook"
            )),
            _ => Self::Failed(format!(
                "{fault}. Check the network and the API's address, then start again"
            )),
        }
    }
}

#[derive(Deserialize)]
struct Envelope<T> {
    result: Option<T>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u32>,
}

#[derive(Deserialize)]
struct File {
    file_path: String,
}

impl Api {
    pub(super) fn new(config: &Config, report: Report) -> Result<Self, Error> {
        let failed = |cause: String| Error::Failed(format!("cannot set up HTTPS: {cause}"));
        let client = http::client().map_err(|error| failed(error.to_string()))?;
        let client = client.timeout(TIMEOUT).build();
        Ok(Self {
            client: client.map_err(|error| failed(error.to_string()))?,
            url: config.api_url.as_str().into(),
            token: config.token.as_str().into(),
            pause: watch::Sender::new(Instant::now()),
            report,
        })
    }

    /// For polling, so that `/stop` arrives while sending is held up.
    pub(super) fn with_own_pause(&self) -> Self {
        Self {
            pause: watch::Sender::new(Instant::now()),
            ..self.clone()
        }
    }

    /// Tries until Telegram gives a result or refuses.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        body: &Value,
    ) -> Result<T, Fault> {
        let mut backoff = Duration::from_secs(1);
        loop {
            match self.call_once(method, body).await {
                Err(fault @ Fault::Unreachable(_)) => {
                    let problem = format!("{fault}. Trying again in {} s.", backoff.as_secs());
                    (self.report)(Level::Warning, &problem);
                    sleep(backoff).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                }
                outcome => return outcome,
            }
        }
    }

    /// Gives up at the first failure, but waits out `retry_after`.
    pub(super) async fn call_once<T: DeserializeOwned>(
        &self,
        method: &str,
        body: &Value,
    ) -> Result<T, Fault> {
        loop {
            while let Some(end) = self.paused_until() {
                sleep_until(end).await;
            }
            match self.post(method, body).await {
                Err(Fault::Flooded) => {}
                outcome => return outcome,
            }
        }
    }

    /// For a courtesy, which nothing waits for and whose failure loses nothing.
    pub(super) fn call_aside(&self, method: &'static str, body: Value) {
        let api = self.clone();
        tokio::spawn(async move { _ = api.call_once::<IgnoredAny>(method, &body).await });
    }

    pub(super) fn paused_until(&self) -> Option<Instant> {
        Some(*self.pause.borrow()).filter(|end| *end > Instant::now())
    }

    pub(super) async fn download(&self, file_id: &str, limit: u64) -> Result<Vec<u8>, Fault> {
        let file: File = self.call("getFile", &json!({ "file_id": file_id })).await?;
        let url = format!("{}/file/bot{}/{}", self.url, self.token, file.file_path);
        let response = self.client.get(url).send().await;
        let response = response.and_then(Response::error_for_status);
        read(response.map_err(unreachable)?, limit).await
    }

    async fn post<T: DeserializeOwned>(&self, method: &str, body: &Value) -> Result<T, Fault> {
        let url = format!("{}/bot{}/{method}", self.url, self.token);
        let request = self.client.post(url).body(body.to_string());
        let response = request.header(CONTENT_TYPE, "application/json").send();
        let response = response.await.map_err(unreachable)?;
        let code = response.status().as_u16();
        tracing::debug!(method, code, "telegram");
        let bytes = read(response, MAX_REPLY_BYTES).await?;
        let strange = || Fault::Unreachable(format!("its answer, of status {code}, is no result"));
        let envelope: Envelope<T> = serde_json::from_slice(&bytes).map_err(|_| strange())?;
        match code {
            429 => {
                let seconds = envelope.parameters.retry_after.unwrap_or(1).max(1);
                let end = Instant::now() + Duration::from_secs(seconds.into());
                self.pause.send_modify(|pause| *pause = end.max(*pause));
                Err(Fault::Flooded)
            }
            400..500 => {
                let description = envelope.description.replace(&*self.token, "TOKEN");
                Err(Fault::Refused { code, description })
            }
            _ => envelope.result.ok_or_else(strange),
        }
    }
}

/// Stops once it has more than `limit` bytes.
async fn read(mut response: Response, limit: u64) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    while bytes.len() as u64 <= limit
        && let Some(chunk) = response.chunk().await.map_err(unreachable)?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn unreachable(error: reqwest::Error) -> Fault {
    Fault::Unreachable(http::root_cause(&error.without_url()))
}
