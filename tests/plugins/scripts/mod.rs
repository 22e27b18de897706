//! Script plugins, on the embedded engine.

mod api;
mod errors;
mod extensions;
mod globals;
mod network;
pub(super) mod site;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Project, Run};

/// Writes a plugin in a folder of its name. `fields` are added to its manifest.
pub(super) fn script_at(project: &Project, name: &str, fields: Value, source: &str) -> PathBuf {
    project.share_compiled_code();
    let mut manifest = json!({
        "name": name,
        "version": "1.0.0",
        "description": "A script.",
        "main": "plugin.js",
    });
    let fields = fields.as_object().unwrap().clone();
    manifest.as_object_mut().unwrap().extend(fields);
    let folder = project.root.join(name);
    project.write(folder.join(manifest["main"].as_str().unwrap()), source);
    project.write(folder.join("plugin.json"), manifest.to_string());
    folder
}

/// A project with the plugin `p`.
fn with_script(capabilities: Value, source: &str) -> Project {
    let project = Project::new();
    let fields = json!({ "capabilities": capabilities });
    script_at(&project, "p", fields, source);
    project
}

/// A script whose tool `t` has this body, from line 3.
fn tool(body: &str) -> String {
    format!(
        "import {{ context, exec, model, session, settings, store, ui, workspace }} from 'agent';
        export const tools = {{ t: {{ description: 'A tool.', async run(input) {{
        {body}
        }} }} }};"
    )
}

fn call(project: &Project) -> Run {
    project.run(&["plugin", "call", "p", "t", "{}"])
}

/// Asserts what each expression gives, as JSON. One that throws gives `name: message`.
#[track_caller]
fn assert_values(project: &Project, fields: Value, cases: &[(&str, Value)]) {
    let thunks = cases.iter().map(|(code, _)| format!("async () => {code},"));
    let body = format!(
        "const results = [];
        for (const run of [{}]) results.push(await run().catch(String));
        return results;",
        String::from_iter(thunks)
    );
    script_at(project, "p", fields, &tool(&body));
    let results = call(project).success().json();
    for (index, (code, expected)) in cases.iter().enumerate() {
        assert_eq!(&results[index], expected, "{code}");
    }
}
