//! The model writes plugins and loads them; and a file of replies stands in for a model.

mod asking;
mod demo;
mod loading;
mod replies;

use serde_json::{Value, json};

use crate::support::Project;

const SHOUT: &str = r#"export const tools = {
  shout: {
    description: "Say it louder.",
    parameters: { type: "object", properties: { text: { type: "string" } } },
    run: ({ text }) => text.toUpperCase(),
  },
};
"#;

/// A project with the script plugin `loud` in the folder `loud`. `fields` join its manifest.
fn project_with(fields: Value) -> Project {
    let project = Project::new();
    project.share_compiled_code();
    project.write("loud/plugin.json", manifest(fields));
    project.write("loud/plugin.js", SHOUT);
    project
}

fn manifest(fields: Value) -> String {
    let mut manifest = json!({
        "name": "loud",
        "version": "1.0.0",
        "description": "Shouts.",
        "main": "plugin.js",
    });
    let fields = fields.as_object().unwrap().clone();
    manifest.as_object_mut().unwrap().extend(fields);
    manifest.to_string()
}

fn load() -> (&'static str, Value) {
    ("load_plugin", json!({ "path": "loud" }))
}

fn shout() -> (&'static str, Value) {
    ("shout", json!({ "text": "hey" }))
}
