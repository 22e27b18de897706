//! Runs the real `agent` against a model on small tasks. `docs/evals.md` has the commands.

mod suite;

use std::{
    env,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use agent_protocol::text::{headline, printable};
use anyhow::{Result, ensure};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::suite::{report, results::Results, task, trial::Subject};

/// Measures how well a model works in `agent`. Paths start at the repository's root.
#[derive(Parser)]
#[command(name = "evals")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the tasks.
    List,
    /// Give a model the tasks. Its shell commands run unasked, in scratch folders.
    Run(Run),
    /// Show how two files of results differ.
    Compare { before: PathBuf, after: PathBuf },
}

#[derive(Args)]
struct Run {
    /// As PROVIDER:MODEL.
    #[arg(short, long)]
    model: String,
    /// Only the tasks whose name has one of these words.
    tasks: Vec<String>,
    /// How often to run each task.
    #[arg(long, default_value = "1")]
    runs: NonZeroU32,
    /// A new file for the results, written after each run.
    #[arg(long)]
    out: Option<PathBuf>,
    /// The seconds that one run may take.
    #[arg(long, default_value = "300")]
    timeout: NonZeroU32,
    /// The requests that one run may make.
    #[arg(long, default_value = "30")]
    max_turns: NonZeroU32,
    /// Another build of agent.
    #[arg(long, default_value = env!("CARGO_BIN_EXE_agent"), hide_default_value = true)]
    agent: PathBuf,
    /// Arguments for agent, such as --set KEY=VALUE.
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> ExitCode {
    // Cargo adds this flag.
    let cli = Cli::parse_from(env::args_os().filter(|argument| argument != "--bench"));
    match execute(cli.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Option<Command>) -> Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    match command {
        None => Cli::command().print_help()?,
        Some(Command::List) => {
            for task in task::load(&[])? {
                println!("{:32}{}", task.name, headline(&task.prompt));
            }
        }
        Some(Command::Run(options)) => println!("\n{}", report::summary(&run(options)?)),
        Some(Command::Compare { before, after }) => {
            let text = report::comparison(&Results::load(&before)?, &Results::load(&after)?)?;
            println!("{}", printable(&text));
        }
    }
    Ok(())
}

fn run(options: Run) -> Result<Results> {
    let tasks = task::load(&options.tasks)?;
    if let Some(out) = &options.out {
        ensure!(!out.exists(), "{} exists; name a new file", out.display());
    }
    let mut results = Results::new(&options.model);
    let mut flags = vec![format!("--max-turns={}", options.max_turns)];
    flags.extend(options.flags);
    let subject = Subject {
        binary: std::path::absolute(options.agent)?,
        model: options.model,
        flags,
        timeout: Duration::from_secs(options.timeout.get().into()),
    };
    // Round by round, so that a run that is stopped early has sampled every task evenly.
    for task in (0..options.runs.get()).flat_map(|_| &tasks) {
        let score = subject.attempt(task)?;
        match &score.failure {
            None => println!("pass  {}", task.name),
            Some(why) => println!("FAIL  {:32}{}", task.name, printable(why)),
        }
        results.add(task, score)?;
        if let Some(out) = &options.out {
            results.save(out)?;
        }
    }
    Ok(results)
}
