//! The command line, as typed.

use std::{
    env,
    path::{Path, PathBuf},
};

use agent_protocol::{Mode, split_command};
use agent_runtime::{Agent, Builder, ProjectFiles, SessionChoice};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, error::ErrorKind};
use serde_json::Value;

use crate::commands::{
    acp::AcpCommand, config::ConfigCommand, gateway::GatewayCommand,
    marketplace::MarketplaceCommand, mcp::McpCommand, models::ModelsCommand, plugin::PluginCommand,
    reference::Reference, serve::ServeCommand, sessions::SessionsCommand,
};

/// A terminal coding agent that anyone can extend without being trusted.
#[derive(Parser)]
#[command(
    name = "agent",
    version,
    disable_help_subcommand = true,
    args_override_self = true
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) run: RunArgs,
    /// Start in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub(crate) directory: Option<PathBuf>,
}

/// The same, with no subcommands.
#[derive(Parser)]
#[command(args_override_self = true)]
struct RunOnly {
    #[command(flatten)]
    run: RunArgs,
    #[arg(short = 'C')]
    directory: Option<PathBuf>,
}

impl Cli {
    /// Exits on wrong usage.
    pub(crate) fn from_env() -> Self {
        // With -p a word is the prompt, whatever it is: `agent -p trust -y` must trust nothing.
        if let Ok(RunOnly { run, directory }) = RunOnly::try_parse()
            && run.print
        {
            return Self {
                command: None,
                run,
                directory,
            };
        }
        Self::refuse_mistyped_subcommand();
        let cli = Self::parse();
        if let Some(command) = &cli.command
            && cli.run.conflicts_with(command)
        {
            let problem =
                "a subcommand takes no prompt and no flag about a turn. Put its own flags after it";
            Self::command()
                .error(ErrorKind::ArgumentConflict, problem)
                .exit();
        }
        cli
    }

    /// It would otherwise go to the model, as a prompt.
    fn refuse_mistyped_subcommand() {
        let first = env::args_os().nth(1).unwrap_or_default();
        let word = first.to_string_lossy();
        // Too many short words are one slip from `man` or `mcp`, and `/sessions` is no slip.
        if word.len() < 4 || !word.chars().all(char::is_alphabetic) {
            return;
        }
        let mut command = Self::command();
        let names = command.get_subcommands().map(clap::Command::get_name);
        let slips = names.map(|name| (strsim::damerau_levenshtein(&word, name), name));
        if let Some((1, name)) = slips.min() {
            let problem = format!(
                "there is no such subcommand. Did you mean `agent {name}`? \
                 To send the word as a prompt, put `--` before it"
            );
            command.error(ErrorKind::InvalidSubcommand, problem).exit();
        }
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Connect a hosted or a local model
    Setup,
    /// Take a tour in a scratch folder, with scripted replies in place of a model
    Demo,
    /// Serve sessions over HTTP, with a console for the browser
    Serve(ServeCommand),
    /// Work for an editor, by the Agent Client Protocol
    Acp(AcpCommand),
    /// Answer allowed users in a chat app
    #[command(subcommand)]
    Gateway(GatewayCommand),
    #[command(flatten)]
    Manage(Manage),
    #[command(flatten)]
    Reference(Reference),
}

/// The subcommands that open no conversation.
#[derive(Subcommand)]
pub(crate) enum Manage {
    /// Review and trust this project's settings and plugins
    Trust {
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Withdraw all trust in this project
    Untrust,
    /// Find, install, approve, write and publish plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// Add, list, update and remove the repositories that plugins come from
    #[command(subcommand)]
    Marketplace(MarketplaceCommand),
    /// Add, list and sign in to MCP servers, or serve the plugins' tools as one
    #[command(subcommand)]
    Mcp(McpCommand),
    /// List, export, rewind and delete stored sessions
    #[command(subcommand)]
    Sessions(SessionsCommand),
    /// Read and change settings
    #[command(subcommand)]
    Config(ConfigCommand),
    /// List the models that your providers offer
    Models(ModelsCommand),
    /// Check the settings, the model, the plugins and this machine
    Doctor,
}

#[derive(Args)]
pub(crate) struct RunArgs {
    /// The first message
    pub(crate) prompt: Option<String>,
    /// Run one turn with no interface and print the answer; piped input is added to PROMPT
    #[arg(short, long)]
    pub(crate) print: bool,
    /// Resume this workspace's latest session
    #[arg(short = 'c', long = "continue", conflicts_with = "session")]
    resume: bool,
    /// Open or create this session
    #[arg(short, long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    agent: AgentArgs,
    /// What -p prints
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "text",
        requires = "print"
    )]
    pub(crate) output_format: OutputFormat,
    /// Attach an image to the first message
    #[arg(long, value_name = "FILE")]
    pub(crate) image: Vec<PathBuf>,
}

/// The flags that describe the agent. A subcommand that opens conversations takes them too.
#[derive(Args)]
pub(crate) struct AgentArgs {
    /// The model; also AGENT_MODEL, or the setting `model`
    #[arg(short, long, value_name = "PROVIDER:MODEL")]
    model: Option<String>,
    /// Add DIR to the workspace
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,
    /// Approve tool calls; deny rules and plan mode still hold
    #[arg(short, long)]
    yes: bool,
    /// What runs unasked: reads (ask), edits (edit), sandboxed commands too (auto); plan only reads
    #[arg(long, value_name = "ask|edit|auto|plan")]
    mode: Option<Mode>,
    /// Allow the calls that RULE matches, as in 'bash(cargo test*)'
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    /// Refuse the calls that RULE matches, as in 'read(.env)'
    #[arg(long, value_name = "RULE")]
    deny: Vec<String>,
    /// Change a setting for this run
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, Value)>,
    /// Offer only these tools, separated by commas
    #[arg(long, value_name = "LIST")]
    tools: Option<String>,
    /// Run the plugin in DIR with what its manifest asks for now, and reload it as it changes
    #[arg(long, value_name = "DIR")]
    plugin: Vec<PathBuf>,
    /// Apply all of the project's files for this run, trusted or not
    #[arg(long, conflicts_with = "no_project")]
    trust_project: bool,
    /// Apply none of the project's files
    #[arg(long)]
    no_project: bool,
    /// Make at most N model requests, then one without tools to sum up
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum OutputFormat {
    Text,
    Json,
    StreamJson,
}

impl RunArgs {
    /// Whether a flag or the prompt makes no sense with `command`.
    fn conflicts_with(&self, command: &Command) -> bool {
        let agent = &self.agent;
        let is_about_one_turn = self.print
            || self.resume
            || self.prompt.is_some()
            || self.session.is_some()
            || !self.image.is_empty();
        let is_about_turns = agent.yes || agent.max_turns.is_some() || agent.tools.is_some();
        let has_no_turns = !matches!(
            command,
            Command::Serve(_) | Command::Acp(_) | Command::Gateway(_)
        );
        is_about_one_turn || (is_about_turns && has_no_turns)
    }

    /// The agent that the flags describe, with the user's files and environment.
    pub(crate) fn builder(&self, folder: &Path) -> Builder {
        let agent = Agent::builder(folder).environment().user_files();
        self.agent.apply(agent).adjust(|options| {
            let prompt = self.prompt.as_deref();
            options.default_model = self.print;
            options.has_message = prompt.is_some_and(|it| split_command(it).is_none());
        })
    }

    pub(crate) fn session_choice(&self) -> SessionChoice {
        match &self.session {
            Some(id) => SessionChoice::Id(id.clone()),
            None if self.resume => SessionChoice::Latest,
            None => SessionChoice::New,
        }
    }
}

impl AgentArgs {
    /// Rules and folders add to those that `agent` has, and the rest take their place.
    pub(crate) fn apply(&self, mut agent: Builder) -> Builder {
        for (key, value) in &self.set {
            agent = agent.set(key, value.clone());
        }
        agent = self.model.iter().fold(agent, Builder::model);
        agent = self.mode.into_iter().fold(agent, Builder::mode);
        agent = self.allow.iter().fold(agent, Builder::allow);
        agent = self.deny.iter().fold(agent, Builder::deny);
        agent = self.add_dir.iter().fold(agent, Builder::add_folder);
        agent = self.plugin.iter().fold(agent, Builder::plugin);
        if let Some(count) = self.max_turns {
            agent = agent.max_requests(count);
        }
        if let Some(list) = &self.tools {
            agent = agent.only_tools(list.split([',', ' ']).filter(|name| !name.is_empty()));
        }
        if self.yes {
            agent = agent.approve_all();
        }
        match (self.trust_project, self.no_project) {
            (true, _) => agent.project_files(ProjectFiles::All),
            (_, true) => agent.project_files(ProjectFiles::None),
            _ => agent,
        }
    }
}

/// JSON, or else a string.
pub(crate) fn parse_value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

fn parse_assignment(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("write KEY=VALUE, as in permissions.mode=edit")?;
    Ok((key.to_owned(), parse_value(value)))
}
