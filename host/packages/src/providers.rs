//! What a plugin says of the providers that it adds.

use std::{collections::BTreeMap, num::NonZeroU64};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProviderSpec {
    pub name: String,
    /// What holds for a model that says nothing else.
    #[serde(flatten)]
    pub usual: ModelSpec,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, ModelSpec>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<agent_core::Tier>,
}

impl ProviderSpec {
    pub(crate) fn checked(self, granted: &[String]) -> Result<Self, String> {
        if !granted.contains(&self.name) {
            return Err(format!(
                r#"the manifest needs "capabilities": {{ "providers": ["{}"] }}"#,
                self.name
            ));
        }
        let is_id =
            |id: &String| (1..=200).contains(&id.len()) && id.chars().all(|c| c.is_ascii_graphic());
        if !self.models.keys().all(is_id) {
            return Err("a model's id is 1 to 200 ASCII characters, with no spaces".to_owned());
        }
        Ok(self)
    }
}
