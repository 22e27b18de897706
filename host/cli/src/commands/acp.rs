//! `agent acp`.

use std::io::{IsTerminal, stdin};

use agent_runtime::Builder;
use clap::Args;

use crate::{
    Exit,
    args::{AgentArgs, RunArgs},
    interactive, output,
    stop::Stop,
};

#[derive(Args)]
pub(crate) struct AcpCommand {
    /// Run `agent setup` instead, as an editor does to connect a model
    #[arg(long)]
    setup: bool,
    #[command(flatten)]
    agent: AgentArgs,
}

impl AcpCommand {
    pub(crate) async fn run(self, agent: Builder, args: &RunArgs) -> anyhow::Result<Exit> {
        let agent = self.agent.apply(agent);
        if self.setup {
            return interactive::setup(agent, args).await;
        }
        if stdin().is_terminal() {
            output::note("This command is for an editor to run. Press Ctrl+D to leave.");
        }
        let mut stop = Stop::listen()?;
        agent_server::acp::serve(agent, stop.asked()).await?;
        Ok(Exit::Success)
    }
}
