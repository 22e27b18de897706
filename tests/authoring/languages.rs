//! Each language, from `new` to `call`, and through the conformance suite.

use std::{fs, path::Path};

use serde_json::json;

use super::Author;
use crate::{assert_contains, assert_lacks, support::repository};

fn works_from_a_fresh_clone(language: &str) {
    let Some(author) = Author::of(language) else {
        return;
    };
    author.start("first", language);
    assert_contains!(author.read("first/README.md"), "# first\n");
    author.git(&["add", "first"]);
    author.git(&["commit", "-q", "-m", "Start"]);
    author.git(&["clone", "-q", ".", "../clone"]);

    let folder = "../clone/first";
    author.plugin(&["build", folder]).success();
    let checked = author.plugin(&["check", folder]).success();
    assert_eq!(checked.stdout, "ok   first (../clone/first)\n");
    let tested = author.plugin(&["test", folder]).success();
    assert_contains!(tested.stdout, " passed, 0 failed");
    assert_lacks!(tested.stdout, "\n0 passed");
    let called = author.plugin(&["call", folder, "greet", r#"{"name":"Ada"}"#]);
    assert_eq!(called.success().stdout, "Hello, Ada!\n");
}

fn conforms(language: &str) {
    let Some(author) = Author::of(language) else {
        return;
    };
    let (suite, name) = (repository().join("tests/conformance"), "conformance");
    author.start(name, language);
    author.overlay(&suite.join(language), Path::new(name));
    for file in ["plugin.json", "plugin.test.json"] {
        author.write(
            Path::new(name).join(file),
            fs::read(suite.join(file)).unwrap(),
        );
    }
    if language == "js" {
        author.declare(name, "main", json!("plugin.js"));
    }
    author.plugin(&["build", name]).success();
    let checked = author.plugin(&["check", name]).success();
    assert_eq!(checked.stdout, "ok   conformance (conformance)\n");
    let tested = author.plugin(&["test", name]).success();
    assert_contains!(tested.stdout, "12 passed, 0 failed");
}

macro_rules! test_each {
    ($($language:ident),*) => {$(
        mod $language {
            #[test]
            fn a_new_plugin_builds_passes_its_checks_and_answers_in_a_fresh_clone() {
                super::works_from_a_fresh_clone(stringify!($language));
            }

            #[test]
            fn the_conformance_suite_passes() {
                super::conforms(stringify!($language));
            }
        }
    )*};
}

test_each!(c, go, js, python, rust);
