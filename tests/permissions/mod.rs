//! What runs, what asks and what is refused. Headless, a question is a refusal too.

mod commands;
mod paths;

use serde_json::json;

use self::Fate::{Asks, Denied, Runs};
use crate::{
    assert_contains,
    support::{
        Project, Reply, Run, Server,
        calls::{Call, bash, read},
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Runs,
    Asks,
    Denied,
}

fn fate(result: &str) -> Fate {
    match result.strip_prefix("Refused: ") {
        Some(reason) if reason.contains("nobody is here to approve") => Asks,
        Some(_) => Denied,
        None => Runs,
    }
}

#[track_caller]
fn assert_all(project: &Project, flags: &[&str], calls: &[Call], expected: Fate) {
    for (result, call) in project.calls(flags, calls).iter().zip(calls) {
        assert_eq!(fate(result), expected, "{flags:?} {call:?}: {result}");
    }
}

fn write(path: &str) -> Call {
    ("write", json!({ "path": path, "content": "new" }))
}

fn edit(path: &str) -> Call {
    (
        "edit",
        json!({ "path": path, "old_text": "old", "new_text": "new" }),
    )
}

fn grep(path: &str) -> Call {
    ("grep", json!({ "pattern": ".", "path": path }))
}

fn glob(pattern: &str) -> Call {
    ("glob", json!({ "pattern": pattern }))
}

fn turn_with(project: &Project, (tool, input): &Call) -> Run {
    let server = Server::new([Reply::call(tool, input.clone()), Reply::text("Done.")]);
    project
        .turn(&server, &["--output-format", "json"])
        .success()
}

#[test]
fn the_mode_decides_what_may_change() {
    let cases: [(&[&str], _, _); 7] = [
        (&[], Asks, Asks),
        (&["--mode", "edit"], Runs, Asks),
        (&["--mode", "plan"], Denied, Denied),
        (&["-y"], Runs, Runs),
        (&["-y", "--mode", "plan"], Denied, Denied),
        (&["--mode", "plan", "--allow", "*"], Denied, Denied),
        (
            &["-y", "--allow", "*", "--deny", "write", "--deny", "Bash"],
            Denied,
            Denied,
        ),
    ];
    for (flags, edits, commands) in cases {
        let project = Project::new();
        project.write("f", "old");
        assert_all(&project, flags, &[read("f"), grep("."), glob("*")], Runs);
        assert_all(&project, flags, &[write("written"), edit("f")], edits);
        assert_all(&project, flags, &[bash("touch touched")], commands);
        assert_eq!(project.exists("written"), edits == Runs);
        assert_eq!(project.read("f") == "new", edits == Runs);
        assert_eq!(project.exists("touched"), commands == Runs);
    }
}

#[test]
fn a_refusal_is_reported_with_its_rule() {
    let run = turn_with(&Project::new(), &bash("touch m"));
    assert_contains!(run.stderr, "--allow 'bash(touch m)'");
    let refused = json!([{
        "tool": "bash",
        "input": { "command": "touch m" },
        "reason": "it runs a command, and nobody is here to approve that",
        "rules": ["bash(touch m)"],
    }]);
    assert_eq!(run.json()["refused"], refused);
}

#[test]
fn a_star_in_a_refused_command_is_no_wildcard_in_its_rule() {
    let run = turn_with(&Project::new(), &bash("rm *.o"));
    assert_contains!(run.stderr, r#"--allow "bash(rm \\*.o)""#);
}

#[test]
fn the_flags_printed_for_a_refused_call_allow_it() {
    let project = Project::new();
    project.write("../outside/f", "old");
    for call in [
        write("a/b"),
        write("app/[id]/{a,b}*?.tsx"),
        write("it's (here)"),
        write(r"back\slash"),
        write("./~/f"),
        write("$HOME/a, b|c;d"),
        write("'quoted'"),
        bash(r"A='x *' echo *.o 'a\*' b:* c, d"),
        read("../outside/f"),
        edit("../outside/f"),
        grep("../outside"),
        bash("echo \"it's\" '' | wc -l > ../count"),
        bash("A='x /y' /bin/echo $(pwd) ''"),
        bash("echo 'a\nb'"),
        bash("for a in b; do echo $a > c; done"),
    ] {
        let stderr = turn_with(&project, &call).stderr;
        let (_, printed) = stderr.split_once("To allow it: ").unwrap();
        let pasted = format!("printf '%s\\0' {printed}");
        let flags = Run::of(project.program("sh").args(["-c", &pasted]))
            .success()
            .stdout;
        assert_all(
            &project,
            &Vec::from_iter(flags.split_terminator('\0')),
            &[call],
            Runs,
        );
    }
}

#[test]
fn a_malformed_rule_stops_the_run() {
    for rule in ["bash(ls", "(ls)", "read()", "read({a)", "git status"] {
        let run = Project::new().turn(&Server::new([]), &["--deny", rule]);
        run.failure(2, &format!("`{rule}` is not a rule"));
    }
}

#[test]
fn a_deny_rule_that_would_match_nothing_stops_the_run() {
    for (rule, problem) in [
        ("read(.env, *.pem)", "each path needs a rule"),
        (r#"read(".env","*.pem")"#, "each path needs a rule"),
        ("write(a|b)", "each path needs a rule"),
        ("read('')", "its pattern is empty"),
        ("read($HOME/.ssh)", "variables are not expanded"),
        ("read(.env), read(*.pem)", "it holds several rules"),
        ("Bash(rm:*) Bash(curl:*)", "it holds several rules"),
        ("bash(rm *, curl *)", "each command needs a rule"),
        ("bash(rm\u{a0}*)", "it holds the invisible character U+00A0"),
    ] {
        let run = Project::new().turn(&Server::new([]), &["--deny", rule]);
        run.failure(2, &format!("`{rule}` is not a rule: {problem}"));
    }
}
