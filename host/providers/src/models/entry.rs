//! Reads what a server says about one model. Each kind of server has its own words for a fact.

use serde_json::Value;

use crate::config::{Facts, Prices, parameters_in};

/// The window in force comes before the one that the model was trained for.
const WINDOW: [&str; 9] = [
    "/meta/n_ctx",
    "/default_generation_settings/n_ctx",
    "/loaded_context_length",
    "/max_model_len",
    "/max_input_tokens",
    "/inputTokenLimit",
    "/context_length",
    "/context_window",
    "/max_context_length",
];
const MAX_OUTPUT: [&str; 3] = [
    "/max_tokens",
    "/outputTokenLimit",
    "/top_provider/max_completion_tokens",
];
/// Parts of the ids of models that hold no conversation.
const NOT_FOR_CHAT: [&str; 8] = [
    "embed",
    "rerank",
    "whisper",
    "tts",
    "transcribe",
    "moderation",
    "dall-e",
    "gpt-image",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub id: String,
    pub facts: Facts,
}

impl From<String> for Listed {
    fn from(id: String) -> Self {
        let facts = Facts::default();
        Self { id, facts }
    }
}

/// `None` for an entry that is no model to talk to.
pub(super) fn listed(entry: &Value) -> Option<Listed> {
    let id = entry["id"].as_str().or_else(|| {
        let name = entry["name"].as_str()?;
        Some(name.strip_prefix("models/").unwrap_or(name))
    })?;
    let lower = id.to_lowercase();
    let is_for_chat = !NOT_FOR_CHAT.iter().any(|part| lower.contains(part))
        && has(entry, "/supportedGenerationMethods", "generateContent") != Some(false);
    let is_name = !id.trim().is_empty() && !id.contains(char::is_control);
    (is_name && is_for_chat).then(|| Listed {
        id: id.to_owned(),
        facts: facts(entry),
    })
}

pub(super) fn facts(entry: &Value) -> Facts {
    let number = |pointer: &str| entry.pointer(pointer)?.as_u64().filter(|&it| it > 0);
    let flag = |pointer| entry.pointer(pointer)?.as_bool();
    let has = |pointer, word| has(entry, pointer, word);
    let size = entry["details"]["parameter_size"].as_str();
    let architecture = entry["model_info"]["general.architecture"].as_str();
    let trained = architecture.and_then(|it| number(&format!("/model_info/{it}.context_length")));
    // Ollama lists all that a model can do, and every model that talks has this.
    let can = |word| has("/capabilities", "completion")?.then(|| has("/capabilities", word))?;
    Facts {
        window: WINDOW.into_iter().find_map(number).or(trained),
        max_output: MAX_OUTPUT.into_iter().find_map(number),
        parameters: number("/meta/n_params").or_else(|| parameters_in(size?)),
        tools: flag("/chat_template_caps/supports_tool_calls")
            .or(has("/supported_parameters", "tools"))
            .or(has("/capabilities", "tool_use").filter(|&uses_tools| uses_tools))
            .or(can("tools")),
        images: flag("/capabilities/image_input/supported")
            .or(flag("/modalities/vision"))
            .or(has("/architecture/input_modalities", "image"))
            .or(can("vision"))
            .or(match entry["type"].as_str() {
                Some("vlm") => Some(true),
                Some("llm") => Some(false),
                _ => None,
            }),
        thinks: flag("/capabilities/thinking/supported")
            .or(flag("/thinking"))
            .or(has("/supported_parameters", "reasoning"))
            .or(can("thinking")),
        prices: prices(&entry["pricing"]),
    }
}

/// Whether a list has a word, if there is such a list.
fn has(entry: &Value, pointer: &str, word: &str) -> Option<bool> {
    let list = entry.pointer(pointer)?.as_array()?;
    Some(list.iter().any(|item| item == word))
}

/// OpenRouter writes the dollars for one token as text, and -1 where the price varies.
fn prices(pricing: &Value) -> Option<Prices> {
    let price = |name: &str| {
        let price: f64 = pricing[name].as_str()?.parse().ok()?;
        (0.0..1.0).contains(&price).then_some(price * 1e6)
    };
    Some(Prices {
        input: price("prompt")?,
        output: price("completion")?,
        cache_read: price("input_cache_read"),
        cache_write: price("input_cache_write"),
    })
}
