//! The agent's own slash commands.

mod choices;
mod jobs;
mod market;
mod mcp;
mod models;
mod plugins;
mod reports;
mod rewind;
mod sessions;
mod setup;
mod skills;
mod themes;
mod trust;

use std::sync::Arc;

use agent_core::{Command, Destination, Session};
use agent_protocol::{Answer, Asker, Choices, CommandSpec, Expected, Inquiry, Mode, Question};
use async_trait::async_trait;

pub(crate) use self::market::offer_sync;
use crate::{Error, reload::Loader};

#[derive(Clone, Copy)]
enum Action {
    Compact,
    Context,
    Diff,
    Effort,
    Export,
    Fork,
    Jobs,
    Logout,
    Mcp,
    Mode,
    Model,
    New,
    Plugins,
    Provider,
    Reload,
    Rename,
    Resume,
    Rewind,
    Settings,
    Setup,
    Skills,
    Status,
    Sync,
    Theme,
    Tools,
    Trust,
    Undo,
}

#[rustfmt::skip]
const COMMANDS: [(&str, Action, &str); 29] = [
    ("clear", Action::New, "Start a new session"),
    ("compact", Action::Compact, "Shorten the conversation, with an optional focus"),
    ("context", Action::Context, "Show what fills the model's window"),
    ("diff", Action::Diff, "Show how the files have changed in this session"),
    ("effort", Action::Effort, "Choose how hard the model thinks"),
    ("export", Action::Export, "Write the conversation to a Markdown or JSON file"),
    ("fork", Action::Fork, "Go on in a copy of this session"),
    ("jobs", Action::Jobs, "List the background jobs, or stop one"),
    ("logout", Action::Logout, "Delete a saved key"),
    ("mcp", Action::Mcp, "Show the MCP servers, with their tools and logs"),
    ("mode", Action::Mode, "Choose what runs without asking"),
    ("model", Action::Model, "Choose the model"),
    ("new", Action::New, "Start a new session"),
    ("plugins", Action::Plugins, "Find, install, update, trust and disable plugins"),
    ("provider", Action::Provider, "Choose a provider, then one of its models"),
    ("reload", Action::Reload, "Read the settings and the plugins again"),
    ("rename", Action::Rename, "Give this session a title"),
    ("resume", Action::Resume, "Open an earlier session"),
    ("rewind", Action::Rewind, "Take the conversation or the files back to before a turn"),
    ("sessions", Action::Resume, "Choose among the earlier sessions"),
    ("settings", Action::Settings, "Show each setting, and where it comes from"),
    ("setup", Action::Setup, "Connect a hosted or a local model"),
    ("skills", Action::Skills, "List the skills and Markdown commands, or turn one off"),
    ("status", Action::Status, "Show this session's model, folder and usage"),
    ("sync", Action::Sync, "Make the project's plugins match its lock"),
    ("theme", Action::Theme, "Choose the colours"),
    ("tools", Action::Tools, "List the tools, or offer only some"),
    ("trust", Action::Trust, "Review and approve plugins and the project's settings"),
    ("undo", Action::Undo, "Take back the last turn"),
];

/// The terminal interface runs these itself.
const OF_THE_INTERFACE: [&str; 3] = ["copy", "exit", "help"];

/// Whether no plugin can have a command of this name.
pub(crate) fn is_reserved(name: &str) -> bool {
    let mut names = COMMANDS
        .iter()
        .map(|(name, ..)| name)
        .chain(&OF_THE_INTERFACE);
    names.any(|reserved| reserved.eq_ignore_ascii_case(name))
}

pub(crate) fn built_in(loader: &Arc<Loader>) -> Vec<Arc<dyn Command>> {
    let options = &loader.plugins.options;
    let offered = COMMANDS
        .into_iter()
        .filter(|(name, ..)| options.offers_command(name));
    let commands = offered.map(|(name, action, description)| {
        let spec = CommandSpec::new(name, description);
        Arc::new(BuiltIn {
            spec,
            action,
            loader: loader.clone(),
        }) as _
    });
    commands.collect()
}

struct BuiltIn {
    spec: CommandSpec,
    action: Action,
    loader: Arc<Loader>,
}

/// One use of a command. Each module adds the methods for its subject, which return the text to
/// show.
struct Run<'a> {
    loader: &'a Arc<Loader>,
    session: &'a Arc<Session>,
}

#[async_trait]
impl Command for BuiltIn {
    fn spec(&self) -> &CommandSpec {
        &self.spec
    }

    async fn run(&self, arguments: &str, session: &Arc<Session>) -> Result<String, String> {
        let loader = &self.loader;
        let run = Run { loader, session };
        let result = match self.action {
            Action::Compact => run.compact(arguments),
            Action::Context => Ok(run.context()),
            Action::Diff => run.diff(arguments).await,
            Action::Effort => run.effort(arguments).await,
            Action::Export => run.export(arguments),
            Action::Fork => run.leave_for(Destination::Fork),
            Action::Jobs => run.jobs(arguments).await,
            Action::Logout => run.logout(arguments).await,
            Action::Mcp => run.mcp(arguments).await,
            Action::Mode => run.mode(arguments).await,
            Action::Model => run.model(arguments).await,
            Action::New => run.leave_for(Destination::New),
            Action::Plugins => run.plugins(arguments).await,
            Action::Provider => run.provider(arguments).await,
            Action::Reload => run.reload().await,
            Action::Rename => run.rename(arguments).await,
            Action::Resume => run.resume(arguments).await,
            Action::Rewind => run.rewind(arguments).await,
            Action::Settings => run.settings(arguments),
            Action::Setup => run.setup().await,
            Action::Skills => run.skills(arguments).await,
            Action::Status => Ok(run.status()),
            Action::Sync => run.sync().await,
            Action::Theme => run.theme(arguments).await,
            Action::Tools => run.tools(arguments).await,
            Action::Trust => run.trust(arguments).await,
            Action::Undo => run.undo(arguments).await,
        };
        result.map_err(|error| error.to_string())
    }

    async fn complete(&self, typed: &str, session: &Arc<Session>) -> Vec<String> {
        let loader = &self.loader;
        let run = Run { loader, session };
        let labels = |choices: Choices| choices.options.into_iter().map(|it| it.label).collect();
        let mut options: Vec<String> = match self.action {
            Action::Effort => labels(run.efforts()),
            Action::Jobs => run.job_orders(),
            Action::Logout => run.providers_with_saved_keys().unwrap_or_default(),
            Action::Mcp => run.mcp_orders(),
            Action::Mode => Mode::ALL.map(|mode| mode.name().to_owned()).into(),
            Action::Model => labels(run.known_models()),
            Action::Plugins => labels(run.plugin_choices().await.unwrap_or_default()),
            Action::Provider => labels(run.providers()),
            Action::Resume => run.session_ids(),
            Action::Settings => run.setting_keys(),
            Action::Skills => run.skill_orders(),
            Action::Theme => labels(run.themes().await),
            Action::Tools => run.tool_lists(typed),
            Action::Trust => run.waiting().await.unwrap_or_default(),
            _ => Vec::new(),
        };
        options.retain(|option| option.to_lowercase().contains(&typed.to_lowercase()));
        options.sort_by_key(|option| !option.starts_with(typed));
        options
    }
}

impl Run<'_> {
    /// `None` when nobody is there.
    async fn ask(&self, text: impl Into<String>, expected: Expected) -> Option<Answer> {
        let inquiry = Inquiry::new(Asker::Agent, text, expected);
        self.session.ask(Question::Inquiry(inquiry)).await
    }

    async fn pick(&self, title: &str, choices: Choices) -> Pick {
        let options = choices.options.clone();
        match self.ask(title, Expected::Choice(choices)).await {
            Some(Answer::Choice { index }) if index < options.len() => {
                Pick::Chosen(index, options[index].label.clone())
            }
            Some(Answer::Text { text }) => Pick::Typed(text.trim().to_owned()),
            Some(_) => Pick::Instead(String::new()),
            None => Pick::Instead(table(options.into_iter().map(|it| [it.label, it.detail]))),
        }
    }

    /// `typed`, unless it is empty: then the label that the user picks. An error is the text that
    /// the command ends with.
    async fn typed_or_picked(
        &self,
        typed: &str,
        title: &str,
        choices: Choices,
    ) -> Result<String, String> {
        if !typed.is_empty() {
            return Ok(typed.to_owned());
        }
        match self.pick(title, choices).await {
            Pick::Chosen(_, label) | Pick::Typed(label) => Ok(label),
            Pick::Instead(text) => Err(text),
        }
    }

    fn compact(&self, focus: &str) -> Result<String, Error> {
        self.queued(self.session.compact(focus.to_owned()))
    }

    fn queued(&self, outcome: Result<(), String>) -> Result<String, Error> {
        outcome.map_err(Error::Failed)?;
        Ok(match self.session.is_working() {
            true => "It waits for the turn to end. Interrupting drops it.".to_owned(),
            false => String::new(),
        })
    }
}

enum Pick {
    Chosen(usize, String),
    Typed(String),
    /// Nothing for a user who declined, and the list of options where nobody can choose.
    Instead(String),
}

/// Rows in columns, each as wide as its widest cell.
fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    agent_protocol::text::table(&Vec::from_iter(rows))
}
