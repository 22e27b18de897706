//! `agent plugin`.

mod authoring;
mod configure;
mod sharing;

use std::path::PathBuf;

use agent_authoring::Language;
use agent_runtime::{
    Options, Place,
    plugins::{Grade, Plugins, State},
};
use clap::Subcommand;

use super::trust;
use crate::{Exit, output};

#[derive(Subcommand)]
pub(crate) enum PluginCommand {
    /// List the plugins, and whether each runs
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    #[command(flatten)]
    Sharing(sharing::SharingCommand),
    /// See what a plugin may do, and approve exactly these bytes
    Trust {
        #[arg(value_name = "NAME|DIR")]
        plugin: String,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Withdraw every approval of a plugin
    Untrust { name: String },
    /// Give a plugin its settings and secrets
    Configure {
        #[arg(value_name = "NAME|DIR")]
        plugin: String,
        /// Settings to save without being asked
        #[arg(value_name = "KEY=VALUE")]
        settings: Vec<String>,
    },
    /// Write a working plugin, with a README and a test
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[arg(long = "lang", value_name = "LANG", default_value = "js")]
        #[arg(value_parser = authoring::language())]
        language: &'static Language,
    },
    /// Build a plugin with its language's toolchain
    Build {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Run the cases in a plugin's plugin.test.json, each in a scratch workspace
    Test {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Write out the WIT files, to build a plugin in any other language
    Wit {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Check plugins, or all those of a marketplace, granting them nothing
    Check {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Call one tool, with the capabilities in the plugin's manifest
    Call {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        tool: String,
        #[arg(value_name = "JSON", default_value = "{}")]
        input: String,
    },
    /// Print a plugin's log
    Logs { name: String },
}

impl PluginCommand {
    pub(crate) async fn run(self, place: Place, options: Options) -> anyhow::Result<Exit> {
        let plugins = Plugins::new(place.clone(), options.clone());
        match self {
            Self::List { json } => list(&plugins, json).await?,
            Self::Sharing(command) => return command.run(&plugins).await,
            Self::Trust { plugin, yes } => {
                return trust::trust_plugin(&plugins, &plugin, yes).await;
            }
            Self::Untrust { name } => {
                plugins.untrust(&name)?;
                output::line(format_args!("`{name}` is no longer trusted."))?;
            }
            Self::Configure { plugin, settings } => {
                configure::run(&plugins, &plugin, &settings).await?
            }
            Self::New { folder, language } => authoring::new(&place, &folder, language)?,
            Self::Build { folder } => authoring::build(&place, &folder)?,
            Self::Test { folder } => return authoring::test(place, &folder).await,
            Self::Wit { folder } => authoring::wit(&place, &folder)?,
            Self::Check { paths, json } => return check(&plugins, &paths, json).await,
            Self::Call {
                folder,
                tool,
                input,
            } => authoring::call(place, options, &folder, tool, &input).await?,
            Self::Logs { name } => match plugins.log(&name).await?.trim_end() {
                "" => output::note(format_args!("`{name}` has logged nothing.")),
                log => output::line(log)?,
            },
        }
        Ok(Exit::Success)
    }
}

async fn list(plugins: &Plugins, json: bool) -> anyhow::Result<()> {
    let (listed, warnings) = plugins.list().await?;
    output::warnings(&warnings);
    if json {
        return Ok(output::json(&listed)?);
    }
    let rows = listed.into_iter().map(|plugin| {
        let about = match &plugin.state {
            State::Changed(detail) | State::Unconfigured(detail) | State::Broken(detail) => {
                detail.clone()
            }
            _ => format!("{:.100}", plugin.description),
        };
        let state = plugin.state.name().to_owned();
        [
            plugin.name,
            plugin.version.unwrap_or_default(),
            plugin.origin.to_string(),
            state,
            about,
        ]
    });
    Ok(output::table(&rows.collect::<Vec<_>>())?)
}

async fn check(plugins: &Plugins, paths: &[PathBuf], json: bool) -> anyhow::Result<Exit> {
    let mut reports = Vec::new();
    for folder in paths.iter().flat_map(|path| plugins.folders_to_check(path)) {
        let place = folder.display();
        let report = output::while_busy(format!("Checking {place}"), plugins.check(&folder)).await;
        if !json {
            let (status, name) = (report.status.to_string(), &report.name);
            output::line(format_args!("{status:4} {name} ({place})"))?;
            for finding in report.failures.iter().chain(&report.warnings) {
                let finding = finding.replace('\n', "\n       ");
                output::line(format_args!("     - {finding}"))?;
            }
        }
        reports.push(report);
    }
    if json {
        output::json(&reports)?;
    }
    match reports.iter().any(|report| report.status == Grade::Fail) {
        true => Ok(Exit::Failure),
        false => Ok(Exit::Success),
    }
}
