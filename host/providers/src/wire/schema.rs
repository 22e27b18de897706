//! Rewrites a tool's schema into the subset that every provider takes: one object, and no `$ref`.
//!
//! A provider refuses the whole request over one schema. A rewritten one allows at least what the
//! original did, and the tool checks its own input.

use std::borrow::Cow;

use agent_core::{REFERENCES, has_references};
use serde_json::{Map, Value, json};

use super::items;

const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Written out twice, one of these would name two schemas.
const LABELS: [&str; 3] = ["$id", "$anchor", "$dynamicAnchor"];
/// A few definitions that each use the next twice would otherwise fill the memory.
const MAX_EXPANSIONS: usize = 100;
/// One long definition that is used often would otherwise fill the model's window.
const MAX_EXPANDED_BYTES: usize = 256_000;
/// Deep definitions that each use the next would otherwise add up to more than the stack holds.
const MAX_DEPTH: usize = 64;

pub(super) fn portable(schema: &Value) -> Cow<'_, Value> {
    let has_union = UNIONS.iter().any(|key| schema.get(key).is_some());
    if schema["type"] == "object" && !has_union && !has_references(schema) {
        return Cow::Borrowed(schema);
    }
    let mut root = schema.as_object().cloned().unwrap_or_default();
    root.retain(|key, _| key != "$defs" && key != "definitions");
    let mut root = Value::Object(root);
    let mut expansion = Expansion {
        document: schema,
        open: vec!["#".to_owned()],
        left: MAX_EXPANSIONS,
        room: MAX_EXPANDED_BYTES,
    };
    expansion.expand(&mut root, 0);
    Cow::Owned(flatten(&root).into())
}

struct Expansion<'a> {
    document: &'a Value,
    /// The references that are being expanded. One that recurs allows anything.
    open: Vec<String>,
    left: usize,
    room: usize,
}

impl Expansion<'_> {
    fn expand(&mut self, value: &mut Value, depth: usize) {
        match value {
            Value::Array(list) => list
                .iter_mut()
                .for_each(|item| self.expand(item, depth + 1)),
            Value::Object(fields) => {
                fields
                    .values_mut()
                    .for_each(|field| self.expand(field, depth + 1));
                fields.retain(|key, field| !(field.is_string() && LABELS.contains(&key.as_str())));
                for keyword in REFERENCES {
                    let Some(Value::String(reference)) = fields.get(keyword).cloned() else {
                        continue;
                    };
                    fields.shift_remove(keyword);
                    for (key, field) in self.resolve(reference, depth).unwrap_or_default() {
                        fields.entry(key).or_insert(field);
                    }
                }
            }
            _ => {}
        }
    }

    fn resolve(&mut self, reference: String, depth: usize) -> Option<Map<String, Value>> {
        if depth > MAX_DEPTH || self.open.contains(&reference) {
            return None;
        }
        self.left = self.left.checked_sub(1)?;
        let mut target = self.document.pointer(reference.strip_prefix('#')?)?.clone();
        self.room = self.room.checked_sub(target.to_string().len())?;
        self.open.push(reference);
        self.expand(&mut target, depth);
        self.open.pop();
        target.as_object().cloned()
    }
}

/// Lets `known` allow `other` too, with one flat list however many there are.
fn widen(known: &mut Value, other: &Value) {
    if known == other {
        return;
    }
    let only_field = known.as_object_mut().filter(|fields| fields.len() == 1);
    match only_field.and_then(|fields| fields.get_mut("anyOf")?.as_array_mut()) {
        Some(choices) if choices.contains(other) => {}
        Some(choices) => choices.push(other.clone()),
        None => *known = json!({ "anyOf": [known, other] }),
    }
}

/// One object with the properties of every branch, which requires what no input can do without.
fn flatten(schema: &Value) -> Map<String, Value> {
    let mut flat = schema.as_object().cloned().unwrap_or_default();
    let mut properties = schema["properties"].as_object().cloned();
    let properties = properties.get_or_insert_default();
    let mut required = Vec::from_iter(items(&schema["required"]).cloned());
    for union in UNIONS {
        flat.shift_remove(union);
        let branches = Vec::from_iter(items(&schema[union]).map(|b| Value::from(flatten(b))));
        for branch in &branches {
            for (name, property) in branch["properties"].as_object().into_iter().flatten() {
                let known = properties.entry(name).or_insert_with(|| property.clone());
                widen(known, property);
            }
            for name in items(&branch["required"]) {
                let needs_it = |branch: &Value| items(&branch["required"]).any(|n| n == name);
                if (union == "allOf" || branches.iter().all(needs_it)) && !required.contains(name) {
                    required.push(name.clone());
                }
            }
        }
    }
    flat.insert("type".into(), "object".into());
    flat.insert("properties".into(), std::mem::take(properties).into());
    if !required.is_empty() {
        flat.insert("required".into(), required.into());
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_written_out_until_they_recur() {
        let node = json!({ "$ref": "#/$defs/node" });
        let schema = json!({
            "type": "object",
            "properties": {
                "tree": { "$ref": "#/$defs/node", "description": "Its own." },
                "far": { "$ref": "other.json" },
                "$ref": { "type": "string" },
            },
            "$defs": { "node": { "description": "A node.", "properties": { "next": node } } },
        });
        let expected = json!({ "type": "object", "properties": {
            "tree": { "description": "Its own.", "properties": { "next": {} } },
            "far": {},
            "$ref": { "type": "string" },
        } });
        assert_eq!(*portable(&schema), expected);
    }

    #[test]
    fn a_union_at_the_root_becomes_one_object_that_allows_each_branch() {
        let branch = |kind, key: &str| {
            let properties = json!({ "kind": { "const": kind }, key: { "type": "string" } });
            json!({ "properties": properties, "required": ["kind", key] })
        };
        let schema = json!({ "oneOf": [branch("file", "path"), branch("page", "url")] });
        let expected = json!({ "type": "object", "required": ["kind"], "properties": {
            "kind": { "anyOf": [{ "const": "file" }, { "const": "page" }] },
            "path": { "type": "string" },
            "url": { "type": "string" },
        } });
        assert_eq!(*portable(&schema), expected);
    }

    #[test]
    fn definitions_that_double_at_each_level_stay_small() {
        let reference = |level| json!({ "$ref": format!("#/$defs/{level}") });
        let twice = |level| json!({ "prefixItems": [reference(level), reference(level)] });
        let levels = Map::from_iter((0..60).map(|level| (level.to_string(), twice(level + 1))));
        let schema = json!({ "properties": { "a": reference(0) }, "$defs": levels });
        assert!(portable(&schema).to_string().len() < 4000);
    }

    #[test]
    fn a_long_definition_is_not_written_out_for_each_use() {
        let uses = vec![json!({ "$ref": "#/$defs/a" }); 100];
        let long = json!({ "description": "a".repeat(50_000) });
        let schema = json!({ "properties": { "a": { "anyOf": uses } }, "$defs": { "a": long } });
        assert!(portable(&schema).to_string().len() < MAX_EXPANDED_BYTES);
    }

    #[test]
    fn no_reference_is_left_dangling_and_no_label_is_repeated() {
        let schema = json!({
            "type": "object",
            "properties": {
                "a": { "$ref": "#/$defs/n" },
                "b": { "$dynamicRef": "#/$defs/n" },
                "c": { "$ref": "#n" },
            },
            "$defs": { "n": { "$anchor": "n", "type": "integer" } },
        });
        let integer = json!({ "type": "integer" });
        let expected = json!({ "a": integer, "b": integer, "c": {} });
        assert_eq!(portable(&schema)["properties"], expected);
    }

    #[test]
    fn many_branches_or_deep_definitions_make_no_deep_schema() {
        let branches = (0..1000).map(|n| json!({ "properties": { "a": { "const": n } } }));
        let nested = |next| {
            let reference = json!({ "$ref": format!("#/$defs/{next}") });
            (0..40).fold(reference, |inner, _| json!({ "items": inner }))
        };
        let definitions = Value::from_iter((1..100).map(nested));
        for schema in [
            json!({ "anyOf": Value::from_iter(branches) }),
            json!({ "properties": { "a": nested(0) }, "$defs": definitions }),
        ] {
            // The parser takes 128 levels.
            serde_json::from_str::<Value>(&portable(&schema).to_string()).unwrap();
        }
    }
}
