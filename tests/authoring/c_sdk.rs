//! The parts of the C SDK that the conformance suite leaves out.

use serde_json::{Value, json};

use super::Author;
use crate::{
    assert_contains,
    support::{Reply, Run, Server, Terminal},
};

fn built(mut capabilities: Value) -> Option<Author> {
    let author = Author::of("c")?;
    author.start("all", "c");
    author.write("all/plugin.c", include_str!("everything.c"));
    capabilities["providers"] = json!(["parrot"]);
    author.declare("all", "capabilities", capabilities);
    author.plugin(&["build", "all"]).success();
    Some(author)
}

fn call(author: &Author, tool: &str, input: Value) -> Run {
    author.run(&["plugin", "call", "all", tool, &input.to_string()])
}

#[test]
fn a_provider_answers() {
    let Some(author) = built(json!({ "compaction": true })) else {
        return;
    };
    let run = author.run(&["--plugin", "all", "-m", "parrot:grey", "-p", "Hi."]);
    assert_eq!(run.success().stdout, "grey\n");
}

#[test]
fn a_subagent_answers() {
    let Some(author) = built(json!({ "compaction": true, "agent": ["read"] })) else {
        return;
    };
    let call = Reply::call("delegate", json!({ "task": "Look." }));
    let server = Server::new([call, Reply::text("Seen."), Reply::text("Done.")]);
    author.turn(&server, &["--plugin", "all"]).success();
    assert_eq!(server.last_request().tool_results(), ["Seen."]);
}

#[test]
fn json_is_read_exactly_or_turned_away() {
    let Some(author) = built(json!({ "compaction": true })) else {
        return;
    };
    let parse = |text: &str| call(&author, "parse", json!({ "text": text }));
    let good = [
        (
            r#" { "a" : [1, {}] , "\u00e9": -1.5e+3 } "#,
            "a=[1, {}];é=-1.5e+3;",
        ),
        ("[true,false,null,0]", "=true;=false;=null;=0;"),
        (
            r#"["\ud83e\udd80\u65e5\/\"\\\n", "\ud83ex"]"#,
            r#"="🦀日/\"\\\u000a";="�x";"#,
        ),
    ];
    for (text, items) in good {
        assert_eq!(parse(text).success().stdout.trim_end(), items);
    }
    let deep = "[".repeat(50_000);
    let unfinished = [
        "",
        "[1,",
        "{\"a\"",
        "\"a",
        "\"a\\",
        "\"\\u12\"",
        "1.",
        "-",
        &deep,
    ];
    let malformed = ["[1,]", "{a:1}", "01", "nul", "1 2", "\"\\x\"", "\"\n\""];
    for text in unfinished.into_iter().chain(malformed) {
        parse(text).failure(1, "not JSON");
    }
}

#[test]
fn files_the_store_the_session_and_programs_are_within_reach() {
    let granted =
        json!({ "read": ["*.txt"], "exec": ["cat"], "session": "read", "compaction": true });
    let Some(author) = built(granted) else { return };
    author.write("a.txt", "");
    author.write("b.txt", "");
    let seen = call(&author, "look", json!({})).success().stdout;
    assert_eq!(seen, "[a.txt][b.txt] [half] 0.5 [] ask\n");
    let run = |program| call(&author, "run", json!({ "program": program }));
    assert_eq!(run("cat").success().stdout, "0 fed\n");
    run("tac").failure(1, "\"exec\"");
}

#[test]
fn a_request_reaches_a_granted_host_and_no_other() {
    let long = "x".repeat(100_000) + "end";
    let server = Server::new([Reply::raw(&long).status(201).header("x-to", "c")]);
    let host = server.url().replace("http://", "");
    let Some(author) = built(json!({ "http": [host], "compaction": true })) else {
        return;
    };
    let body = json!({ "messages": [{ "role": "user", "content": "y".repeat(10_000) }] });
    let post = |url: String| {
        call(
            &author,
            "post",
            json!({ "url": url, "body": body.to_string() }),
        )
    };
    let reply = post(format!("{}/v1/chat/completions#end", server.url())).success();
    assert!(reply.stdout.starts_with("201 "));
    assert_contains!(reply.stdout, "[x-to][c]");
    assert!(reply.stdout.ends_with(" 100003 end\n"), "{reply:?}");
    assert_eq!(json!(server.last_request().messages()), body["messages"]);

    let other = Server::new([]);
    post(other.url()).failure(1, "refusal: ");
    assert_eq!(other.connections(), 0);
    post(host).failure(1, "must start with http");
}

#[test]
fn widgets_commands_themes_and_strategies_work_in_the_terminal() {
    let Some(author) = built(json!({ "compaction": true })) else {
        return;
    };
    author.settings(&json!({ "theme": "sea", "compaction": { "strategy": "first" } }));
    let server = Server::new([Reply::text("Noted. ".repeat(20)), Reply::text("Again.")]);
    let mut terminal = Terminal::start(&author.command_for(&server, &["--plugin", "all"]));
    terminal.wait_for_all(&["and below", "drawn in C"]);
    let cell = terminal.cell_of("drawn");
    assert!(cell.bold() && cell.fgcolor() != terminal.cell_of("and below").fgcolor());

    terminal.send("/pick the");
    terminal.wait_for("thesecond");
    terminal.send("\x15\x1bt");
    terminal.wait_for("Esc declines");
    terminal.send("\x1b[B\r");
    terminal.wait_for("Picked coffee.");

    terminal.send("Hi.\r");
    terminal.wait_until("the turn ends", |text| {
        text.contains("Noted.") && !text.contains("Esc to interrupt")
    });
    terminal.send("/compact\r");
    terminal.wait_for("Compacted");
    terminal.send("More.\r");
    terminal.wait_for("Again.");
    assert!(!server.last_request().text().contains("Noted."));
}
