//! A provider that takes in what its server tells about the model, once that matters.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_core::{Completion, ModelRequest, OnDelta, Provider, ProviderError, Tier, lock};
use agent_protocol::{Message, Origin, Part};
use async_trait::async_trait;

use super::{Cache, ServerError, server::Server};
use crate::{
    client::Client,
    config::{Api, Endpoint, Facts},
};

/// Half of the smallest usual window. Until a request is this long, the true window is no matter.
const WINDOW_MATTERS_FROM: u64 = 2048;
/// A request waits for the answer, which is never worth a long wait.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Informed {
    endpoint: Endpoint,
    cache: Cache,
    state: Mutex<State>,
}

struct State {
    /// Made for `facts`.
    client: Arc<Client>,
    facts: Facts,
    tier: Tier,
    asking: Asking,
}

#[derive(Clone, Copy, PartialEq)]
enum Asking {
    NotYet,
    Due,
    Done,
}

impl State {
    fn new(endpoint: &Endpoint, told: Facts, asking: Asking) -> Self {
        let endpoint = endpoint.clone().informed(told);
        Self {
            facts: endpoint.model.facts,
            tier: endpoint.tier,
            client: Arc::new(Client::new(endpoint)),
            asking,
        }
    }
}

impl Informed {
    pub(super) fn new(endpoint: Endpoint, cache: Cache) -> Self {
        let (told, is_recent) = cache.facts(&endpoint.model.origin.model);
        let asking = match endpoint.api {
            // OpenAI's list has nothing but ids.
            _ if is_recent || endpoint.model.vendor == Some("openai") => Asking::Done,
            // Its requests name a window, and a change of that reloads the model.
            Api::Ollama => Asking::Due,
            _ if endpoint.settings.context_window.is_some() => Asking::Done,
            _ => Asking::NotYet,
        };
        Self {
            state: Mutex::new(State::new(&endpoint, told, asking)),
            endpoint,
            cache,
        }
    }

    fn note(&self, request: ModelRequest<'_>, result: &Result<Completion, ProviderError>) {
        let mut state = lock(&self.state);
        match result {
            Err(ProviderError::Overflow(_)) if self.endpoint.settings.context_window.is_none() => {
                state.asking = Asking::Due;
            }
            _ if state.asking != Asking::NotYet => {}
            Ok(reply) if reply.usage.input_tokens >= WINDOW_MATTERS_FROM => {
                state.asking = Asking::Due;
            }
            // The model may be one that cannot see.
            Err(_) if request.messages.iter().any(|it| has_image(it)) => state.asking = Asking::Due,
            _ => {}
        }
    }
}

fn has_image(message: &Message) -> bool {
    let mut parts = message.parts().iter();
    parts.any(|part| matches!(part, Part::Image { .. }))
}

/// Asks the server and keeps its answer. `None` if it gave none.
pub(super) async fn learn(endpoint: &Endpoint, cache: &Cache) -> Option<Facts> {
    let server = Server::new(endpoint.clone()).ok()?;
    let facts = match tokio::time::timeout(PATIENCE, server.describe()).await {
        Ok(Ok(facts)) => facts,
        // Ollama says so of a model that is yet to be pulled.
        Ok(Err(ServerError::NotOffered(_))) if endpoint.api != Api::Ollama => Facts::default(),
        _ => return None,
    };
    cache.keep_facts(&endpoint.model.origin.model, facts);
    Some(facts)
}

#[async_trait]
impl Provider for Informed {
    fn origin(&self) -> &Origin {
        &self.endpoint.model.origin
    }

    fn context_window(&self) -> u64 {
        lock(&self.state).client.context_window()
    }

    fn tier(&self) -> Tier {
        lock(&self.state).tier
    }

    fn sees_images(&self) -> bool {
        lock(&self.state).facts.images != Some(false)
    }

    async fn prepare(&self) -> bool {
        if lock(&self.state).asking != Asking::Due {
            return false;
        }
        let told = learn(&self.endpoint, &self.cache).await;
        let mut state = lock(&self.state);
        state.asking = Asking::Done;
        let learned = told.map(|told| State::new(&self.endpoint, told, Asking::Done));
        // The same client keeps its open connection.
        let learned = learned.filter(|learned| learned.facts != state.facts);
        learned.map(|learned| *state = learned).is_some()
    }

    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError> {
        let client = lock(&self.state).client.clone();
        let result = client.complete(request, on_delta).await;
        self.note(request, &result);
        let mut completion = result?;
        let (usage, prices) = (&mut completion.usage, lock(&self.state).facts.prices);
        usage.cost_usd = usage.cost_usd.or(prices.map(|prices| prices.cost(usage)));
        Ok(completion)
    }
}
