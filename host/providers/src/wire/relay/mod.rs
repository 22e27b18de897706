//! Providers whose requests other code makes, such as a plugin: JSON goes in, and pieces come out.

mod reply;
mod request;

use std::ops::ControlFlow;

use agent_core::{Completion, ModelRequest, OnDelta, Provider, ProviderError, Tier};
use agent_protocol::Origin;
use async_trait::async_trait;

use self::reply::Assembly;
use crate::{
    Facts, ModelSettings, ProviderSettings,
    config::CONTEXT_WINDOW,
    fault::{Cause, Fault, quote},
    retry,
};

/// Takes one piece of a reply. It can end the reply early, or say what is wrong with the piece.
pub type OnPiece<'a> = &'a mut (dyn FnMut(&str) -> Result<ControlFlow<()>, String> + Send);

#[async_trait]
pub trait Relay: Send + Sync {
    /// An error is a message for the user. Dropping the future cancels the request.
    async fn relay(&self, request: &str, on_piece: OnPiece<'_>) -> Result<(), String>;

    /// What to do about a key that the server refused.
    fn key_advice(&self) -> String;
}

/// One model behind a relay.
pub struct Relayed<R> {
    relay: R,
    origin: Origin,
    model: ModelSettings,
    retries: u32,
}

#[async_trait]
impl<R: Relay> Provider for Relayed<R> {
    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn context_window(&self) -> u64 {
        self.model.context_window.map_or(CONTEXT_WINDOW, u64::from)
    }

    fn tier(&self) -> Tier {
        let by_size = || Facts::default().tier(&self.origin.model);
        self.model.tier.unwrap_or_else(by_size)
    }

    fn sees_images(&self) -> bool {
        self.model.images.unwrap_or(true)
    }

    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError> {
        let limit = self.model.max_output_tokens.map(u64::from);
        let request = request::encode(&self.origin, limit, request);
        let mut failures = 0;
        loop {
            let mut reply = Assembly::default();
            let mut on_piece = |piece: &str| reply.add(piece, on_delta);
            let relayed = self.relay.relay(&request, &mut on_piece).await;
            relayed.map_err(ProviderError::Failed)?;
            let fault = match reply.finish() {
                Ok(completion) => return Ok(self.priced(completion)),
                Err(fault) => fault,
            };
            failures += 1;
            let error = self.describe(&fault);
            if !retry::pause(&fault, error, failures, self.retries, on_delta).await {
                return Err(self.explain(&fault));
            }
        }
    }
}

impl<R: Relay> Relayed<R> {
    /// `told` is what the relay says of the model, and the user's `settings` override it.
    pub fn new(relay: R, origin: Origin, told: ModelSettings, settings: &ProviderSettings) -> Self {
        let own = settings.of_model(&origin.model);
        let model = ModelSettings {
            context_window: own.context_window.or(told.context_window),
            max_output_tokens: own.max_output_tokens.or(told.max_output_tokens),
            tier: own.tier.or(told.tier),
            images: own.images.or(told.images),
            ..own
        };
        Self {
            relay,
            origin,
            model,
            retries: settings.retries.unwrap_or(retry::USUAL_RETRIES),
        }
    }

    fn priced(&self, mut completion: Completion) -> Completion {
        let usage = &mut completion.usage;
        let cost = self.model.prices.map(|prices| prices.cost(usage));
        usage.cost_usd = usage.cost_usd.filter(|cost| *cost >= 0.0).or(cost);
        completion
    }

    fn describe(&self, fault: &Fault) -> String {
        let (what, words) = match fault {
            Fault::Reported(report) => {
                let status = report.status.unwrap_or_default();
                (format!("answered {status}"), report.words.as_str())
            }
            Fault::Disconnected(why) => ("dropped the connection".to_owned(), why.as_str()),
            _ => ("failed".to_owned(), ""),
        };
        match quote(words).trim_end_matches('.') {
            "" => format!("{} {what}.", self.origin),
            words => format!("{} {what}: {words}.", self.origin),
        }
    }

    fn explain(&self, fault: &Fault) -> ProviderError {
        let with = |advice: &str| format!("{}\n{advice}", self.describe(fault));
        let again = "Try again, or use another model.";
        let Fault::Reported(report) = fault else {
            return ProviderError::Failed(with(again));
        };
        match (report.cause, report.status) {
            (Cause::Overflow, _) => ProviderError::Overflow(with(
                "Start a new session, or use a model with a larger context window.",
            )),
            // Not `KeyRejected`, which opens a setup that cannot save a plugin's secret.
            (Cause::Key, _) => ProviderError::Failed(with(&self.relay.key_advice())),
            (Cause::Quota, _) => {
                ProviderError::Failed(with("Check your account's credit and spending limit."))
            }
            (Cause::Address, _) => {
                ProviderError::Failed(with("Check the model's id and the plugin's settings."))
            }
            (Cause::Other, Some(400 | 415 | 422)) => ProviderError::Rejected(with(again)),
            _ => ProviderError::Failed(with(again)),
        }
    }
}
