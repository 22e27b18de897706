use std::fs;

use serde_json::json;

use crate::{assert_contains, support::Project};

/// Makes each edit to a file of its own. Returns the results, and the files afterwards.
fn edit_each(edits: &[(&[u8], &str, &str)], replace_all: bool) -> Vec<(String, Vec<u8>)> {
    let project = Project::new();
    let calls = edits
        .iter()
        .enumerate()
        .map(|(index, (content, old, new))| {
            let path = project.write(index.to_string(), content);
            let input = json!({
                "path": path, "old_text": old, "new_text": new, "replace_all": replace_all,
            });
            ("edit", input)
        });
    let results = project.calls(&["--mode", "edit"], &Vec::from_iter(calls));
    let files = (0..).map(|index| fs::read(project.root.join(format!("{index}"))).unwrap());
    results.into_iter().zip(files).collect()
}

fn assert_edits(cases: &[(&[u8], &str, &str, &[u8])], replace_all: bool) {
    let edits: Vec<_> = cases
        .iter()
        .map(|&(before, old, new, _)| (before, old, new))
        .collect();
    for ((result, after), (.., expected)) in edit_each(&edits, replace_all).iter().zip(cases) {
        let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
        assert_eq!(shown(after), shown(expected), "{result}");
    }
}

#[test]
fn line_endings_marks_and_stray_bytes_survive() {
    assert_edits(
        &[
            (b"a\nb", "b", "", b"a\n"),
            (b"a\r\nb\r\n", "a\nb", "x\ny", b"x\r\ny\r\n"),
            (b"a\r\nb\r\n", "a\r\nb", "x\r\ny", b"x\r\ny\r\n"),
            (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
            (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
            (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
            (
                b"a\r\nb\nc\r\nd\n",
                "a\nb\nc",
                "x\ny\nz",
                b"x\r\ny\nz\r\nd\n",
            ),
            (
                b"a\r\nb\nc\r\n",
                "a\nb\nc",
                "a\nb\nnew\nc",
                b"a\r\nb\nnew\r\nc\r\n",
            ),
            (b"a\r\nb\nc\r\n", "b", "x\ny", b"a\r\nx\ny\nc\r\n"),
            (b"a\rb\n", "b", "c", b"a\rc\n"),
            (
                b"\xef\xbb\xbfa\r\n",
                "a\n",
                "x\ny\n",
                b"\xef\xbb\xbfx\r\ny\r\n",
            ),
            (b"\xef\xbb\xbfa\n", "\u{feff}a", "x", b"\xef\xbb\xbfx\n"),
            (b"a\n\xe9\n", "a", "x", b"x\n\xe9\n"),
            ("é\n".as_bytes(), "é", "è$1", "è$1\n".as_bytes()),
        ],
        false,
    );
}

#[test]
fn spaces_may_stand_for_tabs_where_that_is_unambiguous() {
    assert_edits(
        &[
            (
                b"f {\n\ta\n}\n",
                "    a",
                "    b\n        c",
                b"f {\n\tb\n\t\tc\n}\n",
            ),
            (
                b"\tif a\r\n\t\tb\r\n",
                "  if a\n    b",
                "  if x\n    y",
                b"\tif x\r\n\t\ty\r\n",
            ),
            (
                b"\tif a\n\t\tb\n",
                "if a\n        b",
                "if a\n        c",
                b"\tif a\n\t\tc\n",
            ),
            (b"\t\ta\n", "    a", "    a\n    b", b"\t\ta\n\t\tb\n"),
            (b"a\tb\n", "a    b", "a    c", b"a\tc\n"),
            (b"    a\n", "\ta", "\tb\n\t\tc", b"    b\n        c\n"),
        ],
        false,
    );
}

#[test]
fn replace_all_changes_every_match() {
    assert_edits(
        &[
            (b"a a\nb a\n", "a", "aa", b"aa aa\nb aa\n"),
            (b"a\r\na\n", "a", "x\ny", b"x\r\ny\r\nx\ny\n"),
        ],
        true,
    );
}

#[test]
fn replace_all_refuses_to_blow_a_file_up() {
    let before = "a".repeat(100_000);
    let (result, after) = &edit_each(&[(before.as_bytes(), "a", &"b".repeat(100_000))], true)[0];
    assert_contains!(result, "would grow by");
    assert!(after == before.as_bytes());
}

#[test]
fn an_edit_that_does_not_apply_changes_nothing_and_says_why() {
    let code = b"start\nlet total = price * count;\nreturn total;\nend\n";
    let cases: &[(&[u8], &str, &str, &str)] = &[
        (b"a\nb\na\n", "a", "x", "occurs 2 times, at lines 1, 3"),
        (b"aaa", "aa", "x", "occurs 2 times"),
        (b"a", "", "x", "old_text is empty"),
        (b"a", "a", "a", "are the same"),
        (
            b"\ta\n\ta\n",
            "    a",
            "x",
            "at lines 1, 2. Copy it exactly",
        ),
        (
            b"\tif a:\n\tb\n",
            "    if a:\n        b",
            "x",
            "is:\n1\t\tif a:\n2\t\tb",
        ),
        (
            code,
            "let total = price*cost;",
            "x",
            "is:\n2\tlet total = price * count;",
        ),
        (
            code,
            "let sum = 0;\nreturn total;",
            "x",
            "count;\n3\treturn total;",
        ),
        (code, "zzzz", "x", "Nothing in the file is like it"),
        (b"caf\xe9\n", "caf\u{fffd}", "x", "not UTF-8"),
        (b"a\0", "a", "x", "binary"),
        (b"\xff\xfea\0", "a", "x", "UTF-16"),
    ];
    let edits: Vec<_> = cases
        .iter()
        .map(|&(before, old, new, _)| (before, old, new))
        .collect();
    for ((result, after), (before, .., problem)) in edit_each(&edits, false).iter().zip(cases) {
        assert_contains!(result, problem);
        assert_eq!(after, before);
    }
}
