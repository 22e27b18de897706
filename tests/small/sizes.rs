//! How much of the window each tier's prompt, schemas and outputs take.

use serde_json::json;

use super::{LARGE, SMALL};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal, repository},
};

#[test]
fn the_prompt_and_the_schemas_fit_8_kb_and_in_the_small_tier_4_4() {
    for (model, limit) in [
        ("openai:test-70b", 8000),
        ("openai:test-4b", 4400),
        ("anthropic:test-70b", 8000),
        ("anthropic:test-4b", 4400),
    ] {
        let (project, server) = (Project::new(), Server::new([Reply::text("Answered.")]));
        project.share_compiled_code();
        // Every bundled plugin is on by default, and the interface has the most tools.
        let terminal = Terminal::start(&project.command_for(&server, &["-m", model, "Go."]));
        terminal.wait_for("Answered.");
        let request = server.last_request();
        assert!(request.tool_names().contains(&"todo".to_owned()));
        let bytes = request.system().len() + request.body["tools"].to_string().len();
        assert!(bytes <= limit, "{model}: {bytes}");
    }
}

#[test]
fn the_small_tier_has_its_own_prompt_and_fewer_tools() {
    let request = |flags: &[&str]| {
        let server = Server::new([Reply::text("Ok.")]);
        Project::new().turn(&server, flags).success();
        server.last_request()
    };
    let (small, large) = (request(SMALL), request(LARGE));
    assert_contains!(small.system(), "one step at a time");
    assert_lacks!(large.system(), "one step at a time");
    assert_eq!(
        small.tool_names().join(" "),
        "read write edit bash grep glob todo tool_search"
    );
    assert!(large.tool_names().contains(&"load_plugin".to_owned()));
    assert!(!large.tool_names().contains(&"tool_search".to_owned()));

    let chosen = request(
        &[
            SMALL,
            &["--tools", "load_plugin", "--set", "prompt.base=Hi."],
        ]
        .concat(),
    );
    assert_eq!(chosen.tool_names(), ["load_plugin"]);
    assert!(chosen.system().starts_with("Hi.\n"));
}

#[test]
fn the_small_tier_gets_shorter_outputs_that_say_where_the_rest_is() {
    let project = Project::new();
    project.write("short", "line\n".repeat(1000));
    project.write("wide", format!("{}\n", "word ".repeat(30)).repeat(200));
    let calls = [
        ("read", json!({ "path": "short" })),
        ("read", json!({ "path": "wide" })),
        ("bash", json!({ "command": "cat wide" })),
        ("grep", json!({ "pattern": "word" })),
    ];
    let small = project.calls(SMALL, &calls);
    let notes = ["offset 401", "read with offset", "/outputs/", "/outputs/"];
    for ((small, large), note) in small.iter().zip(project.calls(LARGE, &calls)).zip(notes) {
        assert!(small.len() < large.len() / 2, "{}", small.len());
        assert_contains!(small, note);
    }
}

#[test]
fn a_long_page_of_the_manual_comes_in_parts() {
    let (project, page) = (Project::new(), "docs/writing-plugins.md");
    let read = |offset: u32| {
        let input = json!({ "path": format!("agent://{page}"), "offset": offset });
        project.call(SMALL, "read", input)
    };
    let first = read(1);
    let (start, note) = first.split_once("[The page goes on.").unwrap();
    let offset = note.trim_matches(|it: char| !it.is_ascii_digit());
    let whole = std::fs::read_to_string(repository().join(page)).unwrap();
    assert_eq!(start.to_owned() + &read(offset.parse().unwrap()), whole);
}
