//! Puts tool calls together from their fragments, however a server labels those.

use std::borrow::Cow;

use agent_protocol::ToolCall;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::EXTRA_CONTENT;
use crate::{
    fault::Fault,
    wire::{MAX_BLOCKS, parse_arguments, text},
};

#[derive(Default)]
pub(super) struct Calls(Vec<Call>);

impl Calls {
    pub(super) fn add(&mut self, fragment: &Value) -> Result<(), Fault> {
        let fragment = Fragment::new(fragment);
        if fragment.is_blank() {
            return Ok(());
        }
        let latest = self
            .0
            .iter_mut()
            .rfind(|call| call.shares_labels(&fragment));
        match latest {
            Some(call) if call.is_repeated_by(&fragment) => {}
            Some(call) if !call.is_followed_by(&fragment) => call.extend(&fragment),
            _ => {
                let mut call = Call::default();
                call.extend(&fragment);
                self.0.push(call);
            }
        }
        match self.0.len() {
            ..=MAX_BLOCKS => Ok(()),
            _ => Err(Fault::TooLarge),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn finish(self) -> impl Iterator<Item = ToolCall> {
        self.0.into_iter().map(|call| {
            ToolCall::new(call.id, call.name, parse_arguments(call.arguments))
                .with_opaque(call.opaque)
        })
    }
}

struct Fragment<'a> {
    index: Option<u64>,
    id: &'a str,
    name: &'a str,
    arguments: Cow<'a, str>,
    extra_content: &'a Value,
}

impl<'a> Fragment<'a> {
    fn new(fragment: &'a Value) -> Self {
        Self {
            index: fragment["index"].as_u64(),
            id: text(&fragment["id"]).trim(),
            name: text(&fragment["function"]["name"]).trim(),
            arguments: match &fragment["function"]["arguments"] {
                Value::Null => "".into(),
                Value::String(piece) => piece.into(),
                parsed => parsed.to_string().into(),
            },
            extra_content: &fragment[EXTRA_CONTENT],
        }
    }

    fn is_blank(&self) -> bool {
        let texts = [self.id, self.name, &self.arguments];
        texts.iter().all(|text| text.is_empty()) && self.extra_content.is_null()
    }
}

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    opaque: Map<String, Value>,
}

impl Call {
    /// Whether the index and the id agree, where both sides have one.
    fn shares_labels(&self, fragment: &Fragment<'_>) -> bool {
        let indexes = self.index.zip(fragment.index);
        indexes.is_none_or(|(own, other)| own == other)
            && (self.id.is_empty() || fragment.id.is_empty() || self.id == fragment.id)
    }

    /// Some servers send the whole call once more at the end. It must not run twice.
    fn is_repeated_by(&self, fragment: &Fragment<'_>) -> bool {
        !fragment.id.is_empty()
            && (&*self.id, &*self.name) == (fragment.id, fragment.name)
            && self.arguments == fragment.arguments
            && self.is_whole()
    }

    /// Whether `fragment` starts the next call, although no label says so. A name alone does not
    /// tell, since some servers repeat it in each fragment.
    fn is_followed_by(&self, fragment: &Fragment<'_>) -> bool {
        if self.name.is_empty() || fragment.name.is_empty() {
            return false;
        }
        let is_unlabelled = fragment.index.is_none() && fragment.id.is_empty();
        let has_arguments = !fragment.arguments.trim().is_empty();
        self.name != fragment.name || ((is_unlabelled || has_arguments) && self.is_whole())
    }

    fn is_whole(&self) -> bool {
        self.arguments.trim_end().ends_with('}')
            && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    fn extend(&mut self, fragment: &Fragment<'_>) {
        self.index = self.index.or(fragment.index);
        if self.id.is_empty() {
            self.id += fragment.id;
        }
        if self.name.is_empty() {
            self.name += fragment.name;
        }
        self.arguments += &fragment.arguments;
        if !fragment.extra_content.is_null() {
            let extra_content = fragment.extra_content.clone();
            self.opaque.insert(EXTRA_CONTENT.into(), extra_content);
        }
    }
}
