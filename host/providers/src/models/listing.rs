//! Asks a server which models it has, and what it knows about one.

use std::collections::HashSet;

use futures::future::join_all;
use serde_json::{Value, json};

use super::{
    Cache, Listed, Models, ServerError,
    entry::{self, facts},
    server::Server,
};
use crate::config::{Api, Facts};

/// A server with more pages than this is going round in circles.
const MAX_PAGES: usize = 100;
/// The most that Anthropic and Gemini allow.
const PAGE_SIZE: &str = "1000";

impl Models {
    /// Every page of what a provider's server offers, in its order.
    pub async fn list(&self, provider: &str) -> Result<Vec<Listed>, ServerError> {
        let server = self.server(provider)?;
        let mut listed = server.list().await?;
        if server.endpoint.api == Api::Ollama {
            // Its list tells little more than the names.
            let shown = join_all(listed.iter().map(|model| server.show(&model.id))).await;
            for (model, shown) in listed.iter_mut().zip(shown) {
                model.facts = shown.unwrap_or_default().or(model.facts);
            }
        }
        Cache::of(&self.home, &server.endpoint).keep_listing(&listed);
        Ok(listed)
    }
}

impl Server {
    pub(super) async fn list(&self) -> Result<Vec<Listed>, ServerError> {
        let entries = self.entries().await?;
        let mut listed = Vec::from_iter(entries.iter().filter_map(entry::listed));
        let detailed = self.lm_studio_models(entries.first()).await;
        for told in detailed.iter().flatten().filter_map(entry::listed) {
            if let Some(model) = listed.iter_mut().find(|it| it.id == told.id) {
                model.facts = model.facts.or(told.facts);
            }
        }
        let mut seen = HashSet::new();
        listed.retain(|model| seen.insert(model.id.clone()));
        Ok(listed)
    }

    async fn entries(&self) -> Result<Vec<Value>, ServerError> {
        let (route, size) = match self.endpoint.api {
            Api::Ollama => ("/api/tags", None),
            Api::Messages => ("/models", Some(("limit", PAGE_SIZE))),
            Api::Gemini => ("/models", Some(("pageSize", PAGE_SIZE))),
            Api::Chat | Api::Responses => ("/models", None),
        };
        let (mut entries, mut cursor) = (Vec::new(), None::<(&str, String)>);
        for _ in 0..MAX_PAGES {
            let mut url = self.url(route);
            let after = cursor.as_ref().map(|(name, value)| (*name, value.as_str()));
            for (name, value) in size.into_iter().chain(after) {
                url.query_pairs_mut().append_pair(name, value);
            }
            let page = self.get(url.clone()).await?;
            let items = [&page["data"], &page["models"], &page];
            let items = items.into_iter().find_map(Value::as_array);
            match items {
                Some(items) => entries.extend_from_slice(items),
                // Google leaves an empty list out.
                None if cursor.is_some() && page.is_object() => {}
                None => return Err(self.lacks(url.path())),
            }
            match self.cursor(&page) {
                next @ Some(_) if next != cursor => cursor = next,
                _ => break,
            }
        }
        Ok(entries)
    }

    /// The query parameter that asks for the page after this one.
    fn cursor(&self, page: &Value) -> Option<(&'static str, String)> {
        let (name, value) = match self.endpoint.api {
            Api::Gemini => ("pageToken", &page["nextPageToken"]),
            _ if page["has_more"] != true => return None,
            Api::Messages => ("after_id", &page["last_id"]),
            _ => ("after", &page["last_id"]),
        };
        let value = value.as_str().filter(|value| !value.is_empty())?;
        Some((name, value.to_owned()))
    }

    /// All that the server tells about the endpoint's model.
    pub(super) async fn describe(&self) -> Result<Facts, ServerError> {
        let id = self.endpoint.model.origin.model.as_str();
        if self.endpoint.api == Api::Ollama {
            return self.show(id).await;
        }
        let entries = self.entries().await?;
        let is_it = |entry: &&Value| entry::listed(entry).is_some_and(|model| model.id == id);
        let entry = match &entries[..] {
            // It answers with its one model, whatever the request names.
            [only] if only["owned_by"] == "llamacpp" => Some(only),
            entries => entries.iter().find(is_it),
        };
        let Some(entry) = entry else {
            return Ok(Facts::default());
        };
        Ok(facts(entry).or(self.details(entry).await.unwrap_or_default()))
    }

    async fn show(&self, id: &str) -> Result<Facts, ServerError> {
        let request = self.post("/api/show", &json!({ "model": id }));
        Ok(facts(&self.json(request).await?))
    }

    /// What llama.cpp and LM Studio tell only on routes of their own.
    async fn details(&self, entry: &Value) -> Option<Facts> {
        if entry["owned_by"] == "llamacpp" {
            return Some(facts(&self.get(self.own_url("/props")).await.ok()?));
        }
        let models = self.lm_studio_models(Some(entry)).await?;
        models.iter().find(|it| it["id"] == entry["id"]).map(facts)
    }

    /// `sample` is an entry of the ordinary list, which shows whose that is.
    async fn lm_studio_models(&self, sample: Option<&Value>) -> Option<Vec<Value>> {
        (sample?["owned_by"] == "organization_owner").then_some(())?;
        let page = self.get(self.own_url("/api/v0/models")).await.ok()?;
        page["data"].as_array().cloned()
    }
}
