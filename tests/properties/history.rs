//! A session that is interrupted again and again, judged by a server as strict as the vendors'.

use std::{fs, process::Stdio};

use agent_fuzz::{Rng, pick};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{Project, Reply, Run, Server, eventually, signal};

const MODELS: [&str; 2] = ["openai:test", "anthropic:test"];

/// Each call differs from every other, lest the agent take them for a loop.
fn with_calls(mut reply: Reply, rng: &mut Rng) -> Reply {
    for _ in 0..rng.u8(..3) {
        let tool = *pick(&["glob", "grep", "no_such_tool"], rng);
        reply = reply.and_call(tool, json!({ "pattern": rng.u32(..).to_string() }));
    }
    reply
}

fn opening(rng: &mut Rng) -> Reply {
    let thought = *pick(&["", "Let me think."], rng);
    with_calls(Reply::text("I will look.").reasoning(thought), rng)
}

/// Stops a turn in the middle of a reply, or of a call that has others around it.
fn interrupt(project: &Project, prompt: &str, rng: &mut Rng) {
    let first = opening(rng).and_call("glob", json!({ "pattern": rng.u32(..).to_string() }));
    let mut replies = Vec::from_iter(rng.bool().then_some(first));
    let mark = format!("started-{}", rng.u32(..));
    let is_in_call = rng.bool();
    replies.push(if is_in_call {
        let wait = json!({ "command": format!("touch {mark}; sleep 600") });
        with_calls(opening(rng).and_call("bash", wait), rng)
    } else {
        opening(rng).hang()
    });
    let (count, server) = (replies.len(), Server::new(replies));
    let flags = ["-p", prompt, "-y", "-s", "a", "-m", *pick(&MODELS, rng)];
    let mut command = project.command_for(&server, &flags);
    let mut agent = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the turn is under way", || {
        assert_eq!(agent.try_wait().unwrap(), None, "the request was refused");
        server.requests().len() == count && (!is_in_call || project.exists(&mark))
    });
    signal(
        &agent,
        *pick(&[Signal::INT, Signal::TERM, Signal::KILL], rng),
    );
    agent.wait().unwrap();
}

fn resume(project: &Project, model: &str) -> String {
    let server = Server::new([Reply::text("Done.")]);
    let flags = ["-p", "Go on.", "-s", "a", "-m", model];
    Run::of(&mut project.command_for(&server, &flags)).success();
    assert_eq!(server.requests().len(), 1, "the first request was refused");
    server.last_request().text()
}

#[test]
fn a_session_is_valid_after_any_interruption_and_when_cut_at_any_byte() {
    agent_fuzz::cases(2, |rng| {
        let project = Project::new();
        let prompts = Vec::from_iter((0..5).map(|number| format!("Prompt {number}.")));
        for prompt in &prompts {
            interrupt(&project, prompt, rng);
        }
        for model in MODELS {
            let request = resume(&project, model);
            assert!(
                prompts.iter().all(|prompt| request.contains(prompt)),
                "{request}"
            );
        }
        let path = project.home.join("sessions/a.jsonl");
        let whole = fs::read(&path).unwrap();
        for model in MODELS.repeat(3) {
            fs::write(&path, &whole[..rng.usize(..whole.len())]).unwrap();
            resume(&project, model);
        }
    });
}
