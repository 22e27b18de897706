//! What a plugin adds.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{__private::agent::plugin::types::Entry, Result};

type Run = Box<dyn Fn(&str) -> Result<String>>;

/// The things that a plugin adds.
#[derive(Default)]
pub struct Plugin {
    pub(crate) tools: Vec<(Entry, Run)>,
}

impl Plugin {
    /// A plugin that adds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tool. Its schema comes from the type of its input, doc comments included.
    pub fn tool<I: DeserializeOwned + JsonSchema>(
        mut self,
        name: &str,
        description: &str,
        run: impl Fn(I) -> Result<String> + 'static,
    ) -> Self {
        let settings = SchemaSettings::default().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema = settings.into_generator().into_root_schema_for::<I>();
        schema.remove("title");
        let entry = Entry {
            name: name.to_owned(),
            description: description.to_owned(),
            details: json!({ "parameters": schema }).to_string(),
        };
        self.tools.push((
            entry,
            Box::new(move |input| run(serde_json::from_str(input)?)),
        ));
        self
    }
}
