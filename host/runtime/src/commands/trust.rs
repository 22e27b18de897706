//! `/trust`.

use agent_core::Source;
use agent_protocol::{Answer, Expected, Level};

use super::Run;
use crate::{
    Error,
    plugins::{Origin, Review},
};

impl Run<'_> {
    pub(super) async fn waiting(&self) -> Result<Vec<String>, Error> {
        let origins = [Origin::User, Origin::Project];
        self.loader.plugins.awaiting_approval(&origins).await
    }

    /// With no name, all that waits: the settings first, since they may name a plugin's host.
    pub(super) async fn trust(&self, name: &str) -> Result<String, Error> {
        let plugins = &self.loader.plugins;
        if !self.session.attended() {
            return Err(Error::usage(
                "Trust needs a person. Run `agent trust` or `agent plugin trust NAME`.",
            ));
        }
        if !name.is_empty() {
            return self.decide(plugins.review(name).await?).await;
        }
        let mut outcomes = Vec::new();
        // The user may have been sent here for a file that is hidden or ignored.
        for review in plugins.review_settings(plugins.language_servers.was_missed())? {
            outcomes.push(self.decide(review).await?);
        }
        for name in self.waiting().await? {
            match plugins.review(&name).await {
                Ok(review) => outcomes.push(self.decide(review).await?),
                Err(error) => self.session.notify(Level::Error, error.to_string()),
            }
        }
        Ok(if outcomes.is_empty() {
            "Nothing else is waiting for trust.".to_owned()
        } else {
            outcomes.join("\n")
        })
    }

    /// A plugin's native programs are a question of their own.
    pub(super) async fn decide(&self, review: Review) -> Result<String, Error> {
        let Review { subject, text, .. } = &review;
        let question = format!("Trust {subject}?\n\n{text}");
        if self.ask(question, Expected::Yes).await != Some(Answer::Yes) {
            return Ok(format!("Did not trust {subject}."));
        }
        if let Some(warning) = review.approve()? {
            self.session.warn(warning);
        }
        self.loader.clone().refresh(self.session).await;
        match review.of_programs() {
            Some(programs) => {
                let further = Box::pin(self.decide(programs)).await?;
                Ok(format!("Trusted {subject}. {further}"))
            }
            None => Ok(format!("Trusted {subject}.")),
        }
    }
}
