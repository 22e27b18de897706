//! `/setup`: from nothing to a model that answers. Nothing is saved until one has.

mod keys;
mod model;
mod ways;

use agent_core::ProviderError;
use agent_protocol::{Answer, Choices, Expected, Level};
use agent_providers::{Models, try_out};

use self::ways::Way;
use super::{Pick, Run};
use crate::{Error, doctor};

const NAME: &str = "setup";
const FIRST_QUESTIONS: [&str; 2] = ["What can you do for me?", "What is in this folder?"];

/// One attempt, with the addresses and keys that the user has given for it.
struct Attempt<'a> {
    run: &'a Run<'a>,
    models: Models,
    provider: String,
    /// One that the settings do not have yet.
    address: Option<String>,
}

/// Why an attempt ends with no model.
enum Setback {
    Declined,
    KeyRejected(String),
    Failed(String),
}

impl Setback {
    fn failed(problem: impl ToString) -> Self {
        Self::Failed(problem.to_string())
    }
}

impl Run<'_> {
    pub(super) async fn setup(&self) -> Result<String, Error> {
        if !self.session.attended() {
            let problem = "Setup asks questions. Run `agent setup` in a terminal.";
            return Err(Error::Usage(problem.to_owned()));
        }
        loop {
            let had_model = self.session.setup().model().is_some();
            let Some(way) = self.choose_way().await else {
                let advice = "No model is set up. /setup opens this again.";
                return Ok(if had_model { "" } else { advice }.to_owned());
            };
            match self.follow(way).await {
                Ok(Some((attempt, model))) => return attempt.finish(&model, had_model).await,
                Ok(None) => return Ok(String::new()),
                Err(Setback::Declined) => {}
                Err(Setback::KeyRejected(problem) | Setback::Failed(problem)) => {
                    self.session.notify(Level::Error, problem);
                }
            }
        }
    }

    /// The model that has answered. `None` if the way leads elsewhere.
    async fn follow(&self, way: Way) -> Result<Option<(Attempt<'_>, String)>, Setback> {
        let (is_hosted, is_typed) = (matches!(way, Way::Hosted(_)), matches!(way, Way::Address));
        let (provider, address) = match way {
            Way::SetUp(name) => (name, None),
            Way::Hosted(built_in) => (built_in.name.to_owned(), None),
            Way::Local(server) => (server.provider.to_owned(), Some(server.url)),
            Way::Address => (self.unused_name(), Some(self.ask_for_address().await?)),
            Way::Demo => {
                self.session.leave_for_demo();
                return Ok(None);
            }
        };
        let mut attempt = Attempt {
            run: self,
            models: self.loader.models(),
            provider,
            address,
        };
        if let Some(address) = attempt.address.clone() {
            attempt.models.set_address(&attempt.provider, address);
        }
        // A typed address may be a hosted provider's.
        if is_hosted || (is_typed && attempt.models.other_server(&attempt.provider).is_none()) {
            attempt.get_key(None).await?;
        }
        let mut chosen = None;
        loop {
            match attempt.choose_and_try(&mut chosen).await {
                Err(Setback::KeyRejected(problem)) => attempt.get_key(Some(problem)).await?,
                tried => return tried.map(|model| Some((attempt, model))),
            }
        }
    }

    async fn ask_for_text(&self, question: String, expected: Expected) -> Result<String, Setback> {
        match self.ask(question, expected).await {
            Some(Answer::Text { text }) if !text.trim().is_empty() => Ok(text.trim().to_owned()),
            _ => Err(Setback::Declined),
        }
    }

    fn show_step(&self, text: impl Into<String>) {
        self.session.progress(NAME, text.into(), None);
    }

    async fn offer_first_question(&self) {
        let options = FIRST_QUESTIONS.map(str::to_owned);
        let choices = Choices::from_iter(options).with_text();
        match self.pick("Ask your first question", choices).await {
            Pick::Chosen(_, text) | Pick::Typed(text) => {
                self.session.send_users_prompt(text.into())
            }
            Pick::Instead(_) => {}
        }
    }
}

impl Attempt<'_> {
    /// `chosen` spares a user whose key was rejected the same question again.
    async fn choose_and_try(&self, chosen: &mut Option<String>) -> Result<String, Setback> {
        let id = match chosen {
            Some(id) => id,
            None => chosen.insert(self.choose_model().await?),
        };
        let model = format!("{}:{id}", self.provider);
        self.run.show_step(format!("Trying {model}"));
        let provider = self.models.connect(&model).map_err(Setback::failed)?;
        match try_out(&*provider).await {
            Ok(()) => Ok(model),
            Err(ProviderError::KeyRejected(problem)) => Err(Setback::KeyRejected(problem)),
            Err(error) => Err(Setback::failed(error)),
        }
    }

    async fn finish(self, model: &str, had_model: bool) -> Result<String, Error> {
        let Self { run, models, .. } = &self;
        let profile = models.profile(model).await.map_err(Error::failed)?;
        let saved_key = models.save_keys().map_err(Error::failed)?;
        if let Some(address) = self.address.as_deref() {
            let key = format!("providers.{}.baseUrl", self.provider);
            run.save(&key, address.into())?;
        }
        let lasting = run.save_or_hint("model", model.into(), true)?;
        run.loader.take_in_changes(run.session).await?;
        let provider = models.connect(model).map_err(Error::failed)?;
        run.session.set_provider(provider);

        let mut news = format!("{model} answers ({}). {lasting}", profile.facts.summary());
        if saved_key {
            let path = models.keys().path();
            news += &format!("\nThe key is in {}, for you alone.", path.display());
        }
        run.session.notify(Level::Info, news);
        for warning in doctor::shortcomings(&self.provider, &profile) {
            run.session.notify(Level::Warning, warning);
        }
        let is_new = !had_model && run.session.history().messages().is_empty();
        if is_new && !run.loader.plugins.options.has_message {
            run.offer_first_question().await;
        }
        Ok(String::new())
    }
}
