//! OAuth sign-in to a remote server, with the test in the place of the browser.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    process::Stdio,
};

use serde_json::{Value, json};

use super::PATIENCE;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Run, Running, Server, Terminal, repository},
};

/// A user with the server `notes`, which wants a sign-in.
struct Guarded {
    project: Project,
    _server: Running,
    base: String,
}

impl Guarded {
    fn new(quirks: &[&str]) -> Self {
        let project = Project::new();
        let mut python = project.program("python3");
        python.arg(repository().join("tests/mcp/guarded_server.py"));
        let mut server = python.args(quirks).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let base = lines.next().unwrap().unwrap();
        let guarded = Self {
            project,
            _server: Running(server),
            base,
        };
        guarded.configure(json!({}));
        guarded
    }

    fn configure(&self, oauth: Value) {
        let url = format!("{}/mcp", self.base);
        let notes = json!({ "url": url, "oauth": oauth, "startupWait": PATIENCE });
        let settings = json!({ "mcpServers": { "notes": notes } });
        self.project.settings(&settings);
    }

    /// `browse` gets the page's address, and returns what the user types.
    fn log_in_with(&self, browse: impl FnOnce(&str) -> String) -> Run {
        let mut command = self.project.command(&["mcp", "login", "notes"]);
        command.arg("--no-browser").stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let page = lines.find(|line| line.as_ref().unwrap().starts_with("http"));
        if let Some(page) = page {
            let typed = browse(&page.unwrap());
            _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        }
        Run {
            stdout: lines.map(|line| line.unwrap() + "\n").collect(),
            ..child.wait_with_output().unwrap().into()
        }
    }

    fn log_in(&self) -> Run {
        self.log_in_with(|page| {
            get(&redirect(page));
            String::new()
        })
    }

    fn state(&self) -> String {
        self.project.run(&["mcp", "list"]).stdout
    }

    fn tokens(&self) -> String {
        self.project.read(self.project.home.join("keys/mcp.json"))
    }
}

fn get(url: &str) -> String {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut socket = TcpStream::connect(host.replace("localhost", "127.0.0.1")).unwrap();
    write!(socket, "GET /{path} HTTP/1.0\r\n\r\n").unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    response
}

fn redirect(page: &str) -> String {
    let response = get(page);
    let location = response
        .lines()
        .find_map(|it| it.strip_prefix("Location: "));
    location.unwrap().to_owned()
}

#[test]
fn a_sign_in_lasts_until_the_user_signs_out() {
    let guarded = Guarded::new(&[]);
    assert_contains!(guarded.state(), "signed out");
    assert_contains!(guarded.log_in().success().stdout, "Signed in to `notes`");
    assert_contains!(guarded.state(), "1 tool");

    let file = guarded.project.home.join("keys/mcp.json");
    let mode = fs::metadata(file).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    assert_contains!(guarded.tokens(), "\"version\": 1");

    guarded.project.run(&["mcp", "logout", "notes"]).success();
    assert_lacks!(guarded.tokens(), "issued-");
    assert_contains!(guarded.state(), "signed out");
}

#[test]
fn a_token_is_refreshed_when_it_runs_out_and_the_model_sees_neither() {
    for quirks in [&[][..], &["secret"]] {
        let guarded = Guarded::new(quirks);
        guarded.log_in().success();
        let first = guarded.tokens();
        let call = ("mcp__notes__whoami", json!({}));
        for result in guarded.project.calls(&["-y"], &[call.clone(), call]) {
            assert_contains!(result, "You showed");
            assert_lacks!(result, "issued-");
        }
        assert_ne!(guarded.tokens(), first);
        get(&format!("{}/expire", guarded.base));
        assert_contains!(guarded.state(), "1 tool");
        get(&format!("{}/revoke", guarded.base));
        assert_contains!(guarded.state(), "signed out");
    }
}

#[test]
fn a_visit_with_another_state_is_turned_away_and_the_wait_goes_on() {
    let guarded = Guarded::new(&[]);
    let run = guarded.log_in_with(|page| {
        let address = redirect(page);
        assert_contains!(get(&address.replace("state=", "state=x")), "404");
        assert_contains!(get(&address), "go back to agent");
        String::new()
    });
    run.success();
}

#[test]
fn a_user_whose_browser_is_elsewhere_pastes_the_address() {
    let guarded = Guarded::new(&[]);
    let run = guarded.log_in_with(|_| "abc\n".to_owned());
    run.failure(1, "paste all of it");
    let run = guarded.log_in_with(|page| format!("\n {}\r\n", redirect(page)));
    run.success();
    assert_contains!(guarded.state(), "1 tool");
}

#[test]
fn a_sign_in_that_cannot_work_says_why_and_saves_nothing() {
    for (quirk, problem) in [
        ("closed", "set `oauth.clientId`"),
        ("refusing", "the server refused (access_denied)"),
        ("file-page", "cannot sign in to `notes`"),
    ] {
        let guarded = Guarded::new(&[quirk]);
        guarded.log_in().failure(1, problem);
        assert!(!guarded.project.home.join("keys/mcp.json").exists());
    }
}

#[test]
fn a_client_that_was_registered_beforehand_signs_in_with_its_own_scopes() {
    let guarded = Guarded::new(&["closed", "secret"]);
    let secret = "${NOTES_SECRET:-client-7f3a91c2}";
    guarded.configure(json!({ "clientId": "ours", "clientSecret": secret, "scopes": "a b" }));
    let run = guarded.log_in_with(|page| {
        assert_contains!(page, "client_id=ours");
        assert_contains!(page, "scope=a+b");
        redirect(page) + "\n"
    });
    run.success();
}

#[test]
fn a_token_does_not_follow_a_name_to_another_address() {
    let (first, second) = (Guarded::new(&[]), Guarded::new(&[]));
    first.log_in().success();
    let file = second.project.home.join("keys/mcp.json");
    second.project.write(file, first.tokens());
    assert_contains!(second.state(), "signed out");
    assert_eq!(second.tokens(), first.tokens());
}

#[test]
fn a_file_of_tokens_from_a_newer_agent_is_named_and_kept() {
    let guarded = Guarded::new(&[]);
    let (file, newer) = (
        guarded.project.home.join("keys/mcp.json"),
        r#"{"version":2}"#,
    );
    guarded.project.write(file, newer);
    guarded.log_in().failure(1, "mcp.json cannot be read");
    assert_eq!(guarded.tokens(), newer);
}

#[test]
fn a_sign_in_from_the_interface_opens_the_browser_and_starts_the_server() {
    let guarded = Guarded::new(&[]);
    let project = &guarded.project;
    let model = Server::new([]);
    let mut command = project.command_for(&model, &["/mcp login notes"]);
    let mut terminal = Terminal::start(command.env("PATH", project.path_with_browser()));
    terminal.wait_for("Waiting for you to sign in");
    get(&redirect(&project.visited_page()));
    terminal.wait_for("Signed in to `notes`");
    terminal.wait_for("1 tool");
    terminal.send("/mcp logout notes\r");
    terminal.wait_for("Signed out of `notes`");
    assert_lacks!(guarded.tokens(), "issued-");
}
