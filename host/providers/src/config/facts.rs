//! What is known about one model, from the settings, its server and its id.

use agent_core::Tier;
use agent_protocol::{
    Usage,
    text::{count, dollars},
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// Takes in the models that are sold as 14B, which have a little more.
const LARGE_FROM_PARAMETERS: u64 = 15_000_000_000;
/// A smaller number in an id, as in `-1m`, is a window.
const FEWEST_PARAMETERS: u64 = 50_000_000;

/// `None` stands for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub parameters: Option<u64>,
    pub tools: Option<bool>,
    pub images: Option<bool>,
    pub thinks: Option<bool>,
    pub prices: Option<Prices>,
}

impl Facts {
    /// With its gaps filled from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            window: self.window.or(other.window),
            max_output: self.max_output.or(other.max_output),
            parameters: self.parameters.or(other.parameters),
            tools: self.tools.or(other.tools),
            images: self.images.or(other.images),
            thinks: self.thinks.or(other.thinks),
            prices: self.prices.or(other.prices),
        }
    }

    pub(crate) fn tier(&self, id: &str) -> Tier {
        match self.parameters.or_else(|| parameters_in(id)) {
            Some(..LARGE_FROM_PARAMETERS) => Tier::Small,
            _ => Tier::Large,
        }
    }

    /// A few words for a list.
    pub fn summary(&self) -> String {
        let size = self.parameters.map(|parameters| match parameters {
            ..1_000_000_000 => format!("{}M", parameters / 1_000_000),
            _ => format!("{:.1}B", parameters as f64 / 1e9).replace(".0", ""),
        });
        let price = |Prices { input, output, .. }| match input + output > 0.0 {
            true => format!("{} in, {} out", dollars(input), dollars(output)),
            false => "free".to_owned(),
        };
        let words = [
            self.window.map(|size| format!("{} window", count(size))),
            size,
            (self.tools == Some(false)).then(|| "no tools".to_owned()),
            (self.images == Some(true)).then(|| "images".to_owned()),
            self.prices.map(price),
        ];
        Vec::from_iter(words.into_iter().flatten()).join(" · ")
    }
}

/// The size in a name such as `qwen3:4b`, `SmolLM2-135M`, `gemma-e4b` or `mixtral-8x7b`.
pub(crate) fn parameters_in(name: &str) -> Option<u64> {
    let size = |word: &str| {
        let (number, unit) = [('m', 1e6), ('b', 1e9), ('t', 1e12)]
            .into_iter()
            .find_map(|(letter, unit)| Some((word.strip_suffix(letter)?, unit)))?;
        let factors = number.trim_start_matches('e').split('x');
        let number: Option<f64> = factors.map(|factor| factor.parse::<f64>().ok()).product();
        Some((number? * unit) as u64).filter(|&size| size >= FEWEST_PARAMETERS)
    };
    let name = name.to_lowercase();
    let words = name.trim_end_matches(".gguf");
    let words = words.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    let sizes = words.filter_map(|word| size(word).or_else(|| size(word.split('.').next()?)));
    sizes.max()
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    #[serde(default, deserialize_with = "price")]
    pub input: f64,
    #[serde(default, deserialize_with = "price")]
    pub output: f64,
    /// The default is `input`.
    #[serde(default, deserialize_with = "some_price")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<f64>,
    /// The default is `input`.
    #[serde(default, deserialize_with = "some_price")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
}

fn price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let price = f64::deserialize(deserializer)?;
    let problem = || format!("{price} is not a price; write the dollars for a million tokens");
    (price >= 0.0)
        .then_some(price)
        .ok_or_else(|| D::Error::custom(problem()))
}

fn some_price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    price(deserializer).map(Some)
}

impl Prices {
    pub(crate) fn cost(&self, usage: &Usage) -> f64 {
        let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
        let cached = read.saturating_add(written);
        let items = [
            (usage.input_tokens.saturating_sub(cached), self.input),
            (read, self.cache_read.unwrap_or(self.input)),
            (written, self.cache_write.unwrap_or(self.input)),
            (usage.output_tokens, self.output),
        ];
        let costs = items.map(|(tokens, price)| tokens as f64 * price);
        costs.iter().sum::<f64>() / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_tells_its_tier() {
        for (id, tier) in [
            ("qwen3:4b", Tier::Small),
            ("Qwen3-0.6B-Q8_0.gguf", Tier::Small),
            ("HuggingFaceTB/SmolLM2-135M-Instruct", Tier::Small),
            ("gemma3n:e4b", Tier::Small),
            ("qwen2.5-14b-instruct-1m", Tier::Small),
            ("mistral-7b.Q4_K_M.gguf", Tier::Small),
            ("qwen3-30b-a3b", Tier::Large),
            ("mixtral-8x7b", Tier::Large),
            ("gpt-oss:20b", Tier::Large),
            ("claude-sonnet-5-6[1m]", Tier::Large),
            ("llama-4bit", Tier::Large),
            ("test", Tier::Large),
        ] {
            assert_eq!(Facts::default().tier(id), tier, "{id}");
        }
    }

    #[test]
    fn cached_tokens_have_their_own_price_or_else_that_of_input() {
        let prices = r#"{ "input": 2, "output": 10, "cacheRead": 0.5 }"#;
        let prices: Prices = serde_json::from_str(prices).unwrap();
        let mut usage = Usage::new(4_000_000, 100_000);
        (usage.cache_read_tokens, usage.cache_write_tokens) = (2_000_000, 1_000_000);
        assert_eq!(prices.cost(&usage), 2.0 + 1.0 + 2.0 + 1.0);
    }
}
