//! `agent plugin test`: a plugin's cases, each against the real host in a scratch workspace.

mod cases;
mod expect;

use std::{fs, path::Path};

use agent_protocol::Event;
use agent_runtime::{Place, trial::Candidate};
use anyhow::{Context, Result};
use tempfile::TempDir;

pub use self::cases::Case;
use crate::files;

/// A plugin, and the cases in its folder.
pub struct Suite {
    plugin: Candidate,
    pub cases: Vec<Case>,
}

impl Suite {
    /// Of the user's `place`, only the compiled code is used.
    pub fn read(place: Place, folder: &Path) -> Result<Self> {
        Ok(Self {
            plugin: Candidate::new(place, folder)?,
            cases: cases::read(folder)?,
        })
    }

    /// Returns what went wrong, in paragraphs. There are none when the case passes.
    pub async fn run(&self, case: &Case) -> Result<Vec<String>> {
        let scratch =
            TempDir::with_prefix("agent-test-").context("cannot make a scratch folder")?;
        let place = prepare(scratch.path(), case)?;
        let invocation = case.invocation.clone();
        let trial = self.plugin.run_apart(&place, &case.settings, invocation);
        let (mut report, events) = match trial.await {
            Ok(trial) => {
                let mismatches = case.expect.compare(&trial.result, place.root());
                let report = mismatches.iter().map(ToString::to_string).collect();
                (report, trial.events)
            }
            // Not the plugin's own error, so it meets no expectation of one.
            Err(error) => (vec![error.to_string()], Vec::new()),
        };
        if report.is_empty() {
            return Ok(report);
        }
        report.extend(events.iter().filter_map(|event| match event {
            Event::Notice { text, .. } => Some(format!("notice:   {text}")),
            _ => None,
        }));
        let log = self.plugin.log(&place)?;
        report.extend(log.lines().map(|line| format!("log:      {line}")));
        Ok(report)
    }
}

fn prepare(scratch: &Path, case: &Case) -> Result<Place> {
    let workspace = scratch.join("workspace");
    // Otherwise the workspace would be any repository that is around the scratch folder.
    fs::create_dir_all(workspace.join(".git"))?;
    for (path, text) in &case.files {
        files::update(&workspace.join(path), text.as_bytes())?;
    }
    Ok(Place::new(&workspace, &scratch.join("home"))?)
}
