//! One plugin that has every sample of a language's guide and uses the rest of its SDK, and what it
//! must do. The Python and the Go one do the same. Each is built once, since compiling is slow.

mod site;

use std::{fs, path::Path};

use serde_json::{Value, json};

use self::site::Site;
use super::Author;
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Run, Server, Terminal, repository},
};

/// The plugin's folder, from the repository's root.
const FOLDER: &str = "tour";
const FLAGS: [&str; 3] = ["--plugin", FOLDER, "-y"];

pub(super) struct Tour {
    pub(super) project: Author,
    /// Answers the plugin's own requests.
    site: Site,
}

impl Tour {
    /// A new plugin from the template; or none if the toolchain is missing.
    pub(super) fn start(language: &str) -> Option<Self> {
        let project = Author::of(language)?;
        project.start(FOLDER, language);
        let site = Site::new();
        Some(Self { project, site })
    }

    pub(super) fn write(&self, path: &str, content: &str) {
        self.project.write(Path::new(FOLDER).join(path), content);
    }

    pub(super) fn build(&self) -> Run {
        let mut command = self.project.plugin_command(&["build", FOLDER]);
        Run::of(command.env("GOPROXY", "off"))
    }

    /// Builds the plugin, whose `source` has the tool `crash`, and runs all of it.
    pub(super) fn take(&self, file: &str, source: &str) {
        self.write(file, source);
        self.write("plugin.json", &self.manifest().to_string());
        self.build().success();
        self.project.write("lines.txt", "one\ntwo\n");
        self.project.write("large.txt", "x".repeat(4_000_000));
        let pixel = fs::read(repository().join("tests/guests/probe/src/pixel.png"));
        self.project.write("pixel.png", pixel.unwrap());
        let line = source.lines().position(|it| it.ends_with("The crash."));
        self.a_crash_is_an_error_with_its_place(&format!("{file}:{}: ", line.unwrap() + 1));
        self.tools_reach_the_host();
        self.requests_reach_the_granted_server_alone();
        self.random_numbers_differ_between_runs();
        self.hooks_change_a_turn();
        self.commands_control_the_session();
        self.its_subagent_answers();
        self.its_provider_answers();
        self.the_terminal_shows_its_views_and_questions();
    }

    fn manifest(&self) -> Value {
        json!({
            "name": "tour", "version": "1.0.0", "main": "plugin.wasm",
            "settings": { "server": self.site.url },
            "limits": { "timeoutMs": 600_000 },
            "capabilities": {
                "read": ["**"], "write": ["out/**"], "http": ["${settings.server}"],
                "exec": [{ "run": "cat *", "sandbox": false }],
                "agent": ["read", "grep"],
                "model": true, "session": "control", "compaction": true, "providers": ["parrot"],
                "hooks": [
                    "session_start", "user_prompt", "system_prompt", "messages", "tool_call",
                    "tool_result", "turn_end", "before_compaction", "after_compaction",
                    "session_end",
                ],
            },
        })
    }

    /// Has the model make these calls in one turn. Each result must contain its text.
    #[track_caller]
    pub(super) fn expect(&self, cases: &[(&str, Value, &str)]) {
        let calls = Vec::from_iter(cases.iter().map(|(tool, input, _)| (*tool, input.clone())));
        for (result, (_, _, expected)) in self.project.calls(&FLAGS, &calls).iter().zip(cases) {
            assert_contains!(result, expected);
        }
    }

    /// A tool as the model is offered it.
    pub(super) fn offered(&self, name: &str) -> Value {
        let server = Server::new([Reply::text("Done.")]);
        self.say(&server, "Go.", &[]).success();
        let tools = server.last_request().body["tools"].take();
        let mut tools = tools.as_array().unwrap().iter().map(|it| &it["function"]);
        tools.find(|it| it["name"] == name).unwrap().clone()
    }

    fn say(&self, server: &Server, prompt: &str, flags: &[&str]) -> Run {
        let mut command = self.project.command_for(server, &["-p", prompt]);
        Run::of(command.args(FLAGS).args(flags))
    }

    fn its_subagent_answers(&self) {
        let call = Reply::call("delegate", json!({}));
        let server = Server::new([call, Reply::text("Seen."), Reply::text("Done.")]);
        self.say(&server, "Go.", &[]).success();
        let requests = server.requests();
        assert_eq!(requests[1].tool_names(), ["read"]);
        assert_contains!(requests[1].system(), "Be brief.");
        assert_contains!(requests[2].tool_results()[0], "Seen.");
    }

    fn its_provider_answers(&self) {
        let flags = ["-m", "parrot:grey", "--output-format", "json"];
        let result = self.say(&Server::new([]), "Polly", &flags).success().json();
        assert_contains!(result["text"], "grey heard: ");
        assert_contains!(result["text"], "Polly");
        assert_eq!(result["usage"]["input_tokens"], 7);
    }

    fn a_crash_is_an_error_with_its_place(&self, place: &str) {
        let results = self.project.calls(&FLAGS, &[("crash", json!({}))]);
        assert_contains!(results[0], place);
        assert_contains!(results[0], "index out of range");
        assert_lacks!(results[0], "it crashed");
        let log = self.project.run(&["plugin", "logs", "tour"]).success();
        for text in ["printed wörds", "logged words", "the session ended"] {
            assert_contains!(log.stdout, text);
        }
        assert_contains!(log.stdout, place.trim_end_matches(": "));
    }

    fn tools_reach_the_host(&self) {
        let path = |path| json!({ "path": path });
        let cat = |path| json!({ "arguments": ["cat", "-", path] });
        self.expect(&[
            ("count", path("lines.txt"), "2"),
            ("files", path("out/a.txt"), "één in a.txt"),
            ("files", path("b.txt"), "caught refused: "),
            ("run", cat("a.txt"), "piped één"),
            ("run", cat("missing"), "cat exited with status 1: "),
            ("stores", json!({}), "a [1] 0"),
            ("churn", json!({}), "400000000"),
            ("bash", json!({ "command": "echo deploy" }), "This deploys"),
        ]);
        let server = Server::new([
            Reply::call("where", json!({})).and_call("picture", json!({})),
            Reply::call("consult", json!({})),
            Reply::text("Quite."),
            Reply::text("Done."),
        ]);
        let run = self.say(&server, "Go.", &["-s", "mine"]).success();
        assert_contains!(run.stderr, "a notice");
        let (root, results) = (&self.project.root, server.last_request().tool_results());
        let context = json!([
            root,
            root,
            "main",
            "mine",
            "openai:test",
            "ask",
            false,
            true
        ]);
        assert_eq!(results[0].parse::<Value>().unwrap(), context);
        assert_contains!(results[1], "A pixel.");
        assert_contains!(server.last_request().text(), "data:image/png;base64,");
        assert_eq!(server.requests()[2].system(), "Be brief.");
        assert_eq!(results[2], "Quite.");
    }

    fn requests_reach_the_granted_server_alone(&self) {
        let other = Site::new();
        let url = |site: &Site, path| json!({ "url": format!("{}{path}", site.url) });
        self.expect(&[
            ("search", json!({ "words": "é &" }), "/search?q=%C3%A9+%26"),
            ("post", url(&self.site, "/echo"), "200 sent 100002"),
            ("post", url(&self.site, "/gone"), "answered 404: /gone"),
            ("post", url(&self.site, "/short"), "broke off"),
            ("post", url(&other, "/echo"), "refused: "),
            ("post", json!({ "url": "wiki" }), "must start with http://"),
        ]);
    }

    fn random_numbers_differ_between_runs(&self) {
        let roll = || self.project.run(&["plugin", "call", FOLDER, "dice", "{}"]);
        assert_ne!(roll().success().stdout, roll().success().stdout);
    }

    fn hooks_change_a_turn(&self) {
        let server = Server::new([
            Reply::call("write", json!({ "path": "new.txt", "content": "" })),
            Reply::text("Halfway."),
            Reply::text("Done."),
            Reply::text("Done."),
        ]);
        self.say(&server, "Mend teh bug.", &[]).success();
        let request = server.last_request();
        assert!(request.system().ends_with(" Be kind."));
        assert_eq!(request.tool_results(), ["write changed new.txt"]);
        for text in ["resumed=false", "the bug", "For this request.", "Go on."] {
            assert_contains!(request.text(), text);
        }
        let strategy = "compaction.strategy=forget";
        let flags = ["-c", "--set", strategy, "--set", "compaction.keepTokens=0"];
        let blocked = self.say(&server, "/compact never", &flags);
        assert_contains!(blocked.stdout + &blocked.stderr, "Not a manual one.");
        self.say(&server, "/squeeze", &flags).success();
        self.say(&server, "Next.", &flags).success();
        let text = server.last_request().text();
        assert_contains!(text, "messages were dropped.");
        assert_contains!(text, "counted=true");
        assert_lacks!(text, "Halfway.");
    }

    fn commands_control_the_session(&self) {
        let server = Server::scripted(|_| Reply::text("Done."));
        self.say(&server, "/steer", &[]).success();
        let request = server.last_request();
        assert_eq!(request.body["model"], "other");
        assert_eq!(request.tool_names(), ["read"]);
        assert_contains!(request.text(), "Sent by the plugin.");
        assert_contains!(self.project.run(&["sessions", "list"]).stdout, "Steered");
        self.say(&server, "/anew", &["-c"]).success();
        assert_contains!(server.last_request().text(), "A fresh start.");
        assert_lacks!(server.last_request().text(), "Sent by the plugin.");

        let call = Reply::call("count", json!({ "path": "lines.txt" }));
        let server = Server::new([call, Reply::text("Done.")]);
        self.say(&server, "Go.", &[]).success();
        // The frames of five messages and a call, and then each text, the first being a hook's.
        let tokens = 60 + 5 + 1 + 7 + 1 + 2;
        let size = self.say(&server, "/size", &["-c"]).success().stdout;
        assert_eq!(size, format!("5 4 {tokens}\n"));
    }

    fn the_terminal_shows_its_views_and_questions(&self) {
        let server = Server::new([]);
        let mut command = self.project.command_for(&server, &FLAGS);
        let mut terminal = Terminal::sized(command.args(["--set", "theme=seaglass"]), 140, 40);
        terminal.wait_for("~~~ agent");
        terminal.wait_for("on main");
        terminal.send("/hello w");
        terminal.wait_for("world");
        terminal.send("e\r");
        terminal.wait_for("Hello, we.");
        terminal.send("/ask\r");
        for (question, keys) in [("Sure?", "y"), ("Which?", "\x1b[B\r"), ("Who?", "ada\r")] {
            terminal.wait_for_all(&[question, "Esc declines"]);
            terminal.send(keys);
        }
        terminal.wait_for("› true 1 ada");
    }
}

/// The code of each block that is marked as `language` in that language's guide.
pub(super) fn samples(language: &str) -> Vec<String> {
    let guide = repository().join(format!("docs/{language}-plugins.md"));
    let guide = fs::read_to_string(guide).unwrap();
    let fence = format!("```{language}\n");
    let blocks = guide.split(&fence).skip(1);
    let samples = Vec::from_iter(blocks.map(|it| it.split("```").next().unwrap().to_owned()));
    assert_eq!(samples.len(), 7, "have the tour run each sample");
    samples
}
