//! `kill -9` at random instants.

use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::json;

use super::{worker, write_keeper};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Step},
};

const TURN_KILLS: usize = 100;
const KILLS_PER_SESSION: usize = 5;
const RECORD_KILLS: usize = 10;
const LINES: usize = 50;

/// Kills the program at a random instant of the time that a `whole` run takes.
fn killed(command: &mut Command, whole: Duration, random: &mut Rng) -> Run {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    thread::sleep(whole.mul_f64(random.f64() * 1.1));
    child.kill().unwrap();
    child.wait_with_output().unwrap().into()
}

fn timed(command: &mut Command) -> (Run, Duration) {
    let start = Instant::now();
    (Run::of(command).success(), start.elapsed())
}

fn content(prompt: &str) -> String {
    format!("{prompt}\n").repeat(LINES)
}

fn writer() -> Server {
    worker(|prompt| {
        let file = json!({ "path": prompt, "content": content(prompt) });
        let command = json!({ "command": format!("wc -l {prompt}") });
        vec![Reply::call("write", file), Reply::call("bash", command)]
    })
}

/// The calls and results that the model was last sent.
fn told(server: &Server) -> Vec<Step> {
    let last = server.requests().pop();
    let mut steps = last.map(|request| request.steps()).unwrap_or_default();
    steps.retain(|step| matches!(step, Step::Call { .. } | Step::Result { .. }));
    steps
}

#[test]
fn a_hundred_kills_lose_nothing_that_the_model_or_the_user_was_told() {
    let project = Project::new();
    project.share_compiled_code();
    let turn = |server: &Server, session: usize, prompt: &str| {
        project.command_for(server, &["-y", "-s", &format!("s{session}"), "-p", prompt])
    };
    let mut random = Rng::with_seed(1);
    timed(&mut turn(&writer(), TURN_KILLS, "cold"));
    let mut whole = Duration::ZERO;
    for kill in 0..TURN_KILLS {
        let (session, prompt) = (kill / KILLS_PER_SESSION, format!("killed-{kill}"));
        if kill % KILLS_PER_SESSION == 0 {
            let run;
            (run, whole) = timed(&mut turn(&writer(), session, &format!("whole-{kill}")));
            assert_lacks!(run.stderr, "warning");
        }
        let server = writer();
        let run = killed(&mut turn(&server, session, &prompt), whole, &mut random);
        let before = told(&server);

        // The server refuses a history in which a call has no result.
        let server = Server::new([Reply::text("Resumed.")]);
        Run::of(&mut turn(&server, session, "Go on.")).success();
        let after = told(&server);
        assert!(after.starts_with(&before), "kill {kill}");
        assert_contains!(server.last_request().text(), run.stdout.trim());
        let is_the_write =
            |step: &Step| matches!(step, Step::Call { input, .. } if input["path"] == prompt);
        if project.exists(&prompt) || before.iter().any(is_the_write) {
            assert_eq!(project.read(&prompt), content(&prompt));
            assert!(after.iter().any(is_the_write), "kill {kill}");
        }
    }
}

#[test]
fn a_killed_change_of_a_setting_leaves_the_old_value_or_the_new() {
    let project = Project::new();
    let text = |value| format!("// Mine.\n{{ \"compaction\": {{ \"keepTokens\": {value} }} }}\n");
    let path = project.write(project.home.join("settings.json"), text(0));
    let set = |value: usize| {
        project.command(&["config", "set", "compaction.keepTokens", &value.to_string()])
    };
    let mut random = Rng::with_seed(2);
    for kill in 0..RECORD_KILLS {
        let (old, new) = (2 * kill + 1, 2 * kill + 2);
        let (_, whole) = timed(&mut set(old));
        let run = killed(&mut set(new), whole, &mut random);
        let left = fs::read_to_string(&path).unwrap();
        let is_old = left == text(old) && run.code != Some(0);
        assert!(is_old || left == text(new), "{left}");
    }
}

#[test]
fn a_killed_approval_leaves_the_old_version_running_or_the_new() {
    let project = Project::new();
    let trust = || project.command(&["plugin", "trust", "keeper", "-y"]);
    let mut random = Rng::with_seed(3);
    for kill in 0..RECORD_KILLS {
        let (old, new) = (format!("old {kill}"), format!("new {kill}"));
        write_keeper(&project, &old);
        let (_, whole) = timed(&mut trust());
        assert_eq!(project.call(&[], "hello", json!({})), old);
        write_keeper(&project, &new);
        let run = killed(&mut trust(), whole, &mut random);
        let left = project.call(&[], "hello", json!({}));
        assert!(
            left == new || (left == old && run.code != Some(0)),
            "{left}"
        );
    }
}
