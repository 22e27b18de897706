//! Derives a schema that every provider accepts, and that costs few tokens in each request.

use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, ReplaceBoolSchemas},
};
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

pub(crate) fn schema<I: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::default();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut objects = ReplaceBoolSchemas::default();
    objects.skip_additional_properties = true;
    let settings = settings
        .with_transform(objects)
        .with_transform(RecursiveTransform(simplify));
    let mut root = settings.into_generator().into_root_schema_for::<I>();
    let object = root.ensure_object();
    // The tool's own description says what the struct's comment would.
    object.retain(|key, _| key != "$defs" && key != "description");
    object.entry("properties").or_insert(json!({}));
    root.to_value()
}

fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let numeric = |format: &str| {
        ["int", "uint", "float", "double"]
            .iter()
            .any(|n| format.starts_with(n))
    };
    schema.retain(|key, value| match key.as_str() {
        // Only a type that holds itself still has a reference. It is left open from there on.
        "title" | "$ref" => false,
        "format" => !value.as_str().is_some_and(numeric),
        "default" => !value.is_null(),
        _ => true,
    });
    merge_choices(schema);
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = Vec::from_iter(description.split_whitespace()).join(" ");
    }
    let required = schema.get("required").and_then(Value::as_array).cloned();
    let required = required.unwrap_or_default();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        if let Some(property) = property.as_object_mut()
            && !required.iter().any(|required| required == name)
        {
            remove_null(property);
        }
    }
}

/// An optional field can be left out, so it has no need of a union with `null`.
fn remove_null(schema: &mut Object) {
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only, null] = types.as_slice()
        && null == "null"
    {
        schema.insert("type".to_owned(), only.clone());
    }
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [Value::Object(only), null] = choices.as_slice()
        && null["type"] == "null"
    {
        let only = only.clone();
        schema.shift_remove("anyOf");
        for (key, value) in only {
            schema.entry(key).or_insert(value);
        }
    }
}

/// Turns the union that an enum with comments gives into one `enum`, with the comments as text.
fn merge_choices(schema: &mut Object) {
    let Some(Value::Array(choices)) = schema.get("oneOf") else {
        return;
    };
    let own = schema.get("description").and_then(Value::as_str);
    let mut notes = Vec::from_iter(own.map(str::to_owned));
    let mut values = Vec::new();
    for choice in choices {
        match (&choice["const"], &choice["enum"]) {
            (Value::String(value), _) => {
                notes.extend(
                    choice["description"]
                        .as_str()
                        .map(|n| format!("{value}: {n}")),
                );
                values.push(json!(value));
            }
            (_, Value::Array(more)) if choice["type"] == "string" => values.extend(more.clone()),
            _ => return,
        }
    }
    schema.shift_remove("oneOf");
    schema.insert("type".to_owned(), json!("string"));
    schema.insert("enum".to_owned(), Value::Array(values));
    if !notes.is_empty() {
        schema.insert("description".to_owned(), json!(notes.join(" ")));
    }
}
