//! Script plugins, on the embedded engine.

mod api;
mod errors;
mod extensions;
mod globals;
mod network;
pub(super) mod site;

use serde_json::{Value, json};

use crate::support::{Project, Run};

/// A project with the plugin `p`.
fn with_script(capabilities: Value, source: &str) -> Project {
    let project = Project::new();
    let fields = json!({ "capabilities": capabilities });
    project.script_at("p", fields, source);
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
    project.script_at("p", fields, &tool(&body));
    let results = call(project).success().json();
    for (index, (code, expected)) in cases.iter().enumerate() {
        assert_eq!(&results[index], expected, "{code}");
    }
}
