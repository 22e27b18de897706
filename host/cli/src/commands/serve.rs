//! `agent serve`.

use std::env;

use agent_runtime::{Builder, Error, SessionChoice};
use agent_server::http::{Config, Server, Token};
use clap::Args;

use crate::{Exit, args::AgentArgs, output, stop::Stop};

#[derive(Args)]
pub(crate) struct ServeCommand {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7433")]
    listen: String,
    /// Also answer to this host name, as behind a proxy
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most runs at once
    #[arg(long, value_name = "N", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    max_runs: u16,
    #[command(flatten)]
    agent: AgentArgs,
}

impl ServeCommand {
    pub(crate) async fn run(self, agent: Builder) -> anyhow::Result<Exit> {
        let given = given_token()?;
        let is_generated = given.is_none();
        let token = given.map_or_else(Token::generate, Ok)?;
        let config = Config {
            listen: self.listen,
            token: token.clone(),
            hosts: self.allow_host,
            max_runs: self.max_runs,
        };
        let agent = self.agent.apply(agent);
        let server = Server::bind(agent.adjust(|it| it.default_model = true), config).await?;
        // Wrong settings should stop the server now, and not each thread later.
        let mut trial = server.agent().driver(SessionChoice::Unsaved).await?;
        trial.take_events().iter().for_each(output::notice);
        if let Some(problem) = trial.missing_model() {
            output::note(format_args!("warning: runs will fail: {problem}"));
        }
        drop(trial);

        let mut stop = Stop::listen()?;
        let url = format!("http://{}", server.address());
        let lines = match is_generated {
            true => format!(
                "{url}\nToken: {0}\nConsole: {url}/#token={0}",
                token.reveal()
            ),
            false => url,
        };
        // A script may read the first line and close the pipe.
        _ = output::line(lines);
        if !server.address().ip().is_loopback() {
            output::note(
                "warning: other machines can reach this server, and the token travels \
                 unencrypted. Put a TLS proxy in front of it.",
            );
        }
        server.run(async || stop.asked().await).await;
        Ok(Exit::Success)
    }
}

fn given_token() -> Result<Option<Token>, Error> {
    let given = env::var_os("AGENT_SERVE_TOKEN").filter(|token| !token.is_empty());
    let unfit = || {
        let problem = "AGENT_SERVE_TOKEN cannot go in a header. Use printable ASCII with no spaces";
        Error::Usage(problem.to_owned())
    };
    let token = given.map(|token| token.to_str().and_then(Token::new).ok_or_else(unfit));
    token.transpose()
}
