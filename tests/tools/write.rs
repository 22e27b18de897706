use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::json;

use crate::{
    assert_contains,
    support::{
        Project,
        calls::{edit, read, write},
    },
};

#[test]
fn a_new_file_gets_its_folders_and_can_be_written_again() {
    let project = Project::new();
    let calls = [
        write("a/b/f", "1"),
        write("a/b/f", "2"),
        edit("a/b/f", "2", "3"),
    ];
    let results = project.calls(&["-y"], &[&calls[..], &[write("./a/b/f", "4")]].concat());
    assert_eq!(results[..2], ["Created a/b/f.", "Replaced a/b/f."]);
    assert_eq!(project.read("a/b/f"), "4");
    assert_eq!(fs::read_dir(project.root.join("a/b")).unwrap().count(), 1);
}

#[test]
fn content_that_the_model_has_not_seen_is_not_replaced() {
    let change = || ("bash", json!({ "command": "echo theirs >> f" }));
    for (before, problem) in [
        (vec![change()], "you have not read it"),
        (vec![change(), edit("f", "a", "b")], "you have not read it"),
        (vec![read("f"), change()], "has changed since"),
        (
            vec![read("f"), change(), edit("f", "a", "b")],
            "has changed since",
        ),
    ] {
        let project = Project::new();
        project.write("f", "a\n");
        let results = project.calls(&["-y"], &[before, vec![write("f", "mine")]].concat());
        assert_contains!(results.last().unwrap(), problem);
        assert_contains!(project.read("f"), "theirs");
    }
}

#[test]
fn a_read_counts_after_resuming_but_not_in_another_session() {
    let project = Project::new();
    project.write("f", "old");
    project.calls(&["-s", "one"], &[read("f")]);
    project.calls(&["-y", "-s", "two"], &[write("f", "two")]);
    assert_eq!(project.read("f"), "old");
    project.calls(&["-y", "-s", "one"], &[write("f", "one")]);
    assert_eq!(project.read("f"), "one");
}

#[test]
fn a_replaced_file_keeps_its_line_endings_and_its_mark() {
    let project = Project::new();
    for (before, content, after) in [
        ("a\r\nb\r\n", "x\ny\n", "x\r\ny\r\n"),
        ("a\r\nb\r\n", "x\r\ny\r\n", "x\r\ny\r\n"),
        ("a\nb\nc\r\n", "x\ny\n", "x\ny\n"),
        ("\u{feff}a\r\n", "x\n", "\u{feff}x\r\n"),
        ("\u{feff}a\n", "\u{feff}x\n", "\u{feff}x\n"),
    ] {
        project.write("f", before);
        let results = project.calls(&["-y"], &[read("f"), write("f", content)]);
        assert_eq!(project.read("f"), after, "{before:?}");
        let converted = after.contains('\r') && !content.contains('\r');
        assert_eq!(results[1].contains("endings were kept"), converted);
    }
}

#[test]
fn bytes_that_are_not_utf8_are_not_replaced_by_their_stand_in() {
    let project = Project::new();
    let path = project.write("f", b"caf\xe9\n");
    let results = project.calls(&["-y"], &[read("f"), write("f", "caf\u{fffd}\nmore\n")]);
    assert_contains!(results[1], "f is not UTF-8");
    assert_eq!(fs::read(path).unwrap(), b"caf\xe9\n");

    let calls = [read("f"), write("f", "café"), write("f", "\u{fffd}")];
    assert_eq!(project.calls(&["-y"], &calls)[1..], ["Replaced f."; 2]);
}

#[test]
fn modes_and_links_survive_a_change() {
    for change in [write("link", "new"), edit("link", "old", "new")] {
        for hard_link in [false, true] {
            let project = Project::new();
            let script = project.write("script", "old");
            fs::set_permissions(&script, Permissions::from_mode(0o755)).unwrap();
            symlink("script", project.root.join("link")).unwrap();
            if hard_link {
                fs::hard_link(&script, project.root.join("twin")).unwrap();
            }
            project.calls(&["-y"], &[read("link"), change.clone()]);
            assert_eq!(
                project.read(if hard_link { "twin" } else { "script" }),
                "new"
            );
            assert!(project.root.join("link").is_symlink());
            assert_eq!(
                script.metadata().unwrap().permissions().mode() & 0o777,
                0o755
            );
        }
    }
}

#[test]
fn a_path_that_cannot_be_a_file_is_an_error() {
    let project = Project::new();
    project.write("folder/f", "kept");
    let calls = [
        write("folder", ""),
        write("new/", ""),
        write("folder/f/g", ""),
    ];
    let results = project.calls(&["-y"], &calls);
    for (result, problem) in results
        .iter()
        .zip(["is a folder", "names a folder", "is a file"])
    {
        assert_contains!(result, problem);
    }
    assert_eq!(project.read("folder/f"), "kept");
    assert!(!project.exists("new"));
}
