//! What a user of the bot cannot reach.

use serde_json::json;

use super::{FIRST, Gateway, SECOND, TOKEN, recounting, tags, text_of};
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Run, Server},
};

#[test]
fn strangers_and_groups_get_no_answer() {
    let gateway = Gateway::started(recounting(), &[]);
    gateway.write(99, "<<stranger>>");
    let in_group = json!({ "text": "<<group>>", "chat": { "id": -5, "type": "group" } });
    gateway.api.world().write(FIRST, in_group);
    gateway.write(FIRST, "<<private>>");
    gateway.hear(FIRST, "Heard private.");
    assert_eq!(gateway.api.world().sent.len(), 1);
    assert_eq!(gateway.model.requests().len(), 1);
    assert_eq!(tags(&gateway.model.last_request()), ["private"]);
}

#[test]
fn no_memory_passes_between_users_or_the_operator() {
    let gateway = Gateway::started(Server::new([]), &[]);
    let operator = |line: &str| {
        let mut command = gateway.project.command_for(&gateway.model, &["-p", line]);
        Run::of(&mut command).success().stdout
    };
    operator("/memory add --user Plums");
    for text in ["/memory add Figs", "/memory add --user Dates", "/reset"] {
        gateway.write(FIRST, text);
    }
    gateway.write(FIRST, "/memory");
    let notes = text_of(&gateway.hear(FIRST, "Figs"));
    assert_contains!(notes, "Dates");
    assert_lacks!(notes, "Plums");
    gateway.write(SECOND, "/memory");
    gateway.hear(SECOND, "Nothing is remembered yet");
    assert_eq!(operator("/memory").lines().count(), 1);
}

#[test]
fn no_command_or_tool_reaches_other_sessions_or_the_operators_settings() {
    let mut gateway = Gateway::new(Server::new([]));
    let earlier = Server::new([Reply::text("Private.")]);
    gateway.project.turn(&earlier, &["-s", "own"]).success();
    let home = gateway.project.home.clone();
    let paths = [
        home.join("sessions/own.jsonl"),
        gateway
            .project
            .write(home.join("outputs/own/1"), "Private."),
        home.join("gateways/telegram-4242/state.json"),
    ];
    let reads = paths.map(|path| Reply::call("read", json!({ "path": path })));
    gateway.model = Server::new(reads.into_iter().chain([Reply::text("Done.")]));
    gateway.start(&["-y"]);
    for name in ["resume", "sessions", "model", "plugins", "trust", "export"] {
        gateway.write(FIRST, &format!("/{name} own"));
        gateway.hear(FIRST, &format!("There is no command /{name}."));
    }
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "Done.");
    let request = gateway.model.last_request();
    assert_eq!(request.tool_results().len(), 3);
    for result in request.tool_results() {
        assert_contains!(result, "is among the agent's");
    }
    assert_lacks!(request.tool_names().join(" "), "plugin");
}

#[test]
fn the_token_reaches_no_command_model_or_log() {
    let replies = [
        Reply::bash("echo \"[$TELEGRAM_BOT_TOKEN]\""),
        Reply::text("Done."),
    ];
    let mut gateway = Gateway::new(Server::new(replies));
    let log = gateway.project.user.join("debug.log");
    let mut command = gateway.command(&["-y"]);
    command.env("AGENT_LOG", &log);
    gateway.spawn(command);
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "Done.");
    assert_contains!(gateway.model.last_request().tool_results()[0], "[]");
    let log = gateway.project.read(log);
    assert_contains!(log, "getUpdates");
    assert_lacks!(log + &gateway.stderr(), TOKEN);
}

#[test]
fn a_user_can_read_the_whole_of_their_own_long_output() {
    let model = Server::scripted(|request| match &request.tool_results()[..] {
        [] => Reply::bash("seq 100000"),
        [clipped] => {
            let mut words = clipped.split_whitespace();
            let path = words.find(|word| word.contains("/outputs/")).unwrap();
            let path = path.trim_end_matches(['.', ',', ';', ']']);
            Reply::call("read", json!({ "path": path, "offset": 50000, "limit": 3 }))
        }
        _ => Reply::text("Done."),
    });
    let gateway = Gateway::started(model, &["--allow", "bash"]);
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "Done.");
    assert_contains!(gateway.model.last_request().tool_results()[1], "\t50001");
}

#[test]
fn a_sandboxed_command_cannot_read_other_sessions() {
    let Some(project) = crate::support::sandboxed() else {
        return;
    };
    let earlier = Server::new([Reply::text("Private.")]);
    project.turn(&earlier, &["-s", "own"]).success();
    let file = project.home.join("sessions/own.jsonl");
    let read = Reply::bash(&format!("cat {}", file.display()));
    let mut gateway = Gateway::new(Server::new([read, Reply::text("Done.")]));
    gateway.project = project;
    gateway.start(&["--mode", "auto"]);
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "Done.");
    let result = gateway.model.last_request().tool_results().remove(0);
    assert_contains!(result, "cat: ");
    assert_lacks!(result, "Private.");
    assert_eq!(gateway.texts(FIRST), ["Done."]);
}
