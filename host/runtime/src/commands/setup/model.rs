//! The choice among one provider's models, and the download of one.

use agent_protocol::{Choice, Choices};
use agent_providers::{BuiltIn, Listed, PullProgress, ServerError};

use super::{Attempt, NAME, Pick, Setback, ways::title_of};

/// Models in Ollama's library that can call tools.
const TO_PULL: [(&str, &str); 4] = [
    ("qwen3:4b", "about 3 GB, for any laptop"),
    ("qwen3:8b", "about 5 GB"),
    ("gpt-oss:20b", "about 14 GB"),
    ("qwen3-coder:30b", "about 19 GB"),
];

impl Attempt<'_> {
    /// Its id.
    pub(super) async fn choose_model(&self) -> Result<String, Setback> {
        let (listed, can_pull) = (self.list().await?, self.models.can_pull(&self.provider));
        match &listed[..] {
            [] if can_pull => return self.pull().await,
            [only] if !can_pull && self.address.is_some() => return Ok(only.id.clone()),
            _ => {}
        }
        let options = listed
            .iter()
            .map(|it| Choice::new(&it.id, it.facts.summary()));
        let download = can_pull.then(|| Choice::new("Download another", "from Ollama's library"));
        let choices = Choices::from_iter(options.chain(download))
            .on(&self.current_id().unwrap_or_default())
            .with_text();
        let title = format!(
            "{}: choose a model, or type its id",
            title_of(&self.provider)
        );
        match self.run.pick(&title, choices).await {
            Pick::Chosen(index, _) if index == listed.len() => self.pull().await,
            Pick::Chosen(_, id) | Pick::Typed(id) => Ok(id),
            Pick::Instead(_) => Err(Setback::Declined),
        }
    }

    fn current_id(&self) -> Option<String> {
        let model = self.run.session.setup().model()?;
        let (provider, id) = model.split_once(':')?;
        (provider == self.provider).then(|| id.to_owned())
    }

    /// The best first choice comes first.
    async fn list(&self) -> Result<Vec<Listed>, Setback> {
        let title = title_of(&self.provider);
        self.run.show_step(format!("Asking {title} for its models"));
        let default = BuiltIn::named(&self.provider).and_then(|it| it.default_model);
        let mut listed = match self.models.list(&self.provider).await {
            Ok(listed) => listed,
            Err(ServerError::NotOffered(_)) => {
                let known = self.current_id().or(default.map(str::to_owned));
                Vec::from_iter(known.map(Listed::from))
            }
            Err(ServerError::KeyRejected(problem)) => return Err(Setback::KeyRejected(problem)),
            Err(error) => return Err(Setback::failed(error)),
        };
        listed.sort_by_key(|it| (Some(&*it.id) != default, it.facts.tools == Some(false)));
        Ok(listed)
    }

    async fn pull(&self) -> Result<String, Setback> {
        let choices =
            Choices::from_iter(TO_PULL.map(|(id, size)| Choice::new(id, size))).with_text();
        let title = "Choose a model to download, or type its name";
        let (Pick::Chosen(_, id) | Pick::Typed(id)) = self.run.pick(title, choices).await else {
            return Err(Setback::Declined);
        };
        self.run.show_step(format!("Downloading {id}"));
        let show = |PullProgress { completed, total }| {
            let Some(percent) = completed.saturating_mul(100).checked_div(total) else {
                return;
            };
            let text = format!("Downloading {id}, {:.1} GB", total as f64 / 1e9);
            (self.run.session).progress(NAME, text, percent.try_into().ok());
        };
        let pulled = self.models.pull(&self.provider, &id, show).await;
        pulled.map(|()| id).map_err(Setback::failed)
    }
}
