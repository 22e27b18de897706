//! basedpyright, found on `PATH` with no command in the settings.

use serde_json::json;

use super::{PATIENT, added, edit, lsp, read};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, find, require},
};

const SHAPES: &str = r#"class Square:
    def sides(self) -> int:
        return 4


def area(side: int) -> int:
    """Multiplies a side by itself."""
    return side * side
"#;

const MAIN: &str = r#"# The area of a square.
from shapes import area

old: int = "wrong already"
size = area(2)
"#;

#[test]
fn an_edit_that_adds_a_type_error_reports_it_and_the_tool_finds_its_way_around() {
    if require(find("basedpyright-langserver"), "basedpyright").is_none() {
        return;
    }
    let project = Project::new();
    project.settings(&json!({ "languageServers": { "python": { "waitSeconds": PATIENT } } }));
    // A person is asked only about the project's languages, but a script cannot come back later.
    assert_contains!(project.run(&["trust"]).stdout, "Nothing in");
    let screen = project.run(&["trust", "-y"]).success().stdout;
    assert_contains!(screen, "basedpyright-langserver --stdio");
    project.write("shapes.py", SHAPES);
    project.write("main.py", MAIN);

    let results = project.calls(
        &["-y"],
        &[
            read("main.py"),
            edit("main.py", "area(2)", "area(\"two\")"),
            lsp("diagnostics", "main.py", ""),
            edit("main.py", "area(\"two\")", "area(3)"),
            lsp("definition", "main.py", "area"),
            lsp("references", "shapes.py", "area"),
            lsp("hover", "main.py", "area"),
            lsp("symbols", "shapes.py", ""),
            lsp("symbols", "main.py", "Square"),
        ],
    );
    let [
        _,
        broken,
        all,
        mended,
        definition,
        references,
        hover,
        outline,
        found,
    ] = results.try_into().unwrap();
    assert_contains!(added(&broken), "main.py:5: error: Argument of type");
    assert_contains!(broken, "[reportArgumentType]");
    assert_lacks!(broken, "main.py:4");
    assert_contains!(all, "main.py:4: error:");
    assert_eq!(added(&mended), "");
    assert_eq!(definition, "shapes.py:6: def area(side: int) -> int:");
    assert_contains!(references, "main.py:5: size = area(3)");
    assert_contains!(hover, "Multiplies a side by itself.");
    assert_eq!(
        outline,
        "1: class Square\n  2: method sides\n6: function area"
    );
    assert_contains!(found, "shapes.py:1: class Square");
}
