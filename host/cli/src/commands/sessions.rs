//! `agent sessions`.

use std::time::Duration;

use agent_runtime::{
    Place,
    sessions::{Sessions, Summary},
};
use clap::{Subcommand, ValueEnum};
use jiff::tz::TimeZone;

use crate::{Exit, output};

#[derive(Subcommand)]
pub(crate) enum SessionsCommand {
    /// List the sessions of every workspace, the latest first
    List {
        #[arg(long)]
        json: bool,
    },
    /// Print a session's conversation
    Export {
        id: String,
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
    /// Delete a session and its saved outputs
    Delete { id: String },
    /// Delete the sessions that have not changed for a number of days
    Prune {
        #[arg(long, value_name = "DAYS")]
        older_than: u32,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Markdown,
    Json,
}

impl SessionsCommand {
    pub(crate) fn run(self, place: &Place) -> anyhow::Result<Exit> {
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
            Self::Delete { id } => sessions.delete(&id)?,
            Self::Prune { older_than } => {
                let mut deleted = 0;
                for id in sessions.older_than(Duration::from_hours(24) * older_than)? {
                    match sessions.delete(&id) {
                        Ok(()) => deleted += 1,
                        Err(error) => output::note(format_args!("warning: {error}")),
                    }
                }
                output::line(format_args!("Deleted {deleted} session(s)."))?;
            }
        }
        Ok(Exit::Success)
    }
}

fn list(summaries: Vec<Summary>) -> std::io::Result<()> {
    if summaries.is_empty() {
        output::note("There are no sessions yet.");
    }
    let zone = TimeZone::system();
    let rows = summaries.into_iter().map(
        |Summary {
             id,
             title,
             workspace,
             updated,
             ..
         }| {
            [
                id,
                updated
                    .to_zoned_datetime(zone.clone())
                    .strftime("%F %R")
                    .to_string(),
                workspace,
                title,
            ]
        },
    );
    output::table(&rows.collect::<Vec<_>>())
}
