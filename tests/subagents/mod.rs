//! Subagents, the files that define them, and the end of plan mode.

mod files;
mod plans;
mod plugins;
mod rights;
mod running;
mod showing;

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{Project, Reply, Request, Server, Step, Terminal};

/// What the user says in [`Project::turn`].
const GO: &str = "Go.";

/// A model that knows each conversation by its first message, and gives it these replies in order.
fn model<const N: usize>(scripts: [(&str, Vec<Reply>); N]) -> Server {
    let scripts = scripts.map(|(task, replies)| (task.to_owned(), replies.into_iter()));
    let mut scripts = HashMap::from(scripts);
    Server::scripted(move |request| {
        let next = scripts.get_mut(&task_of(request)).and_then(Iterator::next);
        next.unwrap_or_else(|| Reply::error(400, "the script has no reply for this"))
    })
}

fn task_of(request: &Request) -> String {
    let first = request.steps().into_iter().find_map(|step| match step {
        Step::User(text) => text.lines().next().map(str::to_owned),
        _ => None,
    });
    first.unwrap_or_default()
}

/// The last request of the conversation that began with `task`.
#[track_caller]
fn last_of(server: &Server, task: &str) -> Request {
    let mut requests = server.requests().into_iter();
    let last = requests.rfind(|request| task_of(request) == task);
    last.unwrap_or_else(|| panic!("no conversation began with {task:?}"))
}

fn delegate(task: &str) -> Reply {
    Reply::call("subagent", json!({ "task": task }))
}

fn write(path: &str) -> Reply {
    Reply::call("write", json!({ "path": path, "content": "made" }))
}

fn then_done(reply: Reply) -> Vec<Reply> {
    vec![reply, Reply::text("Done.")]
}

/// One turn in which the model gives the task `Work.` to `agent`.
fn model_for(agent: &str, replies: Vec<Reply>) -> Server {
    let call = Reply::call("subagent", json!({ "task": "Work.", "agent": agent }));
    model([(GO, then_done(call)), ("Work.", replies)])
}

fn open(project: &Project, server: &Server, flags: &[&str]) -> Terminal {
    project.share_compiled_code();
    Terminal::sized(project.command_for(server, &[GO]).args(flags), 100, 40)
}
