//! The hosts that a plugin reaches, and the secrets that go to them.

use std::{
    fs,
    io::{self, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use super::probing::{expect, get, granting, huge, op, repeat, seq};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Visit, listen},
};

/// A loopback server. `/to/URL` redirects, `/drip` never ends, and the rest echo the request.
struct Site {
    host: String,
    heard: Arc<Mutex<String>>,
}

impl Site {
    fn new() -> Self {
        let heard = Arc::<Mutex<String>>::default();
        let shared = heard.clone();
        let host = listen(move |visit, socket| answer(&visit, socket, &shared));
        Self { host, heard }
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    fn get(&self, path: &str) -> Value {
        get(&self.url(path))
    }

    fn redirect_to(&self, other: &Self) -> Value {
        self.get(&format!("/to/{}", other.url("/landed")))
    }

    fn heard(&self) -> String {
        self.heard.lock().unwrap().clone()
    }
}

fn answer(visit: &Visit, mut socket: TcpStream, heard: &Mutex<String>) -> io::Result<()> {
    let (head, path) = (&visit.head, visit.path());
    heard.lock().unwrap().push_str(head);
    if let Some(url) = path.strip_prefix("/to/") {
        return write!(socket, "HTTP/1.0 302 Found\r\nlocation: {url}\r\n\r\n");
    }
    write!(socket, "HTTP/1.0 200 OK\r\n\r\n{head}")?;
    if path != "/drip" {
        return Ok(());
    }
    loop {
        thread::sleep(Duration::from_secs(1));
        socket.write_all(b".")?;
    }
}

fn with_secret(name: &str, owner: &Site, other: &Site) -> Project {
    granting(json!({
        "http": [owner.host, other.host],
        "secrets": { name: { "host": owner.host, "prefix": "Bearer " } },
    }))
}

/// The results of `ops` in a run that has this environment variable.
fn results_with(project: &Project, (name, value): (&str, &str), ops: &[Value]) -> Vec<String> {
    let calls = ops.iter().map(|op| Reply::call("probe", op.clone()));
    let server = Server::new(calls.chain([Reply::text("Done.")]));
    let mut agent = project.command_for(&server, &["-p", "Go.", "-y"]);
    Run::of(agent.env(name, value)).success();
    server.last_request().tool_results()
}

#[test]
fn only_declared_hosts_are_reached_even_by_a_redirect_or_a_socket() {
    let (site, friend, stranger) = (Site::new(), Site::new(), Site::new());
    let project = granting(json!({ "http": [site.host, friend.host] }));
    let entry = format!(r#""http": ["{}"]"#, stranger.host);
    let port = site.host.rsplit(':').next();
    let cases = [
        (site.get("/page?q=1"), "GET /page?q=1"),
        (site.redirect_to(&friend), "GET /landed"),
        (stranger.get("/"), &entry),
        (site.redirect_to(&stranger), &entry),
        (json!({ "op": "connect", "port": port }), "access-denied"),
        (repeat(501, site.get("/")), "at most 500 HTTP requests"),
    ];
    expect(&project, &["-y"], &cases);
    assert_eq!(stranger.heard(), "");
}

#[test]
fn a_body_arrives_whole_up_to_its_limit_and_the_instance_is_kept() {
    let server = Server::new([]);
    let url = server.url();
    let project = granting(json!({ "http": [url.replace("http://", "")] }));
    let post = |bytes| json!({ "op": "http", "method": "POST", "url": url, "body": huge(bytes) });
    let cases = [
        (op("count"), "1"),
        (post(100_000), r#""status":404"#),
        (op("count"), "2"),
        (post(16_000_001), "at most 16000000 bytes"),
    ];
    expect(&project, &["-y"], &cases);
    assert_eq!(server.last_request().text(), "x".repeat(100_000));
}

#[test]
fn a_grant_of_any_host_leaves_out_this_machine() {
    let site = Site::new();
    let by_name = site.url("/").replace("127.0.0.1", "localhost");
    let cases = [site.get("/"), get(&by_name)].map(|op| (op, "the private address"));
    expect(&granting(json!({ "http": ["*"] })), &["-y"], &cases);
    assert_eq!(site.heard(), "");
}

#[test]
fn a_deny_rule_on_a_host_holds_whatever_the_arguments_say() {
    let site = Site::new();
    let project = granting(json!({ "http": [site.host] }));
    let denied = "the deny rule `probe(127.0.0.1)` forbids it";
    let cases = [(site.get("/"), denied), (repeat(1, site.get("/")), denied)];
    expect(&project, &["-y", "--deny", "probe(127.0.0.1)"], &cases);
    assert_eq!(site.heard(), "");
}

#[test]
fn in_plan_mode_a_command_may_fetch_but_not_send() {
    let (project, site) = (Project::new(), Site::new());
    let fields = json!({ "capabilities": { "http": [site.host] } });
    project.trusted_probe("probe", fields, json!({ "commands": [{ "name": "go" }] }));
    let send = |method| {
        let op = json!({ "op": "http", "method": method, "url": site.url("/") });
        project.run(&["-p", &format!("/go {op}"), "--mode", "plan"])
    };
    assert_contains!(send("GET").success().stdout, "GET /");
    send("POST").failure(1, "may not send a POST: plan mode");
    assert_lacks!(site.heard(), "POST");
}

#[test]
fn a_reply_that_drips_ends_at_the_time_limit() {
    let (project, site) = (Project::new(), Site::new());
    let fields =
        json!({ "capabilities": { "http": [site.host] }, "limits": { "timeoutMs": 2500 } });
    project.trusted_probe("probe", fields, json!({}));
    let cases = [
        (site.get("/drip"), "`probe` failed: it went over its time"),
        (site.get("/next"), "GET /next"),
    ];
    expect(&project, &["-y"], &cases);
}

#[test]
fn a_secret_goes_to_its_host_alone_and_the_plugin_never_sees_it() {
    let (owner, other) = (Site::new(), Site::new());
    let project = with_secret("MY_TOKEN", &owner, &other);
    let ops = [
        owner.get("/echo"),
        other.get("/"),
        owner.redirect_to(&other),
        json!({ "op": "env", "name": "MY_TOKEN" }),
        json!({ "op": "settings" }),
    ];
    let results = results_with(&project, ("MY_TOKEN", "s3cret-value"), &ops);
    assert_contains!(owner.heard(), "authorization: Bearer s3cret-value");
    assert_contains!(results[0], "authorization: ");
    assert_lacks!(results.concat(), "s3cret");
    assert_contains!(other.heard(), "GET /landed");
    assert_lacks!(other.heard(), "authorization");
}

#[test]
fn a_missing_secret_names_the_command_that_saves_it() {
    let (owner, other) = (Site::new(), Site::new());
    let project = with_secret("MY_TOKEN", &owner, &other);
    let fix = "MY_TOKEN is not set. Export it, or run `agent plugin configure probe`";
    let cases = [(owner.get("/"), fix), (other.get("/"), "GET /")];
    expect(&project, &["-y"], &cases);
    assert_eq!(owner.heard(), "");

    let mut configure = project.command(&["plugin", "configure", "probe"]);
    let run = Run::with_stdin(&mut configure, b"s3cret-value\r\n").success();
    assert_lacks!(run.stdout + &run.stderr, "s3cret");
    let saved = fs::metadata(project.home.join("keys/plugins.json")).unwrap();
    assert_eq!(saved.permissions().mode() & 0o777, 0o600);
    assert_lacks!(project.call(&["-y"], "probe", owner.get("/")), "s3cret");
    assert_contains!(owner.heard(), "Bearer s3cret-value");
}

#[test]
fn a_providers_key_goes_only_to_that_provider() {
    let (owner, other) = (Site::new(), Site::new());
    let project = with_secret("ANTHROPIC_API_KEY", &owner, &other);
    let refused = "ANTHROPIC_API_KEY is a provider's key";
    expect(&project, &["-y"], &[(owner.get("/"), refused)]);
    assert_eq!(owner.heard(), "");
    let provider = ("ANTHROPIC_BASE_URL", &*owner.url(""));
    results_with(&project, provider, &[owner.get("/")]);
    assert_contains!(owner.heard(), "Bearer anthropic-key");
}

#[test]
fn a_host_from_settings_is_approved_as_it_was_resolved() {
    let (project, first, second) = (Project::new(), Site::new(), Site::new());
    let fields = json!({
        "capabilities": { "http": ["${settings.server}"] },
        "settings": { "server": null },
    });
    project.probe("probe", fields, json!({}));
    let configure = |site: &Site| {
        let server = format!("server={}", site.url("/api"));
        project
            .run(&["plugin", "configure", "probe", &server])
            .success();
    };
    let only = |site: &Site, other: &Site| {
        let cases = [(site.get("/"), "GET /"), (other.get("/"), "may not reach")];
        expect(&project, &["-y"], &cases);
    };
    configure(&first);
    assert_contains!(project.trust_plugin("probe"), first.host);
    only(&first, &second);

    configure(&second);
    project.call(&["-y"], "probe", second.get("/"));
    assert_eq!(second.heard(), "");
    project.trust_plugin("probe");
    only(&second, &first);
}

#[test]
fn a_deny_rule_about_a_host_holds_on_a_redirect() {
    let site = Site::new();
    let by_name = site.host.replace("127.0.0.1", "localhost");
    let project = granting(json!({ "http": [site.host, by_name] }));
    let redirect = site.get(&format!("/to/http://{by_name}/landed"));
    let flags = ["-y", "--deny", "probe(localhost)"];
    expect(
        &project,
        &flags,
        &[(redirect, "may not reach localhost: the deny rule")],
    );
    assert_lacks!(site.heard(), "GET /landed");
}

#[test]
fn an_instance_that_leaves_requests_or_files_open_is_not_kept() {
    let site = Site::new();
    let project = granting(json!({ "http": [site.host] }));
    let leave = || json!({ "op": "leave_request", "host": site.host, "path": "/drip" });
    let cases = [
        (seq(&[op("count"), leave(), op("count")]), "2"),
        (
            seq(&[op("count"), repeat(20, op("leave_file")), op("count")]),
            "2",
        ),
        (op("count"), "1"),
        (
            seq(&[repeat(64, leave()), site.get("/")]),
            "at most 64 HTTP requests",
        ),
        (
            seq(&[repeat(200, op("leave_file")), op("loop")]),
            "more than 100 files",
        ),
    ];
    expect(&project, &["-y"], &cases);
}
