//! The `lsp` tool.

use serde_json::json;

use super::{lsp, starts, toy, trusted};
use crate::{
    assert_contains,
    support::{Reply, Server},
};

#[test]
fn the_tool_is_found_by_searching_and_starts_nothing_until_it_is_called() {
    let project = trusted(&toy(&[]));
    let search = Reply::call("tool_search", json!({ "query": "find references" }));
    let model = Server::new([search, Reply::text("Done.")]);
    project.turn(&model, &[]).success();
    let requests = model.requests();
    let has_it = requests.iter().map(|it| it.tool_names());
    let has_it = Vec::from_iter(has_it.map(|names| names.contains(&"lsp".to_owned())));
    assert_eq!(has_it, [false, true]);
    assert!(starts(&project).is_empty());
}

#[test]
fn answers_keep_to_the_read_rules() {
    let project = trusted(&toy(&[]));
    for file in ["a.toy", "secret.toy", "../outside.toy"] {
        project.write(file, "  name here\n");
    }
    let results = project.calls(
        &["--mode", "plan", "--deny", "read(secret.toy)"],
        &[
            lsp("references", "a.toy", "name"),
            lsp("hover", "secret.toy", "name"),
        ],
    );
    let outside = project.user.join("outside.toy");
    let expected = format!("{}:1\na.toy:1: name here", outside.display());
    assert_eq!(results[0], expected);
    assert_contains!(results[1], "the deny rule");
}

#[test]
fn the_server_gets_utf_16_columns_the_files_as_they_are_now_and_no_key() {
    let mut server = toy(&[]);
    server["env"] = json!({ "TOY": "given" });
    let project = trusted(&server);
    project.write("a.toy", "\u{feff}😀 names a.name");
    project.write("b.toy", "before");
    let results = project.calls(
        &["-y"],
        &[
            lsp("diagnostics", "b.toy", ""),
            ("bash", json!({ "command": "printf after > b.toy" })),
            lsp("hover", "a.toy", "a.name"),
        ],
    );
    assert_eq!(results[0], "No errors or warnings.");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&results[2]).unwrap(),
        json!([{ "character": 11, "line": 0 }, [null, "given"], ["after", "😀 names a.name"]])
    );
}

#[test]
fn a_question_that_cannot_be_answered_gets_the_next_step() {
    let project = trusted(&toy(&[]));
    project.write("a.toy", "one\ntwo\n");
    project.write("notes.txt", "one\n");
    project.write("../outside.toy", "one\n");
    project.write("crash.toy", "crash\n");
    let off_line = json!({ "action": "hover", "path": "a.toy", "symbol": "two", "line": 9 });
    let (calls, advice): (Vec<_>, Vec<_>) = [
        (lsp("hover", "a.toy", ""), "needs `symbol`"),
        (lsp("hover", "a.toy", "on"), "a.toy does not have `on`"),
        (("lsp", off_line), "The nearest that does is line 2."),
        (lsp("symbols", "gone.toy", ""), "Cannot read gone.toy"),
        (lsp("symbols", "notes.txt", ""), "No language server is"),
        (lsp("symbols", "../outside.toy", ""), "project's own files"),
        (lsp("definition", "a.toy", "one"), "found nothing"),
        (lsp("symbols", "crash.toy", ""), "broke). Use grep and read"),
    ]
    .into_iter()
    .unzip();
    for (result, advice) in project.calls(&["-y"], &calls).iter().zip(advice) {
        assert_contains!(result, advice);
    }
}
