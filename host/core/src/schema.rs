//! Compiles a tool's schema, unless checking one value against it could take for ever.

use serde_json::Value;

/// A few definitions that each offer the next twice have more branches than can be tried.
const MAX_BRANCHES: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// The keywords whose schemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

pub fn compile_schema(schema: &Value) -> Result<jsonschema::Validator, String> {
    let mut survey = Survey {
        document: schema,
        open: Vec::new(),
        left: MAX_BRANCHES,
    };
    survey.references(schema).ok_or_else(|| {
        format!(
            "its references unfold into more than {MAX_BRANCHES} branches or {MAX_DEPTH} levels"
        )
    })?;
    jsonschema::validator_for(schema).map_err(|error| error.to_string())
}

/// Each method gives `None` at a limit.
struct Survey<'a> {
    document: &'a Value,
    /// The schemas that lead to the one in hand.
    open: Vec<&'a Value>,
    left: usize,
}

impl<'a> Survey<'a> {
    fn references(&mut self, value: &'a Value) -> Option<()> {
        match value {
            Value::Object(fields) => {
                if let Some(target) = self.target(value) {
                    self.branches(target)?;
                }
                fields.values().try_for_each(|field| self.references(field))
            }
            Value::Array(items) => items.iter().try_for_each(|item| self.references(item)),
            _ => Some(()),
        }
    }

    fn branches(&mut self, schema: &'a Value) -> Option<()> {
        self.left = self.left.checked_sub(1)?;
        if self.open.iter().any(|&open| std::ptr::eq(open, schema)) {
            return Some(());
        }
        if self.open.len() == MAX_DEPTH {
            return None;
        }
        self.open.push(schema);
        let inner = IN_PLACE.iter().filter_map(|keyword| schema.get(keyword));
        let inner = inner.flat_map(|inner| match inner {
            Value::Array(list) => &list[..],
            one => std::slice::from_ref(one),
        });
        for branch in inner.chain(self.target(schema)) {
            self.branches(branch)?;
        }
        self.open.pop();
        Some(())
    }

    fn target(&self, schema: &Value) -> Option<&'a Value> {
        let pointer = schema["$ref"].as_str()?.strip_prefix('#')?;
        self.document.pointer(pointer)
    }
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
            chain(3000, |next| next),
        ] {
            assert!(compile_schema(&schema).unwrap_err().contains("unfold"));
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
