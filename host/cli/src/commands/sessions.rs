//! `agent sessions`.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use agent_runtime::{
    Options, Place,
    sessions::{
        Sessions, Summary,
        rewind::{Only, Stored},
    },
};
use clap::{Args, Subcommand, ValueEnum};
use jiff::{Timestamp, tz::TimeZone};

use crate::{Exit, output, prompts};

#[derive(Subcommand)]
pub(crate) enum SessionsCommand {
    /// List the sessions of every workspace, the latest first
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a session's conversation
    Export {
        id: String,
        /// What to print
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
    /// Take the conversation and the files back to before a turn
    Rewind(Rewind),
    /// Delete a session and its saved outputs
    Delete { id: String },
    /// Delete the sessions that have not changed for a number of days
    Prune {
        /// How long a session must have lain unchanged
        #[arg(long, value_name = "DAYS")]
        older_than: u32,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Markdown,
    Json,
}

#[derive(Args)]
pub(crate) struct Rewind {
    id: String,
    /// Which of your messages, counting from 1; or `undo [N]`, for the last N rewinds. Without
    /// it, the turns are listed
    #[arg(num_args = 0..=2)]
    turn: Vec<String>,
    /// Take back one half, and leave the other
    #[arg(long, ignore_case = true)]
    only: Option<Half>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask, even at a terminal
    #[arg(short, long)]
    yes: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Half {
    Conversation,
    Files,
}

impl Rewind {
    async fn run(self, session: Stored) -> anyhow::Result<Exit> {
        if self.turn.is_empty() {
            output::table(&session.turns())?;
            return Ok(Exit::Success);
        }
        let only = self.only.map(|half| match half {
            Half::Conversation => Only::Conversation,
            Half::Files => Only::Files,
        });
        let rewind = session.rewind(self.turn.join(" ").parse()?)?.only(only);
        let mut plan = rewind.plan().await?;
        if self.dry_run || plan.is_empty() {
            output::line(plan.preview())?;
            return Ok(Exit::Success);
        }
        if !self.yes && io::stdin().is_terminal() {
            output::note(plan.preview());
            drop(plan);
            if !prompts::confirm("Rewind?")? {
                output::note("Nothing was changed.");
                return Ok(Exit::Failure);
            }
            plan = rewind.plan().await?;
        }
        output::line(session.apply(plan).await?)?;
        Ok(Exit::Success)
    }
}

impl SessionsCommand {
    pub(crate) async fn run(self, place: &Place, options: &Options) -> anyhow::Result<Exit> {
        let sessions = Sessions(place);
        match self {
            Self::List { json: true } => output::json(&sessions.list()?)?,
            Self::List { json: false } => list(sessions.list()?)?,
            Self::Export {
                id,
                format: Format::Json,
            } => output::json(&sessions.export(&id)?)?,
            Self::Export {
                id,
                format: Format::Markdown,
            } => output::line(sessions.export(&id)?.markdown())?,
            Self::Rewind(rewind) => {
                let session = sessions.for_rewinding(&rewind.id, options)?;
                return rewind.run(session).await;
            }
            Self::Delete { id } => sessions.delete(&id)?,
            Self::Prune { older_than } => {
                let mut deleted = 0;
                for id in sessions.older_than(Duration::from_hours(24) * older_than)? {
                    match sessions.delete(&id) {
                        Ok(()) => deleted += 1,
                        Err(error) => output::note(format_args!("warning: {error}")),
                    }
                }
                let noun = if deleted == 1 { "session" } else { "sessions" };
                output::line(format_args!("Deleted {deleted} {noun}."))?;
            }
        }
        Ok(Exit::Success)
    }
}

fn list(summaries: Vec<Summary>) -> io::Result<()> {
    if summaries.is_empty() {
        output::note("There are no sessions yet.");
    }
    let zone = TimeZone::system();
    let rows = summaries.into_iter().map(|it| {
        let updated = Timestamp::try_from(it.updated).unwrap_or_default();
        let updated = updated.to_zoned_datetime(zone.clone());
        let updated = updated.strftime("%F %R").to_string();
        [it.id, updated, it.workspace, it.title]
    });
    output::table(&Vec::from_iter(rows))
}
