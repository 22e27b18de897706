//! The browser console of `agent serve`, in real Chromium.

mod conversation;
mod frame;
mod prompt;
mod text;

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
    thread,
};

use serde_json::{Value, json};

use crate::support::{Project, Reply, Server, find, repository, require};

/// With characters that mean something in an address.
const TOKEN: &str = "s3cret+of/the=test";
const TITLE: &str = "A title by the model";
const ALLOW: &str = ".question button:text-is('Allow')";

/// A server, its model, and a browser. Dropping it asserts that no script of the page failed.
struct Console {
    browser: Child,
    answers: Lines<BufReader<ChildStdout>>,
    agent: Child,
    url: String,
    model: Server,
    project: Project,
}

impl Console {
    /// None, after saying that the test is skipped, if the browser or its driver is missing.
    fn start(replies: impl IntoIterator<Item = Reply>) -> Option<Self> {
        let programs = find("playwright-core").zip(find("chromium"));
        let (driver, chromium) = require(programs, "the console")?;
        let project = Project::new();
        let mut browser = project.program("node");
        browser
            .arg(repository().join("tests/console/browser.mjs"))
            .arg(driver.canonicalize().unwrap().parent().unwrap())
            .arg(chromium);
        browser.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut browser = browser.spawn().unwrap();
        let answers = BufReader::new(browser.stdout.take().unwrap()).lines();

        let mut replies = Vec::from_iter(replies).into_iter();
        let model = Server::scripted(move |request| match request.body.get("tools") {
            Some(_) => replies.next().unwrap_or(Reply::error(400, "no reply left")),
            None => Reply::text(TITLE),
        });
        let (agent, url) = serve(&project, &model, "127.0.0.1:0");
        Some(Self {
            browser,
            answers,
            agent,
            url,
            model,
            project,
        })
    }

    /// With a new thread on the page.
    fn open(replies: impl IntoIterator<Item = Reply>) -> Option<Self> {
        let mut console = Self::start(replies)?;
        console.step(json!(["open", format!("{}/#token={TOKEN}", console.url)]));
        console.see("#welcome");
        console.see("#model:has-text('openai:test')");
        Some(console)
    }

    #[track_caller]
    fn step(&mut self, step: Value) -> Value {
        writeln!(self.browser.stdin.as_mut().unwrap(), "{step}").unwrap();
        let answer = self.answers.next().unwrap().unwrap();
        let mut answer: Value = serde_json::from_str(&answer).unwrap();
        if let Some(error) = answer["error"].as_str() {
            panic!("{step}: {error}");
        }
        answer["value"].take()
    }

    #[track_caller]
    fn say(&mut self, text: &str) {
        self.step(json!(["fill", "#prompt", text]));
        self.press("Enter");
    }

    #[track_caller]
    fn press(&mut self, key: &str) {
        self.step(json!(["press", key]));
    }

    #[track_caller]
    fn click(&mut self, selector: &str) {
        self.step(json!(["click", selector]));
    }

    #[track_caller]
    fn see(&mut self, selector: &str) {
        self.step(json!(["see", selector]));
    }

    #[track_caller]
    fn lose(&mut self, selector: &str) {
        self.step(json!(["lose", selector]));
    }

    /// Waits until a reply has this text, and the run has ended.
    #[track_caller]
    fn see_answer(&mut self, text: &str) {
        self.see(&format!(".reply:has-text('{text}')"));
        self.lose("#stop");
    }

    #[track_caller]
    fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.step(json!(["texts", selector]))).unwrap()
    }

    #[track_caller]
    fn evaluate(&mut self, expression: &str) -> Value {
        self.step(json!(["evaluate", expression]))
    }

    #[track_caller]
    fn prompt(&mut self) -> Value {
        self.evaluate("document.querySelector('#prompt').value")
    }

    fn kill_server(&mut self) {
        _ = self.agent.kill();
        _ = self.agent.wait();
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let faults = (!thread::panicking()).then(|| self.step(json!(["faults"])));
        _ = self.browser.wait();
        self.kill_server();
        assert_eq!(faults.unwrap_or(json!([])), json!([]));
    }
}

/// Returns the server and its address.
fn serve(project: &Project, model: &Server, listen: &str) -> (Child, String) {
    let mut command = project.command_for(model, &["serve", "--listen", listen]);
    command.env("AGENT_SERVE_TOKEN", TOKEN);
    let mut agent = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(agent.stdout.take().unwrap()).lines();
    (agent, lines.next().unwrap().unwrap())
}
