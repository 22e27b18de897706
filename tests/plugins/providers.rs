//! Providers that plugins add.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    sync::mpsc,
};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{PATIENCE, Project, Reply, Run, Server, Terminal, listen, repository},
};

const FLAGS: [&str; 4] = ["--plugin", "p", "-m", "own:m"];

/// A project with the plugin `p`, whose provider `own` is a generator with this body.
fn with_provider(body: &str) -> Project {
    let project = Project::new();
    write_provider(&project, body);
    project
}

fn write_provider(project: &Project, body: &str) {
    let source = format!(
        "import {{ model, session, store, ui }} from 'agent';
        export const providers = {{ own: {{ description: 'Ours.', models: {{ listed: {{}} }},
        async *run(request) {{
        const last = request.messages.at(-1);
        {body}
        }} }} }};"
    );
    let granted = json!({ "providers": ["own"], "model": true, "session": "control" });
    project.script_at("p", json!({ "capabilities": granted }), &source);
}

fn ask(project: &Project, flags: &[&str]) -> Run {
    Run::of(project.command(&FLAGS).args(["-p", "Go."]).args(flags))
}

fn with_example(name: &str, server: &str) -> Project {
    let project = Project::new();
    project.share_compiled_code();
    project.settings(&json!({ "plugins": { "settings": { name: { "server": server } } } }));
    project.run(&["plugin", "install", name, "-y"]).success();
    project
}

/// A server of event streams, which hands the test each request's head, body and socket.
fn by_hand() -> (String, mpsc::Receiver<(String, Value, TcpStream)>) {
    let (sender, requests) = mpsc::channel();
    let address = listen(move |visit, mut socket| {
        write!(socket, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")?;
        let body = serde_json::from_slice(&visit.body)?;
        _ = sender.send((visit.head, body, socket));
        Ok(())
    });
    (format!("http://{address}"), requests)
}

fn send(mut socket: &TcpStream, events: &[Value]) {
    for event in events {
        write!(socket, "data: {event}\r\n\r\n").unwrap();
    }
}

#[test]
fn the_script_example_runs_parallel_calls_with_a_key_that_the_host_adds() {
    let both = Reply::call("read", json!({ "path": "a.txt" }));
    let both = both.and_call("read", json!({ "path": "b.txt" }));
    let busy = Reply::error(503, "Busy.");
    let server = Server::new([busy, both, Reply::text("Both read.")]);
    let project = with_example("gateway", &format!("{}/v1", server.url()));
    project.write("a.txt", "first");
    project.write("b.txt", "second");
    let mut command = project.command(&["-m", "gateway:big", "--mode", "plan", "-p", "Read."]);
    let run = Run::of(command.env("GATEWAY_KEY", "the-gateway-key")).success();
    assert_eq!(run.stdout, "Both read.\n");
    assert_contains!(run.stderr, "gateway:big answered 503: Busy. Retrying");
    let request = server.last_request();
    assert_eq!(request.headers["authorization"], "Bearer the-gateway-key");
    assert_contains!(request.tool_results()[0], "first");
    assert_contains!(request.tool_results()[1], "second");

    let run = project.run(&["-m", "gateway:big", "-p", "Read."]);
    run.failure(1, "GATEWAY_KEY is not set");
}

#[test]
fn the_rust_example_streams_calls_a_tool_and_hangs_up_when_cancelled() {
    let (url, requests) = by_hand();
    let project = with_example("cohere", &url);
    project.write("a.txt", "the content");
    let mut command = project.command(&["-m", "cohere:command-a-03-2025", "Read it."]);
    let mut terminal = Terminal::start(command.env("COHERE_API_KEY", "the-cohere-key"));
    let event = |kind: &str, message| json!({ "type": kind, "delta": { "message": message } });
    let call = |kind, function| event(kind, json!({ "tool_calls": { "function": function } }));

    let (head, _, socket) = requests.recv_timeout(PATIENCE).unwrap();
    assert_contains!(head, "POST /v2/chat");
    assert_contains!(head, "Bearer the-cohere-key");
    let events = [
        call("tool-call-start", json!({ "name": "read" })),
        call("tool-call-delta", json!({ "arguments": r#"{"path":"# })),
        call("tool-call-delta", json!({ "arguments": r#""a.txt"}"# })),
        json!({ "type": "tool-call-end" }),
        json!({ "type": "message-end", "delta": { "finish_reason": "TOOL_CALL" } }),
    ];
    send(&socket, &events);

    let (_, body, mut socket) = requests.recv_timeout(PATIENCE).unwrap();
    let [.., asked, result] = &body["messages"].as_array().unwrap()[..] else {
        panic!("{body}");
    };
    assert_eq!(asked["tool_calls"][0]["id"], result["tool_call_id"]);
    assert_contains!(result["content"], "the content");
    let text = json!({ "content": { "text": "So far so good" } });
    send(&socket, &[event("content-delta", text)]);
    terminal.wait_for("So far so good");
    terminal.send("\x1b");
    assert_eq!(socket.read(&mut [0]).unwrap_or(0), 0);
}

#[test]
fn the_guides_sample_streams_and_hangs_up_when_cancelled() {
    let guide = fs::read_to_string(repository().join("docs/provider-plugins.md")).unwrap();
    let sample = |fence| {
        guide
            .split(fence)
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    let (project, (url, requests)) = (Project::new(), by_hand());
    let manifest = sample("```json\n").parse().unwrap();
    project.script_at("lab", manifest, sample("```js\n"));
    project.settings(&json!({ "plugins": { "settings": { "lab": { "server": url } } } }));
    let mut command = project.command(&["--plugin", "lab", "-m", "lab:tiny", "Hello."]);
    let mut terminal = Terminal::start(command.env("LAB_KEY", "the-lab-key"));
    let (head, body, mut socket) = requests.recv_timeout(PATIENCE).unwrap();
    assert_contains!(head, "x-key: the-lab-key");
    assert_eq!(body["model"], "tiny");
    send(&socket, &["One ", "twö"].map(|it| json!({ "token": it })));
    terminal.wait_for("One twö");
    terminal.send("\x1b");
    assert_eq!(socket.read(&mut [0]).unwrap_or(0), 0);
}

#[test]
fn opaque_data_comes_back_to_its_own_provider_and_foreign_reasoning_does_not() {
    let project = with_provider(
        "if (last.role === 'tool') return yield JSON.stringify(request.messages);
        yield { type: 'reasoning', text: 'Let me ' };
        yield { type: 'reasoning', text: 'look.', opaque: { seal: 'one' } };
        yield { type: 'tool_call', name: 'read', input: '{\"path\":\"x\"}', opaque: { seal: 2 } };",
    );
    let replies = json!({ "replies": [{ "reasoning": "Foreign.", "text": "Earlier." }] });
    project.write("replies.json", replies.to_string());
    let earlier = project.run(&["-m", "script:replies.json", "-p", "Hi."]);
    earlier.success();
    let seen = ask(&project, &["-c"]).success().json();
    let earlier = json!([{ "type": "text", "text": "Earlier." }]);
    assert_eq!(seen[1], json!({ "role": "assistant", "content": earlier }));
    let [thought, call] = &seen[3]["content"].as_array().unwrap()[..] else {
        panic!("{seen}");
    };
    let opaque = json!({ "seal": "one" });
    let expected = json!({ "type": "reasoning", "text": "Let me look.", "opaque": opaque });
    assert_eq!(*thought, expected);
    assert_eq!(call["input"], json!({ "path": "x" }));
    assert_eq!(call["opaque"], json!({ "seal": 2 }));
}

#[test]
fn each_failure_says_what_happened_and_what_to_do() {
    let failure = |status: u16, message: &str| {
        let piece = json!({ "type": "failure", "status": status, "message": message });
        format!("yield {piece}; yield 'never';")
    };
    let project = Project::new();
    project.settings(&json!({ "providers": { "own": { "retries": 0 } } }));
    for (body, said) in [
        (&*failure(401, "No."), "`agent plugin configure p`"),
        (&failure(400, "prompt is too long"), "larger context window"),
        (&failure(500, "\x1b[2JOops"), "own:m answered 500: Oops."),
        ("yield { type: 'failure' };", "dropped the connection"),
        ("throw new Error('Ouch');", "plugin.js:5"),
        ("yield { type: 'txt' };", "unknown variant `txt`"),
        ("yield { type: 'tool_call' };", "missing field `name`"),
        ("for (;;) yield 'x'.repeat(1e6);", "16000000 bytes of reply"),
        (
            "await model.complete('Hi');",
            "a provider cannot use the model",
        ),
        ("await ui.confirm('Sure?');", "a provider cannot ask"),
        ("await session.startAnew();", "a provider cannot"),
    ] {
        write_provider(&project, body);
        assert_eq!(ask(&project, &[]).failure(1, said).stdout, "");
    }
}

#[test]
fn its_calls_pass_the_gate_and_one_that_was_cut_short_never_runs() {
    let calls = "if (last.role === 'tool') return yield last.content[0].text;
        yield { type: 'tool_call', name: 'write', input: { path: 'made', content: '' } };";
    let project = with_provider(calls);
    assert_contains!(ask(&project, &[]).success().stderr, "refused: write");
    write_provider(
        &project,
        &format!("{calls} yield {{ type: 'stop', reason: 'length' }};"),
    );
    ask(&project, &["-y"]);
    assert!(!project.exists("made"));
}

#[test]
fn the_time_limit_is_on_silence() {
    let project = Project::new();
    let source = "const wait = (ms) => new Promise((done) => setTimeout(done, ms));
        export const providers = { own: { async *run() {
            for (let count = 0; count < 70; count++) yield await wait(100).then(() => '.');
            yield 'Still here.';
            await wait(1e6);
        } } };";
    let fields = json!({
        "capabilities": { "providers": ["own"] },
        "limits": { "timeoutMs": 5000 },
    });
    project.script_at("p", fields, source);
    let run = ask(&project, &["--output-format", "stream-json"]).failure(1, "time limit");
    assert_contains!(run.stdout, "Still here.");
}

#[test]
fn it_must_be_declared_and_trusted_and_cannot_take_a_name() {
    let project = Project::new();
    let script = |name| json!({ "tools": [], "providers": [{ "name": name }] });
    let granted = |name| json!({ "capabilities": { "providers": [name] } });
    project.probe("p", json!({}), script("own"));
    let run = project.run(&["plugin", "trust", "p", "-y"]);
    assert_contains!(run.stderr, r#""providers": ["own"]"#);

    project.probe("p", granted("own"), script("own"));
    let args = ["-m", "own:m", "-p", "Go."];
    project.run(&args).failure(2, "no provider \"own\"");
    let screen = project.trust_plugin("p");
    assert_contains!(
        screen,
        "sees your whole conversation and answers as the model"
    );
    project.settings(&json!({ "providers": { "own": { "maxOutputTokens": 77 } } }));
    let request = project.run(&args).success().json();
    assert_eq!(request["max_output_tokens"], 77);
    let run = project.run(&["-m", "own", "-p", "Go."]);
    run.failure(2, "Write own:MODEL");

    project.trusted_probe("p", granted("OpenAI"), script("OpenAI"));
    let server = Server::new([Reply::text("From the server.")]);
    let run = project.turn(&server, &[]).success();
    assert_eq!(run.stdout, "From the server.\n");
    assert_contains!(run.stderr, "Skipped the provider `OpenAI`");
}

#[test]
fn no_plugin_can_select_one() {
    let project = Project::new();
    let granted = json!({ "capabilities": { "providers": ["own"], "session": "control" } });
    project.trusted_probe("p", granted, json!({ "providers": [{ "name": "own" }] }));
    let result = project.call(
        &["-y"],
        "probe",
        json!({ "op": "set_model", "text": "own:m" }),
    );
    assert_contains!(result, "only the user can choose a plugin's provider");
}

#[test]
fn a_choice_follows_a_new_session_and_a_reload_but_not_withdrawn_trust() {
    let project = Project::new();
    let install = |text: &str| {
        let provider = json!({
            "name": "own",
            "details": { "models": { "listed": {} } },
            "run": { "op": "echo", "text": text },
        });
        let granted = json!({ "capabilities": { "providers": ["own"] } });
        project.trusted_probe("p", granted, json!({ "providers": [provider] }));
    };
    install("First version.");
    let server = Server::new([]);
    let mut terminal = Terminal::start(&project.command_for(&server, &[]));
    terminal.wait_for("openai:test");
    terminal.send("/model own:lis");
    terminal.wait_for("own:listed");
    terminal.send("ted\r");
    terminal.wait_for("The model is now own:listed");
    terminal.send("Go.\r");
    terminal.wait_for("First version.");
    terminal.send("/new\r");
    terminal.wait_until("it is gone", |screen| !screen.contains("First version."));

    install("Second version.");
    terminal.send("Go.\r");
    assert_lacks!(terminal.wait_for("Second version."), "First version.");
    project.run(&["plugin", "untrust", "p"]).success();
    terminal.send("Go.\r");
    terminal.wait_for("no longer provides `own`");
}
