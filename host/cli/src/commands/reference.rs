//! What the binary prints about itself, for shells, `man` and editors.

use std::io::{self, Write};

use agent_runtime::settings::schemas;
use clap::{Arg, Command, CommandFactory, Subcommand, ValueEnum};
use clap_complete::Shell;
use roff::{Roff, bold, italic, roman};

use crate::{Exit, args::Cli, output};

const ENVIRONMENT: [(&str, &str); 3] = [
    (
        "AGENT_HOME",
        "Where settings, keys, sessions and plugins are kept. The default is ~/.agent",
    ),
    ("AGENT_MODEL", "The model, as PROVIDER:MODEL"),
    (
        "AGENT_LOG",
        "A file to append a debug log to, or 1 for $AGENT_HOME/debug.log",
    ),
];
const FILES: [(&str, &str); 4] = [
    ("$AGENT_HOME/settings.json", "Your settings"),
    (
        ".agent/settings.json",
        "The project's settings, which apply once you trust them",
    ),
    (".agent/settings.local.json", "This checkout's settings"),
    ("AGENTS.md", "Instructions for the model"),
];
const EXIT_STATUS: [(&str, &str); 4] = [
    ("0", "Success"),
    ("1", "Failure, including an answer that was cut short"),
    ("2", "Wrong usage or settings"),
    ("130", "Interrupted"),
];

/// The subcommands that read no file of the user's or the project's.
#[derive(Subcommand)]
pub(crate) enum Reference {
    /// Print the script that completes this command in SHELL
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Print the manual page, for `man`
    Man,
    /// Print the JSON Schema of a kind of file, for editors
    Schema { file: Schema },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Schema {
    /// settings.json
    Settings,
    /// plugin.json
    Plugin,
}

impl Reference {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Completions { shell } => {
                // The generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "agent", &mut script);
                io::stdout().write_all(&script)?;
            }
            Self::Man => manual_page().to_writer(&mut io::stdout())?,
            Self::Schema { file } => {
                let schema = match file {
                    Schema::Settings => schemas::settings(),
                    Schema::Plugin => schemas::manifest(),
                };
                output::line(format_args!("{schema:#}"))?;
            }
        }
        Ok(Exit::Success)
    }
}

/// One page for every subcommand, so that there is one file to install and to search.
fn manual_page() -> Roff {
    let mut agent = Cli::command();
    agent.build();
    let mut page = Roff::new();
    let source = concat!("agent ", env!("CARGO_PKG_VERSION"));
    page.control("TH", ["AGENT", "1", r#""""#, source]);
    page.control("SH", ["NAME"]);
    page.text([roman(format!("agent - {}", about(&agent)))]);
    page.control("SH", ["SYNOPSIS"]);
    page.text([bold("agent"), roman(" [OPTIONS] [PROMPT]")]);
    page.control("br", []);
    page.text([bold("agent"), roman(" COMMAND")]);
    page.control("SH", ["OPTIONS"]);
    for argument in agent.get_arguments() {
        describe(&mut page, argument);
    }
    page.control("SH", ["COMMANDS"]);
    subcommands(&mut page, &agent, &agent);
    for (title, rows) in [
        ("ENVIRONMENT", &ENVIRONMENT[..]),
        ("FILES", &FILES),
        ("EXIT STATUS", &EXIT_STATUS),
    ] {
        page.control("SH", [title]);
        for (name, meaning) in rows {
            page.control("TP", [])
                .text([bold(*name)])
                .text([roman(*meaning)]);
        }
    }
    page
}

fn subcommands(page: &mut Roff, parent: &Command, agent: &Command) {
    let is_told = |argument: &Arg| {
        let is_same =
            |it: &Arg| it.get_id() == argument.get_id() && it.get_help() == argument.get_help();
        argument.get_id() == "help" || agent.get_arguments().any(is_same)
    };
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set()) {
        let usage = command.clone().render_usage().to_string();
        let usage = usage.lines().next().unwrap_or_default();
        page.control("SS", [usage.trim_start_matches("Usage: ")]);
        page.text([roman(about(command))]);
        for argument in command.get_arguments().filter(|it| !is_told(it)) {
            describe(page, argument);
        }
        subcommands(page, command, agent);
    }
}

fn about(command: &Command) -> String {
    let about = command.get_long_about().or(command.get_about());
    about.map(ToString::to_string).unwrap_or_default()
}

fn describe(page: &mut Roff, argument: &Arg) {
    let mut sentences = Vec::from_iter(argument.get_help().map(ToString::to_string));
    let values = argument.get_possible_values();
    let values = Vec::from_iter(values.iter().map(|value| value.get_name()));
    if !values.is_empty() {
        sentences.push(format!("One of {}", values.join(", ")));
    }
    if argument.is_hide_set() || sentences.is_empty() {
        return;
    }
    let name = match (argument.get_short(), argument.get_long()) {
        (Some(short), Some(_)) => bold(format!("-{short}, {argument}")),
        _ if argument.is_positional() => italic(argument.to_string()),
        _ => bold(argument.to_string()),
    };
    page.control("TP", []).text([name]);
    page.text([roman(sentences.join(". "))]);
}
