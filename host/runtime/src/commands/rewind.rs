//! `/rewind`, `/undo` and `/diff`.

use agent_core::Hold;
use agent_protocol::{Answer, Choice, Choices, Expected};

use super::{Pick, Run};
use crate::{
    Error,
    sessions::rewind::{self, Before, Only, Rewind, Vault},
};

const HALVES: [(&str, Option<Only>); 3] = [
    ("Both", None),
    ("Only the conversation", Some(Only::Conversation)),
    ("Only the files", Some(Only::Files)),
];

impl Run<'_> {
    pub(super) async fn rewind(&self, typed: &str) -> Result<String, Error> {
        let _hold = self.hold().await?;
        let (typed, only) = split_half(typed);
        let before = match typed {
            "" => match self.pick_moment().await {
                Ok(before) => before,
                Err(text) => return Ok(text),
            },
            typed => typed.parse()?,
        };
        self.go_back(before, only).await
    }

    pub(super) async fn undo(&self, typed: &str) -> Result<String, Error> {
        let ("", only) = split_half(typed) else {
            return Err(Error::usage(
                "Write /undo, /undo files or /undo conversation. For an earlier turn, use /rewind.",
            ));
        };
        let _hold = self.hold().await?;
        let last = self.session.history().turns().len();
        self.go_back(Before::Turn(last), only).await
    }

    pub(super) async fn diff(&self, typed: &str) -> Result<String, Error> {
        let files = match typed {
            "" => self.session.history().first_files(),
            typed => {
                typed
                    .parse::<Before>()?
                    .find(&self.session.history())?
                    .files
            }
        };
        rewind::diff(&self.vault(), &files).await
    }

    fn vault(&self) -> Vault {
        Vault::new(&self.loader.plugins.place, &self.loader.settings())
    }

    async fn hold(&self) -> Result<Hold, Error> {
        let busy = || Error::usage("A turn is running. Wait for it, or interrupt it first.");
        self.session.hold().await.ok_or_else(busy)
    }

    /// An error is the text that the command ends with.
    async fn pick_moment(&self) -> Result<Before, String> {
        let turns = rewind::turns(&self.session.history());
        let turns = turns.into_iter().enumerate().rev();
        let mut moments = Vec::from_iter(turns.map(|(index, [number, title])| {
            (Before::Turn(index + 1), format!("{number}. {title}"))
        }));
        if !self.session.history().rewinds().is_empty() {
            moments.push((Before::Rewind(1), "The last rewind".to_owned()));
        }
        if moments.is_empty() {
            return Err("This session has no turn to take back.".to_owned());
        }
        let options = moments.iter().map(|(_, label)| Choice::from(label.clone()));
        let choices = Choices::from_iter(options);
        match self.pick("Go back to before", choices).await {
            Pick::Chosen(index, _) => Ok(moments[index].0),
            Pick::Typed(_) => Err(String::new()),
            Pick::Instead(text) => Err(text),
        }
    }

    async fn go_back(&self, before: Before, only: Option<Only>) -> Result<String, Error> {
        let mut rewind = Rewind::new(self.vault(), &self.session.history(), before)?.only(only);
        if self.session.attended() {
            match self.confirm_rewind(rewind).await? {
                Some(confirmed) => rewind = confirmed,
                None => return Ok(String::new()),
            }
        }
        // An open sandbox holds the protected names, which a restore may need.
        self.session.setup().source.rest().await;
        // Afresh, so that what changed while the question was open is saved too.
        let plan = rewind.plan().await?;
        if plan.is_empty() {
            return Ok(plan.preview());
        }
        let recorded = plan.record(&mut self.session.history());
        if rewind.moves_conversation() {
            self.session.redraw();
        }
        recorded?;
        if let Some(prompt) = rewind.prompt().filter(|_| self.session.attended()) {
            self.session.draft(prompt);
        }
        plan.finish("/rewind undo").await
    }

    fn word_on_jobs(&self) -> &'static str {
        let jobs = self.session.background_jobs();
        match jobs.iter().any(|job| job.ending().is_none()) {
            true => "Background jobs go on running, and may change files again. See /jobs.\n",
            false => "",
        }
    }

    /// As much of it as the user wants.
    async fn confirm_rewind(&self, rewind: Rewind) -> Result<Option<Rewind>, Error> {
        let (text, has_halves) = match rewind.plan().await {
            Ok(plan) if plan.is_empty() => return Ok(Some(rewind)),
            Ok(plan) => {
                let has_halves = plan.changes_files() && rewind.moves_conversation();
                // What follows a long list is out of sight.
                (self.word_on_jobs().to_owned() + &plan.preview(), has_halves)
            }
            Err(error) if rewind.moves_conversation() => {
                let question = format!("{error}\n\nRewind only the conversation?");
                let is_wanted = self.ask(question, Expected::Yes).await == Some(Answer::Yes);
                return Ok(is_wanted.then(|| rewind.only(Some(Only::Conversation))));
            }
            Err(error) => return Err(error),
        };
        let expected = match has_halves {
            true => Expected::Choice(Choices::from_iter(HALVES.map(|(it, _)| it.to_owned()))),
            false => Expected::Yes,
        };
        Ok(match self.ask(text, expected).await {
            Some(Answer::Yes) => Some(rewind),
            Some(Answer::Choice { index }) => HALVES.get(index).map(|(_, it)| rewind.only(*it)),
            _ => None,
        })
    }
}

/// Takes `files` or `conversation` off the end.
fn split_half(typed: &str) -> (&str, Option<Only>) {
    let (rest, last) = typed.rsplit_once(' ').unwrap_or(("", typed));
    match &*last.to_lowercase() {
        "files" => (rest.trim(), Some(Only::Files)),
        "conversation" => (rest.trim(), Some(Only::Conversation)),
        _ => (typed, None),
    }
}
