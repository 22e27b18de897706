//! What follows an edit's result.

use serde_json::json;

use super::{added, edit, lsp, read, starts, toy, trusted, write};
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Server, Terminal, eventually, is_running},
};

#[test]
fn only_new_errors_follow_an_edit_whether_the_server_tells_or_must_be_asked() {
    for flags in [&[][..], &["--pull"]] {
        let project = trusted(&toy(flags));
        project.write("a b é.toy", "\u{feff}one\r\nold bad\r\n");
        let results = project.calls(
            &["-y"],
            &[
                read("a b é.toy"),
                edit("a b é.toy", "one", "one\nodd\nnew bad"),
                edit("a b é.toy", "one", "zero\none"),
                edit("a b é.toy", "old bad", "older bad"),
                edit("a b é.toy", "new bad", "fine"),
            ],
        );
        let report = "New errors after the change to a b é.toy:\na b é.toy:3: error: bad word";
        let additions = Vec::from_iter(results[1..].iter().map(|it| added(it)));
        assert_eq!(additions, [report, "", "", ""]);
        let [server] = starts(&project).try_into().unwrap();
        eventually("the server ends with the agent", || !is_running(&server));
    }
}

#[test]
fn errors_in_other_files_follow_unless_a_rule_hides_them_and_a_flood_is_cut() {
    let project = trusted(&toy(&[]));
    let results = project.calls(
        &["-y", "--deny", "read(secret.toy)"],
        &[
            write("z.toy", "break b.toy\nbreak secret.toy\nbad\n"),
            write("flood.toy", &"bad\n".repeat(25)),
        ],
    );
    assert_eq!(
        added(&results[0]),
        "New errors after the change to z.toy:\nz.toy:3: error: bad word\nb.toy:1: error: bad word"
    );
    assert!(results[1].ends_with("flood.toy:20: error: bad word\nand 5 more"));
}

#[test]
fn a_slow_server_holds_no_edit_up_and_its_errors_follow_a_later_result() {
    let mut server = toy(&["--held"]);
    server["waitSeconds"] = json!(0);
    let project = trusted(&server);
    let results = project.calls(
        &["-y"],
        &[
            write("a.toy", "bad\n"),
            write("a.toy", "fine\nbad\n"),
            write("release", ""),
            lsp("diagnostics", "a.toy", ""),
            read("a.toy"),
        ],
    );
    assert_contains!(results[0], "The toy language server is still checking.");
    let all = results.join("\n");
    assert_eq!(all.matches("New errors after").count(), 1, "{all}");
    assert_contains!(all, "the change to a.toy:\na.toy:2: error: bad word");
}

#[test]
fn a_server_that_crashed_starts_again_but_not_for_ever() {
    let project = trusted(&toy(&[]));
    let texts = ["crash", "bad", "crash", "crash", "bad"].into_iter();
    let calls = texts.zip(1..).map(|(text, number)| {
        let (tool, input) = write(&format!("{number}.toy"), text);
        Reply::call(tool, input)
    });
    let model = Server::new(calls.chain([Reply::text("Done.")]));
    let run = project.turn(&model, &["-y"]).success();
    let warning = "`toy` checked nothing: it ended with exit status: 1 (error: the toy broke)";
    assert_eq!(run.stderr.matches(warning).count(), 1, "{run:#?}");
    let results = model.last_request().tool_results();
    let reported = Vec::from_iter(results.iter().map(|it| !added(it).is_empty()));
    assert_eq!(reported, [false, true, false, false, false]);
    assert_eq!(starts(&project).len(), 3);
    assert_eq!(project.read("5.toy"), "bad");
}

#[test]
fn a_missing_or_broken_server_is_named_and_fails_no_edit() {
    let missing = json!({ "command": "toy-server --stdio", "extensions": ["toy"] });
    let unrunnable = json!({ "command": "./plain", "extensions": ["toy"], "waitSeconds": 120 });
    for (server, warning) in [
        (missing, "there is no `toy-server --stdio`. Check"),
        (unrunnable, "it could not start (Permission denied"),
        (toy(&["--garbage"]), "it sent a message that is not JSON"),
        (json!({ "command": "x" }), "a `command` and `extensions`"),
    ] {
        let project = super::untrusted(&server);
        project.write("plain", "");
        let (tool, input) = write("a.toy", "bad");
        let model = Server::new([Reply::call(tool, input), Reply::text("Done.")]);
        let run = project.turn(&model, &["-y", "--trust-project"]).success();
        assert_contains!(run.stderr, warning);
        assert_lacks!(model.last_request().tool_results()[0], "server");
        assert_eq!(project.read("a.toy"), "bad");
    }
}

#[test]
fn the_interface_shows_new_errors_under_the_diff() {
    let project = trusted(&toy(&[]));
    let (tool, input) = write("a.toy", "fine\nbad\n");
    let model = Server::new([Reply::call(tool, input), Reply::text("Written.")]);
    let terminal = Terminal::start(&project.command_for(&model, &["-y", "Go."]));
    let screen = terminal.wait_for("Written.");
    let (diff, errors) = screen.split_once("New errors after").unwrap();
    assert_contains!(diff, "fine");
    assert_contains!(errors, "a.toy:2: error: bad word");
}
