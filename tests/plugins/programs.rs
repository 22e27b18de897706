//! The programs that a plugin runs.

use std::{
    env,
    fs::{self},
};

use serde_json::{Value, json};

use super::probing::{exec, expect, granting};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, eventually, is_running},
};

#[test]
fn only_declared_argument_lists_run_and_no_shell_reads_them() {
    let project = granting(json!({ "exec": ["echo *", "cat", "pwd", "git status*", "sh -c *"] }));
    project.write("sub/f", "");
    let pwd = |folder| json!({ "op": "exec", "arguments": ["pwd"], "folder": folder });
    let cases = [
        (exec(&["echo", "$HOME; touch made"]), r"$HOME; touch made\n"),
        (
            json!({ "op": "exec", "arguments": ["cat"], "stdin": "fed" }),
            r#""stdout":"fed""#,
        ),
        (exec(&["git", "status", "-sb"]), "main"),
        (exec(&["sh", "-c", "exit 3"]), r#""code":3"#),
        (exec(&["sh", "-c", "kill -9 $$"]), r#""code":137"#),
        (pwd("sub"), r"/work/sub\n"),
        (pwd(".."), "leads outside the workspace"),
        (pwd("absent"), "absent is not a folder"),
        (exec(&["touch", "made"]), r#""exec": ["touch *"]"#),
        (exec(&["git", "init", "made"]), r#""exec": ["git *"]"#),
        (exec(&["cat", "sub/f"]), r#""exec": ["cat *"]"#),
        (exec(&["/bin/echo"]), "by its name alone"),
        (exec(&[]), "no program was named"),
        (exec(&["echo", &"x ".repeat(130_000)]), "at most 256000"),
    ];
    expect(&project, &["-y"], &cases);
    assert!(!project.exists("made"));
}

#[test]
fn a_program_never_comes_from_the_workspace_and_sees_no_key() {
    let project = granting(json!({ "exec": ["env", "planted"] }));
    for name in ["env", "planted", "bin/env", "bin/planted"] {
        project.write_program(name, "#!/bin/sh\ntouch made\n");
    }
    let calls = Reply::call("probe", exec(&["env"])).and_call("probe", exec(&["planted"]));
    let server = Server::new([calls, Reply::text("Done.")]);
    let (root, usual) = (project.root.display(), env::var("PATH").unwrap());
    let mut agent = project.command_for(&server, &["-p", "Go.", "-y"]);
    agent.env("PATH", format!(".::bin:{root}/bin:{usual}"));
    Run::of(agent.env("MY_TOKEN", "my-key")).success();
    let results = server.last_request().tool_results();
    assert_contains!(results[0], "HOME=");
    assert_lacks!(results[0], "-key");
    assert_lacks!(results[0], root);
    assert_contains!(results[1], "`planted` is not on PATH outside the workspace");
    assert!(!project.exists("made"));
}

#[test]
fn all_that_a_program_started_ends_with_the_call() {
    let project = Project::new();
    let grant = json!({ "run": "sh *", "sandbox": false });
    let fields = json!({ "capabilities": { "exec": [grant] }, "limits": { "timeoutMs": 5000 } });
    project.trusted_probe("probe", fields, json!({}));
    let mut steps = ["", "; wait"].into_iter().map(|ending| -> Value {
        exec(&["sh", "-c", &format!("sleep 300 & echo $! > pid{ending}")])
    });
    let pid = project.root.join("pid");
    // The check is made while the agent still runs and waits for this reply.
    let server = Server::scripted(move |request| {
        if !request.tool_results().is_empty() {
            let sleeper = fs::read_to_string(&pid).unwrap();
            eventually("the sleeper ends", || !is_running(&sleeper));
        }
        let call = |op| Reply::call("probe", op);
        steps.next().map_or(Reply::text("Done."), call)
    });
    project.turn(&server, &["-y"]).success();
    let results = server.last_request().tool_results();
    assert_contains!(results[0], r#""code":0"#);
    assert_contains!(results[1], "`probe` failed: it went over its time limit");
}
