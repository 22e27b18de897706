use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Run},
};

#[test]
fn lines_are_numbered_however_the_file_was_saved() {
    let project = Project::new();
    for content in [
        "a\n\n\tb\n",
        "a\n\n\tb",
        "a\r\n\r\n\tb\r\n",
        "\u{feff}a\n\r\n\tb",
    ] {
        project.write("f", content);
        let result = project.call(&[], "read", json!({ "path": "f", "limit": null }));
        assert_eq!(result, "1\ta\n2\t\n3\t\tb", "{content:?}");
    }
}

#[test]
fn a_page_says_how_to_go_on() {
    let project = Project::new();
    project.write("f", "a\nb\nc\nd\n");
    let page = |offset, limit| {
        (
            "read",
            json!({ "path": "f", "offset": offset, "limit": limit }),
        )
    };
    assert_eq!(
        project.calls(&[], &[page(2, 2), page(3, 2), page(0, 9), page(5, 1)]),
        [
            "2\tb\n3\tc\n[The file has 4 lines. For more, read with offset 4.]",
            "3\tc\n4\td",
            "1\ta\n2\tb\n3\tc\n4\td",
            "f ends at line 4. Use a smaller offset.",
        ]
    );
}

#[test]
fn a_huge_file_is_read_a_page_at_a_time() {
    let project = Project::new();
    project.write(
        "f",
        format!("{}\n", "x".repeat(999)).repeat(20_000) + "last\n",
    );
    let results = project.calls(
        &[],
        &[
            ("read", json!({ "path": "f" })),
            ("read", json!({ "path": "f", "offset": 20_001 })),
        ],
    );
    let next = results[0].lines().count();
    assert_contains!(results[0], format!("For more, read with offset {next}."));
    assert_lacks!(results[0], "left out");
    assert_eq!(results[1], "20001\tlast");
}

#[test]
fn a_long_line_is_cut_and_can_be_read_alone() {
    let project = Project::new();
    let long = "€".repeat(3000);
    project.write("f", format!("a\n{long}\n{}\nb\n", long.repeat(10)));
    let alone = |line| ("read", json!({ "path": "f", "offset": line, "limit": 1 }));
    let results = project.calls(&[], &[("read", json!({ "path": "f" })), alone(2), alone(3)]);
    assert_contains!(results[0], "€ […]\n4\tb\n");
    assert_contains!(results[0], "offset 2, limit 1");
    assert_lacks!(results[0], "UTF-8");
    assert_contains!(results[1], format!("2\t{long}\n"));
    assert_contains!(results[2], "sed -n 3p");
}

#[test]
fn what_is_not_plain_text_is_named_for_what_it_is() {
    let project = Project::new();
    project.write("binary", b"\x7fELF\0\x01");
    project.write("late", "a line of text\n".repeat(1000) + "ELF\0");
    project.write("wide", b"\xff\xfea\0");
    project.write("latin", b"a\n\xe9\n");
    project.write("empty", "");
    project.write("folder/f", "");
    Run::of(project.program("mkfifo").arg("pipe")).success();
    std::os::unix::fs::symlink("loop", project.root.join("loop")).unwrap();
    let cases = [
        ("binary", "binary is a binary file"),
        ("late", "late is a binary file"),
        ("wide", "wide is UTF-16"),
        ("latin", "1\ta\n2\t\u{fffd}\n[The file is not UTF-8."),
        ("empty", "empty is empty"),
        ("folder", "folder is a folder"),
        ("missing", "missing does not exist"),
        ("empty/f", "is a file"),
        ("pipe", "not a regular file"),
        ("loop", "Check the links"),
    ];
    let calls = cases.map(|(path, _)| ("read", json!({ "path": path })));
    for (result, (_, expected)) in project.calls(&[], &calls).iter().zip(cases) {
        assert_contains!(result, expected);
        assert_lacks!(result, "ELF");
    }
}
