//! Setup in the terminal interface.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    sync::mpsc,
};

use super::*;
use crate::{
    assert_contains, assert_lacks,
    support::{Run, Terminal},
};

const KEY: &str = "the-right-key";

fn enter_at(terminal: &mut Terminal, part: &str) {
    terminal.wait_for(part);
    terminal.send("\r");
}

fn wanting_the_key() -> Server {
    Server::scripted(|request| match request.headers.get("authorization") {
        Some(header) if header.ends_with(KEY) => Reply::text("Welcome in."),
        _ => Reply::error(401, "Incorrect key"),
    })
}

#[test]
fn a_newcomer_with_a_local_server_gets_an_answer_with_enter_alone() {
    let server = llama_cpp(["Hello.", "I can code.", "Again."].map(Reply::text));
    let project = Project::new();
    let mut command = project.command(&[]);
    let mut terminal = Terminal::start(command.env("AGENT_LOCAL_SERVERS", server.url()));
    enter_at(&mut terminal, "› llama.cpp");
    enter_at(&mut terminal, "› What can you do");
    terminal.wait_for("I can code.");
    assert_eq!(project.run(&["-p", "Go."]).success().stdout, "Again.\n");
}

#[test]
fn an_empty_ollama_downloads_a_model_and_then_gets_the_waiting_message() {
    let server = Server::new(["Hello.", "Here I am."].map(Reply::text));
    server.route("/api/tags", |_| Reply::json(json!({ "models": [] })));
    let part = "{\"digest\":\"a\",\"total\":100,\"completed\":50}\n";
    let mut pulls = vec![
        Reply::raw(format!("{part}{{\"status\":\"success\"}}\n")),
        Reply::raw(part).hang(),
    ];
    server.route("/api/pull", move |_| pulls.pop().unwrap());
    let project = Project::new();
    let start = |args| Terminal::start(project.command(args).env("OLLAMA_HOST", server.url()));
    for (args, outcome) in [(&["setup"], "█░░░░░░░░░░ 50%"), (&["There?"], "Here I am.")]
    {
        let mut terminal = start(args);
        enter_at(&mut terminal, "› Ollama");
        enter_at(&mut terminal, "› qwen3:4b");
        terminal.wait_for(outcome);
    }
}

#[test]
fn a_rejected_key_is_replaced_by_a_saved_one_that_goes_to_no_other_server() {
    let (project, server) = (Project::new(), wanting_the_key());
    let mut terminal = Terminal::start(&project.command_for(&server, &["Go."]));
    enter_at(&mut terminal, "› OpenAI");
    enter_at(&mut terminal, "› test");
    terminal.wait_for(&format!("Paste a valid key for {}", server.url()));
    assert_lacks!(terminal.output(), "platform.openai.com");
    terminal.paste(KEY);
    enter_at(&mut terminal, "•••••");
    terminal.wait_for("openai:test answers");
    assert_lacks!(terminal.output(), KEY);
    let file = fs::metadata(project.home.join("keys/providers.json")).unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);

    project.turn(&server, &[]).success();
    project.turn(&wanting_the_key(), &[]).failure(1, "401");
    let logout = Run::of(&mut project.command_for(&server, &["-p", "/logout openai"]));
    assert_contains!(logout.success().stdout, "OPENAI_API_KEY now applies");
    project.turn(&server, &[]).failure(1, "401");
}

#[test]
fn another_server_is_added_by_its_bare_address_and_a_key() {
    let (project, server) = (Project::new(), wanting_the_key());
    let list = json!({ "data": [{ "id": "only" }] });
    server.route("/v1/models", move |_| Reply::json(list.clone()));
    let mut terminal = Terminal::start(&project.command(&["setup"]));
    terminal.wait_for("Another server");
    terminal.send("Another");
    enter_at(&mut terminal, "› Another server");
    terminal.wait_for("The server's address");
    terminal.wait_for("Esc declines");
    let address = server.url().replace("http://", "");
    terminal.paste(&address);
    enter_at(&mut terminal, &address);
    terminal.wait_for(&format!("key for {}", server.url()));
    terminal.paste(KEY);
    enter_at(&mut terminal, "•••••");
    terminal.wait_for("local:only answers");
    let run = project.run(&["-p", "Go."]).success();
    assert_eq!(run.stdout, "Welcome in.\n");
}

#[test]
fn openrouter_gives_a_key_through_the_browser() {
    let (project, server) = (Project::new(), wanting_the_key());
    let url = format!("{}/v1", server.url());
    project.settings(&json!({ "providers": { "openrouter": { "baseUrl": url } } }));
    let (sender, exchanges) = mpsc::channel();
    server.route("/v1/auth/keys", move |request| {
        sender.send(request.body.clone()).unwrap();
        Reply::json(json!({ "key": KEY }))
    });
    let mut command = project.command(&["setup"]);
    let mut terminal = Terminal::start(command.env("PATH", project.path_with_browser()));
    for step in ["› OpenRouter", "› openrouter/auto", "› Sign in"] {
        enter_at(&mut terminal, step);
    }
    let visited = project.visited_page();
    assert!(visited.ends_with("S256"), "{visited}");
    let callback = visited.split("localhost%3A").nth(1).unwrap();
    let (port, path) = callback
        .split('&')
        .next()
        .unwrap()
        .split_once("%2F")
        .unwrap();
    let mut browser = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    write!(browser, "GET /{path}?code=granted HTTP/1.1\r\n\r\n").unwrap();
    let mut page = String::new();
    browser.read_to_string(&mut page).unwrap();
    assert_contains!(page, "200 OK");
    terminal.wait_for("openrouter/auto answers");
    assert_eq!(exchanges.recv().unwrap()["code"], "granted");
}

#[test]
fn someone_with_no_model_can_take_the_tour() {
    let project = Project::new();
    let mut terminal = Terminal::start(&project.command(&[]));
    terminal.wait_for("No key or local server was found");
    terminal.send("No model");
    enter_at(&mut terminal, "› No model yet");
    terminal.wait_for("scripted replies");
}
