//! `agent mcp`.

use std::collections::BTreeSet;

use agent_runtime::{
    Error, Options, Place,
    mcp::{Address, ClaudeServer, NewServer, Roster, remove, serve},
    settings::SettingsScope,
};
use clap::{ArgGroup, Args, Subcommand, ValueEnum};

use crate::{Exit, output};

#[derive(Subcommand)]
pub(crate) enum McpCommand {
    /// Add a server: a native program, which no sandbox holds, or a URL
    Add(Add),
    /// Add a server that is given as an entry of `mcpServers`
    AddJson {
        name: String,
        json: String,
        /// Which file to save it in
        #[arg(short, long, default_value = "user")]
        scope: Scope,
    },
    /// Copy the servers that Claude Code has in ~/.claude.json, for you and for this project
    Import {
        /// Only these
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Start each server, and tell how it does
    List,
    /// Show one server's settings, state, tools and log
    Get { name: String },
    /// Remove a server from the file that names it
    Remove {
        name: String,
        /// Needed only where several files name it
        #[arg(short, long)]
        scope: Option<Scope>,
    },
    /// Sign in to a remote server with the browser
    Login {
        name: String,
        /// Only print the address to open
        #[arg(long)]
        no_browser: bool,
    },
    /// Delete the tokens of a sign-in
    Logout { name: String },
    /// Offer the trusted plugins' tools to an MCP client, over standard input and output
    Serve {
        /// Only the tools of these
        #[arg(value_name = "PLUGIN")]
        plugins: Vec<String>,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("target").required(true).args(["address", "url", "command"])))]
#[command(override_usage = "agent mcp add [OPTIONS] <NAME> (<URL> | -- <COMMAND>...)")]
pub(crate) struct Add {
    name: String,
    /// The same as --url
    #[arg(value_name = "URL")]
    address: Option<String>,
    /// Not needed, since it follows from the rest
    #[arg(short, long)]
    transport: Option<Transport>,
    /// Which file to save it in
    #[arg(short, long, default_value = "user")]
    scope: Scope,
    /// A variable for the program
    #[arg(short, long, value_name = "KEY=VALUE", conflicts_with_all = ["address", "url"])]
    env: Vec<String>,
    /// A header for each request, as in 'Authorization: Bearer ${TOKEN}'
    #[arg(short = 'H', long, conflicts_with = "command")]
    header: Vec<String>,
    /// The address of a remote server
    #[arg(long)]
    url: Option<String>,
    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

/// Servers' manuals give it, since other agents need it.
#[derive(Clone, Copy, ValueEnum)]
enum Transport {
    Stdio,
    Http,
    #[value(hide = true)]
    Sse,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Scope {
    /// $AGENT_HOME/settings.json
    User,
    /// .mcp.json
    Project,
    /// .agent/settings.local.json
    Local,
}

impl From<Scope> for SettingsScope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::User => Self::User,
            Scope::Project => Self::Servers,
            Scope::Local => Self::Local,
        }
    }
}

impl McpCommand {
    pub(crate) async fn run(self, place: Place, options: Options) -> anyhow::Result<Exit> {
        let load = async || {
            let roster = Roster::load(place.clone(), options.clone()).await;
            roster.inspect(|roster| output::warnings(roster.warnings()))
        };
        match self {
            Self::Add(add) => add.run(&place)?,
            Self::AddJson { name, json, scope } => {
                let note = "No sandbox holds it.";
                save(&place, &name, Address::Json(&json), scope, note)?;
            }
            Self::Import { names } => return import(&place, &names),
            Self::List => list(&load().await?, &place).await?,
            Self::Get { name } => {
                let roster = load().await?;
                let details =
                    output::while_busy(format!("Starting {name}"), roster.describe(&name));
                output::line(details.await?)?;
            }
            Self::Remove { name, scope } => {
                let file = remove(&place, scope.map(Into::into), &name)?;
                output::line(format_args!("Removed `{name}` from {}.", file.display()))?;
            }
            Self::Login { name, no_browser } => log_in(&load().await?, &name, no_browser).await?,
            Self::Logout { name } => output::line(load().await?.log_out(&name)?)?,
            Self::Serve { plugins } => serve(place, options, plugins, output::notice).await?,
        }
        Ok(Exit::Success)
    }
}

impl Add {
    fn run(self, place: &Place) -> anyhow::Result<()> {
        let (name, url) = (&self.name, self.url.as_ref().or(self.address.as_ref()));
        let refuse = |problem: &str| Err(Error::Usage(problem.to_owned()).into());
        match (self.transport, url) {
            (Some(Transport::Sse), _) => refuse(
                "the older SSE transport is not supported. Use --transport http with the server's \
                 streamable HTTP address, which often ends in /mcp",
            ),
            (Some(Transport::Stdio), Some(_)) => refuse("stdio needs a command. Write it after --"),
            (Some(Transport::Http), None) => refuse("http needs a URL. Write it after the name"),
            (_, Some(url)) => {
                let note = format!("If it needs a sign-in, run `agent mcp login {name}`.");
                let address = Address::Url(url, &self.header);
                save(place, name, address, self.scope, &note)
            }
            (_, None) => {
                let note = "It is a native program: no sandbox holds it.";
                let address = Address::Command(&self.command, &self.env);
                save(place, name, address, self.scope, note)
            }
        }
    }
}

fn save(
    place: &Place,
    name: &str,
    address: Address,
    scope: Scope,
    note: &str,
) -> anyhow::Result<()> {
    let (file, warnings) = NewServer { name, address }.save(place, scope.into())?;
    output::warnings(&warnings);
    let outcome = format!("Added `{name}` to {}. {note}", file.display());
    Ok(output::line(outcome)?)
}

/// One that cannot be copied does not hold up the rest.
fn import(place: &Place, wanted: &[String]) -> anyhow::Result<Exit> {
    let mut servers = ClaudeServer::all(place)?;
    let is = |server: &ClaudeServer, name: &str| server.name.eq_ignore_ascii_case(name);
    let is_absent = |name: &&String| !servers.iter().any(|server| is(server, name));
    if let Some(name) = wanted.iter().find(is_absent) {
        anyhow::bail!(Error::Usage(format!(
            "~/.claude.json has no server `{name}` for you or this project. Name none to copy all"
        )));
    }
    servers.retain(|server| wanted.is_empty() || wanted.iter().any(|name| is(server, name)));
    if servers.is_empty() {
        output::line("~/.claude.json has no servers for you or for this project.")?;
    }
    let (mut exit, mut warnings) = (Exit::Success, BTreeSet::new());
    for server in servers {
        let name = &server.name;
        if server.is_there(place) {
            output::line(format_args!("Kept the `{name}` that you have."))?;
            continue;
        }
        match server.save(place) {
            Ok((file, more)) => {
                warnings.extend(more);
                let file = file.display();
                output::line(format_args!(
                    "Added `{name}` to {file}. No sandbox holds it."
                ))?;
            }
            Err(error) => {
                output::note(format_args!("error: skipped `{name}`: {error}"));
                exit = Exit::Failure;
            }
        }
    }
    output::warnings(&Vec::from_iter(warnings));
    Ok(exit)
}

async fn list(roster: &Roster, place: &Place) -> anyhow::Result<()> {
    let rows = output::while_busy("Starting the servers".to_owned(), roster.list()).await;
    if rows.is_empty() {
        let advice = "There are no MCP servers. Add one with `agent mcp add NAME -- COMMAND`.";
        output::line(advice)?;
        return Ok(ClaudeServer::advice(place).map_or(Ok(()), output::line)?);
    }
    Ok(output::table(&rows)?)
}

async fn log_in(roster: &Roster, name: &str, no_browser: bool) -> anyhow::Result<()> {
    let sign_in = roster.log_in(name).await?;
    if !no_browser {
        sign_in.open_page();
    }
    output::line(format_args!(
        "To sign in, open\n{}\nIf the browser runs on another machine, paste the address that it \
         ends at.",
        sign_in.page()
    ))?;
    sign_in.finish(pasted()).await?;
    Ok(output::line(format_args!("Signed in to `{name}`."))?)
}

/// Never ready if standard input ends first, since the browser may still come back.
async fn pasted() -> Option<String> {
    let read = || {
        let mut lines = std::io::stdin().lines().map_while(Result::ok);
        lines.find(|line| !line.trim().is_empty())
    };
    match tokio::task::spawn_blocking(read).await {
        Ok(Some(line)) => Some(line),
        _ => std::future::pending().await,
    }
}
