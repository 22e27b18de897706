//! Compiles a tool's schema, unless checking one value against it could take for ever.

use std::{borrow::Cow, collections::HashSet, ptr, slice, sync::Arc};

use jsonschema::{Draft, ReferencingError, Registry, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

/// The keywords that name another schema.
pub const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// A few definitions that each offer the next twice have more branches than can be tried.
const MAX_BRANCHES: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// The keywords whose schemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
/// Likewise, with each schema under a property's name.
const IN_PLACE_BY_NAME: [&str; 2] = ["dependentSchemas", "dependencies"];
/// The validator's address for a schema that has no `$id`.
const NO_ID: &str = "json-schema:///";
/// What a URI's fragment cannot hold, beside all that is not ASCII.
const UNFIT_FOR_FRAGMENT: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub fn compile_schema(schema: &Value) -> Result<jsonschema::Validator, String> {
    let mut schema = Cow::Borrowed(schema);
    if has_references(&schema) {
        encode_references(schema.to_mut());
        if !is_bounded(&schema).map_err(|error| error.to_string())? {
            return Err(format!(
                "its references unfold into more than {MAX_BRANCHES} branches or {MAX_DEPTH} levels"
            ));
        }
    }
    jsonschema::validator_for(&schema).map_err(|error| error.to_string())
}

/// Generators of schemas write a type's name as it is, as in `#/$defs/Page[Item]`.
fn encode_references(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            for (key, field) in fields {
                match field.as_str().and_then(|text| text.strip_prefix('#')) {
                    Some(fragment) if REFERENCES.contains(&key.as_str()) => {
                        let fragment = utf8_percent_encode(fragment, UNFIT_FOR_FRAGMENT);
                        *field = format!("#{fragment}").into();
                    }
                    _ => encode_references(field),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(encode_references),
        _ => {}
    }
}

pub fn has_references(schema: &Value) -> bool {
    match schema {
        Value::Object(fields) => fields.iter().any(|(key, field)| {
            (field.is_string() && REFERENCES.contains(&key.as_str())) || has_references(field)
        }),
        Value::Array(items) => items.iter().any(has_references),
        _ => false,
    }
}

/// References are resolved by the validator's own library, so no way of writing one is missed.
fn is_bounded(schema: &Value) -> Result<bool, ReferencingError> {
    let draft = Draft::default().detect(schema);
    let registry = Registry::new()
        .draft(draft)
        .retrieve_known_draft_meta_schemas(true)
        .add(NO_ID, draft.create_resource_ref(schema))?
        .prepare()?;
    let mut survey = Survey {
        registry: &registry,
        dynamic: Vec::new(),
        open: Vec::new(),
        left: MAX_BRANCHES,
    };
    let base = Arc::new(jsonschema::uri::from_str(NO_ID)?);
    let root = survey.inside(
        &Place {
            schema,
            base,
            draft,
        },
        schema,
    );
    let places = survey.reachable(root);
    let is_anchor = |place: &&Place<'_>| {
        place.schema["$dynamicAnchor"].is_string() || place.schema["$recursiveAnchor"] == true
    };
    survey
        .dynamic
        .extend(places.iter().filter(is_anchor).cloned());
    Ok(places.iter().all(|place| {
        let targets = survey.targets(place);
        targets.iter().all(|it| survey.branches(it).is_some())
    }))
}

/// A schema, with what its references are read against.
#[derive(Clone)]
struct Place<'a> {
    schema: &'a Value,
    base: Arc<Uri<String>>,
    draft: Draft,
}

struct Survey<'a> {
    registry: &'a Registry<'a>,
    /// Where a dynamic reference may lead, depending on the way to it.
    dynamic: Vec<Place<'a>>,
    /// The schemas that lead to the one in hand.
    open: Vec<&'a Value>,
    left: usize,
}

impl<'a> Survey<'a> {
    fn reachable(&self, root: Place<'a>) -> Vec<Place<'a>> {
        let (mut places, mut pending, mut seen) = (Vec::new(), vec![root], HashSet::new());
        while let Some(place) = pending.pop() {
            if seen.insert(ptr::from_ref(place.schema)) {
                let inner = place.draft.subresources_of(place.schema);
                pending.extend(inner.map(|schema| self.inside(&place, schema)));
                pending.extend(self.targets(&place));
                places.push(place);
            }
        }
        places
    }

    /// `None` at a limit.
    fn branches(&mut self, place: &Place<'a>) -> Option<()> {
        self.left = self.left.checked_sub(1)?;
        if self.open.iter().any(|&open| ptr::eq(open, place.schema)) {
            return Some(());
        }
        if self.open.len() == MAX_DEPTH {
            return None;
        }
        self.open.push(place.schema);
        let mut branches = self.targets(place);
        branches.extend(in_place(place.schema).map(|schema| self.inside(place, schema)));
        for branch in &branches {
            self.branches(branch)?;
        }
        self.open.pop();
        Some(())
    }

    /// A reference that leads nowhere is for the validator to report.
    fn targets(&self, place: &Place<'a>) -> Vec<Place<'a>> {
        let mut targets = Vec::new();
        for keyword in REFERENCES {
            if let Some(reference) = place.schema[keyword].as_str()
                && let Ok(found) = self
                    .registry
                    .resolver((*place.base).clone())
                    .lookup(reference)
            {
                let (schema, resolver, draft) = found.into_inner();
                let base = resolver.base_uri();
                targets.push(Place {
                    schema,
                    base,
                    draft,
                });
                if keyword != "$ref" {
                    let others = self.dynamic.iter().filter(|it| !ptr::eq(it.schema, schema));
                    targets.extend(others.cloned());
                }
            }
        }
        targets
    }

    fn inside(&self, outer: &Place<'a>, schema: &'a Value) -> Place<'a> {
        let draft = outer.draft.detect(schema);
        let resource = draft.create_resource_ref(schema);
        let resolve = |id| self.registry.resolve_uri(&outer.base.borrow(), id).ok();
        let base = resource
            .id()
            .and_then(resolve)
            .unwrap_or(outer.base.clone());
        Place {
            schema,
            base,
            draft,
        }
    }
}

fn in_place(schema: &Value) -> impl Iterator<Item = &Value> {
    let listed = IN_PLACE.iter().filter_map(|keyword| schema.get(keyword));
    let listed = listed.flat_map(|inner| match inner {
        Value::Array(list) => &list[..],
        one => slice::from_ref(one),
    });
    let named = IN_PLACE_BY_NAME
        .iter()
        .filter_map(|keyword| schema[keyword].as_object());
    listed.chain(named.flat_map(|schemas| schemas.values()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
        let links = (1..=length).map(|next| link(json!({ "$ref": format!("#/$defs/{next}") })));
        let links = links.chain([json!({ "type": "integer" })]).enumerate();
        let definitions = Value::from_iter(links.map(|(index, link)| (index.to_string(), link)));
        json!({ "properties": { "a": { "$ref": "#/$defs/0" } }, "$defs": definitions })
    }

    #[test]
    fn references_that_unfold_without_measure_are_refused() {
        for schema in [
            chain(25, |next| json!({ "anyOf": [next, next] })),
            chain(25, |next| json!({ "if": next, "else": next })),
            chain(
                25,
                |next| json!({ "dependentSchemas": { "a": next, "b": next } }),
            ),
            chain(3000, |next| next),
        ] {
            assert!(compile_schema(&schema).unwrap_err().contains("unfold"));
        }
    }

    #[test]
    fn a_reference_counts_however_it_is_written() {
        for (keyword, target, label, name) in [
            ("$ref", "#nN", "$anchor", "nN"),
            ("$ref", "nN.json", "$id", "nN.json"),
            ("$ref", "urn:n:N#/allOf/0", "$id", "urn:n:N"),
            ("$ref", "#/%24defs/N", "title", "N"),
            ("$dynamicRef", "#/$defs/N", "title", "N"),
        ] {
            let schema = |length: usize| {
                let numbered = |text: &str, index: usize| text.replace('N', &index.to_string());
                let definitions = (0..=length).map(|index| {
                    let next = json!({ keyword: numbered(target, index + 1) });
                    let body = match index == length {
                        true => json!({ "type": "integer" }),
                        false => json!({ "anyOf": [next, next] }),
                    };
                    let definition = json!({ label: numbered(name, index), "allOf": [body] });
                    (index.to_string(), definition)
                });
                let definitions = Value::from_iter(definitions);
                json!({ keyword: numbered(target, 0), "$defs": definitions })
            };
            assert!(
                !compile_schema(&schema(3)).unwrap().is_valid(&json!("a")),
                "{target}"
            );
            assert!(
                compile_schema(&schema(18)).unwrap_err().contains("unfold"),
                "{target}"
            );
        }
    }

    #[test]
    fn a_reference_may_spell_a_name_as_it_is() {
        for name in ["用户", "My Type", "Page[Item]", "Map<K|V>"] {
            let schema = json!({
                "properties": { "a": { "$ref": format!("#/$defs/{name}") } },
                "$defs": { name: { "type": "integer" } },
            });
            let validator = compile_schema(&schema).unwrap();
            assert!(validator.is_valid(&json!({ "a": 1 })));
            assert!(!validator.is_valid(&json!({ "a": "b" })));
        }
    }

    #[test]
    fn a_schema_may_have_an_id_and_refer_to_itself_or_to_its_draft() {
        for id in ["Node", "https://a.example/node"] {
            let draft = "http://json-schema.org/draft-07/schema#";
            let properties = json!({ "next": { "$ref": id }, "shape": { "$ref": draft } });
            let schema =
                json!({ "$schema": draft, "$id": id, "type": "object", "properties": properties });
            let validator = compile_schema(&schema).unwrap();
            assert!(validator.is_valid(&json!({ "next": {}, "shape": {} })));
            assert!(!validator.is_valid(&json!({ "next": 1 })));
        }
    }

    #[test]
    fn recursive_and_much_shared_definitions_are_taken() {
        for schema in [
            chain(
                3,
                |next| json!({ "anyOf": [next, { "items": { "$ref": "#/$defs/0" } }] }),
            ),
            chain(
                2000,
                |next| json!({ "properties": { "a": next, "b": next } }),
            ),
        ] {
            let validator = compile_schema(&schema).unwrap();
            assert!(validator.is_valid(&json!({ "a": 1 })));
        }
    }
}
