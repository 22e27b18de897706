//! The provider `script:FILE`.

use serde_json::json;

use super::project_with;
use crate::{
    assert_contains,
    support::{Project, Run},
};

fn replay(project: &Project, script: &str, flags: &[&str]) -> Run {
    project.write("replies.json", script);
    project.run(&[&["-p", "Go.", "-m", "script:replies.json"], flags].concat())
}

#[test]
fn the_manuals_script_drives_real_tools() {
    let page = include_str!("../../docs/models.md");
    let section = page.split("## Scripted replies").nth(1).unwrap();
    let script = section.split("```").nth(1).unwrap();
    let project = Project::new();
    project.write("notes.txt", "Buy milk.\n");
    let run = replay(&project, script.strip_prefix("json").unwrap(), &[]);
    assert_eq!(run.success().stdout, "You need milk.\n");
}

#[test]
fn a_script_as_people_save_it_calls_a_plugin() {
    let script = "\u{feff}// Shout.\r\n{ \"replies\": [\r\n\
        { \"calls\": [{ \"name\": \"shout\", \"input\": { \"text\": \"a\" } }] },\r\n\
        { \"expects\": \"A\", \"reasoning\": \"Loud.\", \"text\": \"Heard.\" },\r\n] }";
    let run = replay(&project_with(json!({})), script, &["--plugin", "loud"]);
    assert_eq!(run.success().stdout, "Heard.\n");
}

#[test]
fn a_script_that_cannot_go_on_says_why() {
    let call = json!({ "calls": [{ "name": "glob", "input": { "pattern": "*.rs" } }] });
    for (script, code, cause) in [
        (json!({ "replies": [call] }), 1, "no reply left, after 1"),
        (
            json!({ "replies": [call, { "expects": "main.rs" }] }),
            1,
            "Reply 2 of the script",
        ),
        (json!({ "replies": [{ "txet": "Hi." }] }), 2, "txet"),
        (json!(["Hi."]), 2, "Mend the script"),
        (json!({ "version": 2, "replies": [] }), 2, "Upgrade agent"),
    ] {
        replay(&Project::new(), &script.to_string(), &[]).failure(code, cause);
    }
    let missing = Project::new().run(&["-p", "Go.", "-m", "script:none.json"]);
    missing.failure(2, "Cannot read the script");
}

#[test]
fn a_plugin_cannot_switch_to_a_script() {
    let project = project_with(json!({ "capabilities": { "session": "control" } }));
    project.write("replies.json", r#"{ "replies": [] }"#);
    project.write(
        "loud/plugin.js",
        r#"import { session } from "agent";
        export const commands = {
          swap: { description: "Swap.", run: () => session.setModel("script:replies.json") },
        };"#,
    );
    let run = project.run(&["-p", "/swap", "--plugin", "loud"]);
    assert_contains!(run.stderr, "only the user can choose a script");
}
