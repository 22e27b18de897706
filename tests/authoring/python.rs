//! The Python SDK, and the samples in its guide.

use serde_json::json;

use super::tour::{self, Tour};

#[test]
fn the_guides_samples_and_the_rest_of_the_sdk_work() {
    let Some(tour) = Tour::start("python") else {
        return;
    };
    let mut imports = "import dependency\nimport tour\n".to_owned();
    for (index, sample) in tour::samples("python").iter().enumerate() {
        tour.write(&format!("sample_{index}.py"), sample);
        imports += &format!("import sample_{index}\n");
    }
    tour.write("plugin.py", &imports);
    tour.write(
        ".venv/lib/python3.11/site-packages/dependency/__init__.py",
        "import agent_plugin\nagent_plugin.tool(name='installed')(lambda: 'from .venv')\n",
    );
    tour.take("tour.py", include_str!("tour/tour.py"));
    hints_give_the_schema_and_the_values(&tour);

    let attempt = |what, expected| ("attempt", json!({ "what": what }), expected);
    tour.expect(&[
        ("installed", json!({}), "from .venv"),
        attempt("late import", "Put `import colorsys` at the top"),
        attempt("library", r#"[3, [["a", 2]], "é"]"#),
        attempt("recursion", ": RecursionError: "),
        attempt("wrong type", ": TypeError: expected a str, not int"),
        attempt("surrogate", "a?b"),
        attempt("own file", r#""name":"tour""#),
        attempt("exit", ": SystemExit: 3"),
    ]);
}

fn hints_give_the_schema_and_the_values(tour: &Tour) {
    let size = json!({
        "type": "string", "enum": ["small", "large"], "description": "How big it is.",
    });
    let boxes = json!({
        "type": "object",
        "properties": { "size": size, "weight": { "type": "number" } },
        "required": ["size"],
    });
    let label = json!({
        "type": "object",
        "properties": { "text": { "type": "string" }, "urgent": { "type": "boolean" } },
        "required": ["text"],
    });
    let labels = json!({ "type": "object", "additionalProperties": label });
    let parameters = json!({
        "type": "object",
        "properties": {
            "from": { "type": "string", "enum": ["north", "south"], "description": "The depot." },
            "boxes": { "type": "array", "items": boxes },
            "days": { "type": "integer", "description": "How soon.", "minimum": 1 },
            "labels": { "anyOf": [labels, { "type": "null" }] },
        },
        "required": ["from", "boxes", "days"],
    });
    let offered = tour.offered("ship");
    assert_eq!(offered["parameters"], parameters);
    assert_eq!(offered["description"], "Ship boxes.\n\nNothing comes back.");
    let input = json!({
        "from": "north", "boxes": [{ "size": "small", "weight": 2 }], "days": 3.0,
        "labels": { "top": { "text": "Up" } }, "unknown": 1,
    });
    let values = "[Box(size=<Size.SMALL: 'small'>, weight=2.0)], 3, {'top': {'text': 'Up'}})";
    tour.expect(&[("ship", input, values)]);
}

#[test]
fn a_mistake_at_the_top_level_fails_the_build_with_its_place() {
    let Some(tour) = Tour::start("python") else {
        return;
    };
    tour.write("plugin.py", "from agent_plugin import *\nsettings.get()\n");
    tour.build()
        .failure(1, "plugin.py\", line 2")
        .failure(1, "Move this call into a tool");
    assert!(!tour.project.exists("tour/plugin.wasm"));
}
