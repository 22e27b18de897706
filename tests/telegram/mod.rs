//! `agent gateway telegram`, between a local Bot API server and a scripted model.

mod bot_api;
mod chatting;
mod frozen;
mod privacy;
mod questions;
mod restarts;
mod starting;

use std::{
    fs::File,
    process::{Child, Command},
};

use serde_json::{Value, json};

use self::bot_api::{BotApi, TOKEN, buttons};
use crate::support::{Project, Reply, Request, Server, Step, eventually};

/// The two allowed users.
const FIRST: i64 = 7_000_000_001;
const SECOND: i64 = 22;

struct Gateway {
    process: Option<Child>,
    project: Project,
    model: Server,
    api: BotApi,
}

impl Gateway {
    fn new(model: Server) -> Self {
        Self {
            process: None,
            project: Project::new(),
            model,
            api: BotApi::start(),
        }
    }

    fn started(model: Server, flags: &[&str]) -> Self {
        let mut gateway = Self::new(model);
        gateway.start(flags);
        gateway
    }

    fn command(&self, flags: &[&str]) -> Command {
        let args = ["gateway", "telegram"];
        let mut command = self.project.command_for(&self.model, &args);
        command
            .args(flags)
            .env("TELEGRAM_BOT_TOKEN", TOKEN)
            .env("TELEGRAM_API_URL", &self.api.url)
            .env("TELEGRAM_ALLOWED_USERS", format!("{FIRST}, {SECOND}"));
        command
    }

    fn start(&mut self, flags: &[&str]) {
        self.spawn(self.command(flags));
    }

    fn spawn(&mut self, mut command: Command) {
        let log = File::create(self.project.user.join("stderr")).unwrap();
        self.process = Some(command.stderr(log).spawn().unwrap());
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    fn stderr(&self) -> String {
        self.project.read(self.project.user.join("stderr"))
    }

    fn write(&self, user: i64, text: &str) {
        self.api.world().write(user, json!({ "text": text }));
    }

    fn messages(&self, user: i64) -> Vec<Value> {
        let mut sent = self.api.world().sent.clone();
        sent.retain(|message| message["chat_id"] == user);
        sent
    }

    fn texts(&self, user: i64) -> Vec<String> {
        Vec::from_iter(self.messages(user).iter().map(text_of))
    }

    /// Waits for a message that has `part`, and returns the latest such.
    #[track_caller]
    fn hear(&self, user: i64, part: &str) -> Value {
        let find = || {
            let mut messages = self.messages(user).into_iter();
            messages.rfind(|message| text_of(message).contains(part))
        };
        eventually(&format!("the bot says {part:?}"), || find().is_some());
        find().unwrap()
    }

    /// Returns the text with which the bot acknowledged the press.
    #[track_caller]
    fn press(&self, user: i64, message: &Value, label: &str) -> Value {
        let mut buttons = buttons(message).into_iter();
        let button = buttons.find(|button| button["text"] == label).unwrap();
        let data = &button["callback_data"];
        let id = self.api.world().press(user, message, data);
        let receipt = || self.api.world().receipts.get(&id).cloned();
        eventually("the press is acknowledged", || receipt().is_some());
        receipt().unwrap()
    }

    #[track_caller]
    fn await_requests(&self, count: usize) {
        eventually("the model is asked", || {
            self.model.requests().len() >= count
        });
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.project.user.join("stderr"));
            eprintln!("{log:?}\n{:#?}", self.texts(FIRST));
        } else {
            assert_eq!(self.api.world().offences, [""; 0]);
        }
    }
}

fn text_of(message: &Value) -> String {
    message["text"].as_str().unwrap().to_owned()
}

/// The words of the user's that are written as `<<word>>`, in order.
fn tags(request: &Request) -> Vec<String> {
    let tags = request.steps().into_iter().filter_map(|step| match step {
        Step::User(text) => Some(text),
        _ => None,
    });
    let text = Vec::from_iter(tags).join(" ");
    let words = text.split("<<").skip(1);
    Vec::from_iter(words.map(|word| word.split(">>").next().unwrap().to_owned()))
}

/// A model that answers each message with the tags of the whole conversation.
fn recounting() -> Server {
    Server::scripted(|request| Reply::text(format!("Heard {}.", tags(request).join(" "))))
}
