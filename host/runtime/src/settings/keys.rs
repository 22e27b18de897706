//! Dotted keys: finding values by them, and finding those that mean nothing.

use std::sync::LazyLock;

use agent_protocol::text::shortened;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::Settings;
use crate::Error;

/// These bound the search for the nearest key, which a project's file could make endless.
const MAX_UNKNOWN: usize = 20;
const MAX_COMPARED_CHARS: usize = 64;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    generator
        .into_generator()
        .into_root_schema_for::<Settings>()
        .to_value()
});

const MODEL_FIELDS: [&str; 4] = ["contextWindow", "images", "maxOutputTokens", "tier"];

pub(super) fn split(key: &str) -> Result<Vec<&str>, Error> {
    let key = key.trim();
    // A model's id may have dots of its own.
    let parts: Vec<_> = match key.splitn(4, '.').collect::<Vec<_>>()[..] {
        ["providers", provider, "models", rest] => {
            let (id, fields) = match (rest.rfind(".prices"), rest.rsplit_once('.')) {
                (Some(at), _) => (&rest[..at], &rest[at + 1..]),
                (_, Some((id, field))) if MODEL_FIELDS.contains(&field) => (id, field),
                _ => (rest, ""),
            };
            let parts = ["providers", provider, "models", id].into_iter();
            parts.chain(fields.split_terminator('.')).collect()
        }
        _ => key.split('.').collect(),
    };
    if parts.contains(&"") {
        return Err(Error::Usage(format!(
            "`{key}` is not a key. Write a dotted path, as in `permissions.mode`"
        )));
    }
    Ok(parts)
}

pub(super) fn get<'a>(value: &'a Value, parts: &[&str]) -> Option<&'a Value> {
    parts.iter().try_fold(value, |value, part| value.get(part))
}

/// A document that holds just this one setting.
pub(super) fn nest(parts: &[&str], value: Value) -> Value {
    parts.iter().rfold(value, |inner, part| {
        Value::Object(Map::from_iter([((*part).to_owned(), inner)]))
    })
}

/// Each value that is not an object, under its key.
pub(super) fn flatten(value: &Value) -> Vec<(String, &Value)> {
    let fields = value.as_object().into_iter().flatten();
    let leaves = fields.flat_map(|(name, value)| match value {
        Value::Object(_) => flatten(value)
            .into_iter()
            .map(|(key, leaf)| (format!("{name}.{key}"), leaf))
            .collect(),
        leaf => vec![(name.clone(), leaf)],
    });
    leaves.collect()
}

/// What a document's keys say that its types do not.
#[derive(Default)]
pub(super) struct Review {
    /// A sentence for each key that is not a setting.
    pub(super) unknown: Vec<String>,
    /// A key that holds a list where an object belongs, which serde would take field by field.
    pub(super) not_an_object: Option<String>,
}

pub(super) fn review(document: &Value) -> Review {
    let mut review = Review::default();
    review.visit(document, &SCHEMA, "");
    review
}

impl Review {
    fn visit(&mut self, value: &Value, schema: &Value, prefix: &str) {
        let known = schema["properties"].as_object();
        if known.is_some() && value.is_array() {
            self.not_an_object = Some(prefix.trim_end_matches('.').to_owned());
        }
        for (name, value) in value.as_object().into_iter().flatten() {
            let inner = match known {
                None => &schema["additionalProperties"],
                Some(known) if known.contains_key(name) => &known[name],
                Some(_) if self.unknown.len() == MAX_UNKNOWN => continue,
                Some(known) => {
                    let nearest = nearest(name, known, prefix);
                    self.unknown.push(format!(
                        "`{prefix}{name}` is not a setting. Did you mean `{nearest}`?"
                    ));
                    continue;
                }
            };
            self.visit(value, inner, &format!("{prefix}{name}."));
        }
    }
}

/// Looks one level down too, for a key that is right but in the wrong place.
fn nearest(name: &str, known: &Map<String, Value>, prefix: &str) -> String {
    let candidates = known.iter().flat_map(|(key, schema)| {
        let inner = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let inner = inner.map(move |inner| (inner, format!("{key}.{inner}")));
        [(key, key.clone())].into_iter().chain(inner)
    });
    let name = shortened(name, MAX_COMPARED_CHARS).to_lowercase();
    let best = candidates.min_by_key(|(last, whole)| {
        let distance = |text: &str| strsim::damerau_levenshtein(&name, &text.to_lowercase());
        let is_extended = name.len() > 3 && last.to_lowercase().starts_with(&name);
        (
            !is_extended,
            distance(last).min(distance(whole)),
            whole.contains('.'),
        )
    });
    format!(
        "{prefix}{}",
        best.map(|(_, whole)| whole).unwrap_or_default()
    )
}
