//! How much of the model's window each kind of content may take.

use crate::{MAX_RESULT_BYTES, Setup, Tier};

/// In bytes.
pub(crate) struct Limits {
    /// The schemas that every request has.
    pub(crate) schemas: usize,
    /// The part of that which is kept for topics, if they need it.
    pub(crate) topics: usize,
    /// The schemas that searches have added.
    pub(crate) found_schemas: usize,
    /// One tool result.
    pub(crate) result: usize,
}

impl Setup {
    pub fn tier(&self) -> Tier {
        let provider = self.provider.as_ref();
        provider.map(|it| it.tier()).unwrap_or_default()
    }

    /// A longer result loses its middle.
    pub fn max_result_bytes(&self) -> usize {
        self.limits().result
    }

    pub(crate) fn limits(&self) -> Limits {
        match self.tier() {
            Tier::Small => Limits {
                schemas: 4500,
                topics: 600,
                found_schemas: 4000,
                result: 12_000,
            },
            Tier::Large => Limits {
                schemas: 12_000,
                topics: 4000,
                found_schemas: 32_000,
                result: MAX_RESULT_BYTES,
            },
        }
    }
}
