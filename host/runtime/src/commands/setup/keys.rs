//! Gets a key from the user, or through their browser.

use agent_protocol::{Choices, Expected, Level};
use agent_providers::{BuiltIn, Models};

use super::{Attempt, Pick, Setback, ways::title_of};

impl Attempt<'_> {
    /// `problem` is what was wrong with the last one.
    pub(super) async fn get_key(&mut self, mut problem: Option<String>) -> Result<(), Setback> {
        loop {
            // The advice that follows the server's words is to do what the user is doing.
            if let Some(words) = problem.as_deref().and_then(|it| it.lines().next()) {
                self.run.session.notify(Level::Error, words);
            }
            let key = match self.wants_browser().await? {
                true => self.sign_in().await?,
                false => self.pasted_key(problem.is_some()).await?,
            };
            match self.models.set_key(&self.provider, &key) {
                Ok(()) => return Ok(()),
                Err(error) => problem = Some(error.to_string()),
            }
        }
    }

    async fn wants_browser(&self) -> Result<bool, Setback> {
        if !Models::can_sign_in(&self.provider) {
            return Ok(false);
        }
        let options = ["Sign in with a browser", "Paste a key"].map(str::to_owned);
        let title = title_of(&self.provider);
        match self.run.pick(title, Choices::from_iter(options)).await {
            Pick::Chosen(index, _) => Ok(index == 0),
            _ => Err(Setback::Declined),
        }
    }

    async fn pasted_key(&self, is_another: bool) -> Result<String, Setback> {
        let which = if is_another { "a valid" } else { "your" };
        // Under a hosted provider's name, people would paste its key for a stranger's server.
        let server = self.models.other_server(&self.provider);
        let whose = server.as_deref().unwrap_or(title_of(&self.provider));
        let mut question = format!("Paste {which} key for {whose}");
        match BuiltIn::named(&self.provider).and_then(|it| it.key_page) {
            Some(page) if server.is_none() => question += &format!(".\nYou can make one at {page}"),
            _ => question += "\nIt is sent to that server alone.",
        }
        self.run.ask_for_text(question, Expected::Secret).await
    }

    async fn sign_in(&self) -> Result<String, Setback> {
        let sign_in = self.models.sign_in().await.map_err(Setback::failed)?;
        // The address is on show either way. Outside the dialog's border it can be copied whole.
        _ = open::that_detached(sign_in.url.as_str());
        let address = format!("To sign in, open\n{}", sign_in.url);
        self.run.session.notify(Level::Info, address);
        let question = "Waiting for you to sign in with the browser.\n\
            If that runs on another machine, paste the address that it ends at.";
        let code = tokio::select! {
            code = sign_in.code() => code,
            pasted = self.run.ask_for_text(question.to_owned(), Expected::Secret) => pasted?,
        };
        self.run.show_step("Getting a key");
        sign_in.exchange(&code).await.map_err(Setback::failed)
    }
}
