//! `agent doctor`.

use agent_runtime::{
    Options, Place,
    doctor::{Health, examine},
};

use crate::{Exit, output};

/// The width of the two columns before a finding.
const INDENT: usize = 19;

pub(crate) async fn run(place: Place, options: Options) -> anyhow::Result<Exit> {
    let (mut exit, mut written) = (Exit::Success, Ok(()));
    let mut report = |health, subject: &str, finding: String| {
        let mark = match health {
            Health::Ok => "ok",
            Health::Warning => "WARN",
            Health::Failure => "FAIL",
        };
        if health == Health::Failure {
            exit = Exit::Failure;
        }
        let finding = finding.replace('\n', &format!("\n{:INDENT$}", ""));
        written = output::line(format_args!("{mark:4}  {subject:11}  {finding}"));
    };
    let options = Options {
        default_model: true,
        ..options
    };
    examine(place, options, &mut report).await;
    written?;
    Ok(exit)
}
