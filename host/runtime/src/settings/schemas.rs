//! JSON Schemas of the files that people write, for their editors.

use agent_packages::Manifest;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use super::Settings;

/// These have formats that other agents share, and add keys of their own to.
const OPEN_SETTINGS: [&str; 2] = ["hooks", "mcpServers"];

pub fn settings() -> Value {
    let mut schema = for_editors::<Settings>("agent's settings");
    close(&mut schema, &OPEN_SETTINGS);
    schema
}

pub fn manifest() -> Value {
    let mut schema = for_editors::<Manifest>("An agent plugin's manifest");
    schema["properties"]["$schema"] = json!({ "description": "For editors.", "type": "string" });
    close(&mut schema, &[]);
    schema
}

/// Draft 7 is the latest that editors support in full.
fn for_editors<T: JsonSchema>(title: &str) -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    schema["title"] = title.into();
    schema["allowComments"] = true.into();
    schema["allowTrailingCommas"] = true.into();
    schema
}

/// Has editors mark the keys that `agent` would warn of, but under the keys `open`.
fn close(schema: &mut Value, open: &[&str]) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let closed = properties
            .iter_mut()
            .filter(|(key, _)| !open.contains(&key.as_str()));
        closed.for_each(|(_, inner)| close(inner, &[]));
        schema["additionalProperties"] = false.into();
    } else if let Some(inner) = schema.get_mut("additionalProperties") {
        close(inner, &[]);
    }
}
