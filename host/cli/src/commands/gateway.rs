//! `agent gateway`.

use agent_runtime::Builder;
use agent_server::telegram::{self, Flags};
use clap::Subcommand;

use crate::{Exit, args::AgentArgs, output, stop::Stop};

#[derive(Subcommand)]
pub(crate) enum GatewayCommand {
    /// Be the Telegram bot whose token is in TELEGRAM_BOT_TOKEN
    Telegram {
        /// Serve the user with this id; also TELEGRAM_ALLOWED_USERS, or `telegram.allowedUsers`
        #[arg(long, value_name = "ID")]
        user: Vec<String>,
        /// The Bot API server; also TELEGRAM_API_URL, or `telegram.apiUrl`
        #[arg(long, value_name = "URL")]
        api_url: Option<String>,
        #[command(flatten)]
        agent: AgentArgs,
    },
}

impl GatewayCommand {
    pub(crate) async fn run(self, builder: Builder) -> anyhow::Result<Exit> {
        let Self::Telegram {
            user,
            api_url,
            agent,
        } = self;
        let mut stop = Stop::listen()?;
        let flags = Flags {
            users: user,
            api_url,
        };
        telegram::serve(agent.apply(builder), flags, output::leveled, stop.asked()).await?;
        Ok(Exit::Success)
    }
}
