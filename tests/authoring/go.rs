//! The Go SDK, and the samples in its guide.

use std::fs;

use serde_json::json;

use super::tour::{self, Tour};

#[test]
fn the_guides_samples_and_the_rest_of_the_sdk_work() {
    let Some(tour) = Tour::start("go") else {
        return;
    };
    for (index, sample) in tour::samples("go").iter().enumerate() {
        tour.write(&format!("sample{index}.go"), sample);
    }
    // A clone may come without the SDK.
    fs::remove_dir_all(tour.project.root.join("tour/.agent-sdk")).unwrap();
    tour.take("tour.go", include_str!("tour/tour.go"));
    a_struct_gives_the_schema_and_the_values(&tour);
}

fn a_struct_gives_the_schema_and_the_values(tour: &Tour) {
    let boxes = json!({
        "type": "object",
        "properties": { "weight": { "type": "number" }, "inner": {} },
        "required": ["weight"],
    });
    let parameters = json!({
        "type": "object",
        "properties": {
            "from": { "type": "string", "enum": ["north", "south"], "description": "The depot." },
            "boxes": { "type": "array", "items": boxes },
            "labels": { "type": "object", "additionalProperties": { "type": "boolean" } },
            "due": { "type": "string" },
            "Days": { "type": "integer", "minimum": 0 },
        },
        "required": ["boxes", "from"],
    });
    assert_eq!(tour.offered("ship")["parameters"], parameters);
    let due = "2001-02-03T00:00:00Z";
    let input = json!({ "from": "north", "boxes": [{ "weight": 2.5 }], "due": due });
    tour.expect(&[("ship", input, "north 2.5 2001 \u{fffd}")]);
}

#[test]
fn a_build_shows_the_compilers_error_and_keeps_the_last_component() {
    let Some(tour) = Tour::start("go") else {
        return;
    };
    tour.write("plugin.wasm", "the last one");
    tour.write("extra.go", "package main\n\nvar count int = \"one\"\n");
    tour.build().failure(1, "extra.go:3:17: cannot use \"one\"");
    assert_eq!(tour.project.read("tour/plugin.wasm"), "the last one");
}
