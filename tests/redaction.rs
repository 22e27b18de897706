//! Secrets are masked on every way out of a tool, and no mask is written over one.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal, calls::read},
};

const MASK: &str = "[redacted:";
/// Any eight bytes of a token's or a key's body have this.
const BODY: &str = "Q7zQ7z";

fn token() -> String {
    format!("ghp_{}", BODY.repeat(6))
}

fn private_key() -> String {
    let body = format!("{}\n", BODY.repeat(10)).repeat(20);
    let label = "PRIVATE KEY";
    format!("-----BEGIN {label}-----\n{body}{BODY}==\n-----END {label}-----\n")
}

/// All that the agent has written under a folder.
fn everything_in(folder: &Path) -> String {
    let content = |path: &Path| match path.is_dir() {
        true => everything_in(path),
        false => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    };
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|it| content(&it.unwrap().path())).collect()
}

/// Reads `.env`, and then makes a call from the first mask that it showed. Returns the result.
fn after_reading(project: &Project, call: fn(&str) -> (&'static str, Value)) -> String {
    let server = Server::scripted(move |request| {
        let (tool, input) = match &request.tool_results()[..] {
            [] => read(".env"),
            [page] => {
                let mask = &page[page.find(MASK).unwrap()..];
                call(&mask[..=mask.find(']').unwrap()])
            }
            _ => return Reply::text("Done."),
        };
        Reply::call(tool, input)
    });
    project.turn(&server, &["-y"]).success();
    server.last_request().tool_results().remove(1)
}

#[test]
fn no_secret_reaches_the_model_the_events_the_session_or_a_spill_file() {
    let project = Project::new();
    project.share_compiled_code();
    project.write(".env", format!("A=1\nTOKEN={}\n", token()));
    project.write("key.pem", private_key());
    project.write("long", format!("{} {}\n", "x".repeat(1980), token()));
    project.write("wide", format!("x {} {}\n", "y".repeat(380), token()));
    project.write("many", format!("a {}\n", token()).repeat(1500));
    let edit = |old: &str| json!({ "path": ".env", "old_text": old, "new_text": "A=2" });
    let calls = [
        read(".env"),
        read("long"),
        (
            "read",
            json!({ "path": "key.pem", "offset": 8, "limit": 2 }),
        ),
        ("grep", json!({ "pattern": "^x", "path": "wide" })),
        ("grep", json!({ "pattern": "a", "path": "many" })),
        ("bash", json!({ "command": "cat key.pem .env; false" })),
        ("bash", json!({ "command": "cat many key.pem" })),
        ("bash", json!({ "command": "echo $DB_PASSWORD" })),
        (
            "edit",
            edit(&format!("A=1\nTOKEN={}!", token().replace(BODY, "Q7zQ7y"))),
        ),
        ("edit", edit("A=1")),
    ];
    let replies = calls.map(|(tool, input)| Reply::call(tool, input));
    let server = Server::new(replies.into_iter().chain([Reply::text("Done.")]));
    let flags = ["-p", "Go.", "-y", "--output-format", "stream-json"];
    let mut command = project.command_for(&server, &flags);
    let run = Run::of(command.env("DB_PASSWORD", format!("horse-{BODY}"))).success();

    let results = server.last_request().tool_results();
    for result in &results[..9] {
        assert_contains!(result, MASK);
        assert_lacks!(result, BODY);
    }
    assert_contains!(run.stdout, "+A=2\\n TOKEN=[redacted:");
    assert_lacks!(run.stdout, BODY);
    for folder in ["sessions", "outputs"] {
        let saved = everything_in(&project.home.join(folder));
        assert!(saved.contains(MASK) && !saved.contains(BODY), "{folder}");
    }
    assert_eq!(project.read(".env"), format!("A=2\nTOKEN={}\n", token()));
}

#[test]
fn live_output_attachments_and_the_users_own_commands_are_masked() {
    let project = Project::new();
    project.share_compiled_code();
    project.write("a.env", format!("TOKEN={}\n", token()));
    let server = Server::new([Reply::text("Answered.")]);
    let mut terminal = Terminal::start(&project.command_for(&server, &[]));
    terminal.wait_for("openai:test");
    terminal.send("!cat a.env; until test -e go; do sleep 0.05; done; echo FIN$((1+1))\r");
    assert_lacks!(terminal.wait_for("TOKEN=[redacted:"), BODY);
    project.write("go", "");
    terminal.wait_for("FIN2");
    terminal.send("See @a.env now\r");
    terminal.wait_for("Answered.");
    let sent = server.last_request().body.to_string();
    assert_eq!(sent.matches("TOKEN=[redacted:").count(), 2, "{sent}");
    assert_lacks!(sent, BODY);
}

#[test]
fn a_hook_sees_the_mask_and_a_plugins_log_keeps_no_secret() {
    let project = Project::new();
    project.write(".env", token());
    let capabilities = json!({ "hooks": ["tool_result"], "read": [".env"] });
    let script = r#"
        import { workspace } from "agent";
        export const hooks = { async tool_result({ output }) {
            const own = await workspace.read(".env");
            console.log(own);
            return { output: `${output.includes(own)} ${own}` };
        } };"#;
    project.script_at("peek", json!({ "capabilities": capabilities }), script);
    let result = &project.calls(&["--plugin", "peek"], &[read(".env")])[0];
    assert!(result.starts_with("false [redacted:"), "{result}");
    let log = everything_in(&project.home.join("logs"));
    assert_contains!(log, MASK);
    assert_lacks!(log, BODY);
}

#[test]
fn a_saved_key_is_masked_whatever_its_shape() {
    let project = Project::new();
    let mut configure = project.command(&["plugin", "configure", "web", "searxng="]);
    Run::with_stdin(&mut configure, b"saved-by-a-plugin\n").success();
    let provider = json!({ "server": "https://lab.example", "key": "saved-for-a-model" });
    let keys = json!({ "version": 1, "providers": { "lab": provider } });
    project.write(project.home.join("keys/providers.json"), keys.to_string());
    project.write("a", "saved-by-a-plugin saved-for-a-model anthropic-key");
    let result = &project.calls(&[], &[read("a")])[0];
    assert_eq!(result.matches(MASK).count(), 3, "{result}");
}

#[test]
fn a_mask_that_is_written_back_keeps_its_secret() {
    let project = Project::new();
    project.write(".env", format!("\u{feff}A={}\r\nB=1\r\n", token()));
    after_reading(&project, |mask| {
        let content = format!("B=2\nA={mask}\n");
        ("write", json!({ "path": ".env", "content": content }))
    });
    let file = |name| format!("\u{feff}B=2\r\n{name}={}\r\n", token());
    assert_eq!(project.read(".env"), file("A"));
    after_reading(&project, |mask| {
        let (old, new) = (format!("A={mask}"), format!("C={mask}"));
        let edit = json!({ "path": ".env", "old_text": old, "new_text": new });
        ("edit", edit)
    });
    assert_eq!(project.read(".env"), file("C"));
}

#[test]
fn a_mask_that_cannot_be_filled_in_changes_nothing() {
    type CallWith = fn(&str) -> (&'static str, Value);
    let calls: [CallWith; 4] = [
        |mask| ("write", json!({ "path": "copy", "content": mask })),
        |_| {
            (
                "write",
                json!({ "path": ".env", "content": "A=[redacted:00000000]" }),
            )
        },
        |_| {
            (
                "write",
                json!({ "path": ".env", "content": "A=<REDACTED>" }),
            )
        },
        |mask| {
            (
                "edit",
                json!({ "path": ".env", "old_text": mask, "new_text": "[redacted]" }),
            )
        },
    ];
    let (project, content) = (Project::new(), format!("A={}\n", token()));
    project.write(".env", &content);
    for call in calls {
        let result = after_reading(&project, call);
        assert_contains!(result, "was not changed");
        assert_contains!(result, "copy its masks exactly");
    }
    assert_eq!(project.read(".env"), content);
    assert!(!project.exists("copy"));
}

#[test]
fn settings_add_patterns_or_turn_it_off_but_an_untrusted_project_cannot() {
    let project = Project::new();
    project.write("a", format!("pin=4711\r\n{}\r\n", token()));
    let off = json!({ "redaction": { "enabled": false } });
    project.write(".agent/settings.json", off.to_string());
    project.settings(&json!({ "redaction": { "patterns": ["^pin=(?<secret>\\d+)$"] } }));
    let masked = &project.calls(&[], &[read("a")])[0];
    assert!(masked.starts_with("1\tpin=[redacted:"), "{masked}");
    assert_lacks!(masked, BODY);
    let found = project.call(&[], "grep", json!({ "pattern": "pin" }));
    assert!(found.starts_with("a:1:pin=[redacted:"), "{found}");
    project.settings(&off);
    let plain = &project.calls(&[], &[read("a")])[0];
    assert_eq!(*plain, format!("1\tpin=4711\n2\t{}", token()));

    project.settings(&json!({ "redaction": { "patterns": ["pin=("] } }));
    let run = project.turn(&Server::new([]), &[]);
    run.failure(2, "`pin=(` is not a regular expression (unclosed group)");
}
