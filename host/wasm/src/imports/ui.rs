//! Notices and questions for the user. They are always granted, and always name the plugin.

use std::time::{Duration, Instant};

use agent_protocol::{Answer, Asker, Expected, Inquiry, Level, Question, text::printable};

use super::{
    Error, Imports, Purpose,
    invocation::Quota,
    require_size,
    wit::ui::{self, Host},
};

const MAX_TEXT_BYTES: usize = 8000;
const MAX_DRAFT_BYTES: usize = 1_000_000;
const MAX_OPTIONS: usize = 1000;
/// After this many updates in one call, progress is shown only once in each gap.
const FREE_PROGRESS: u32 = 100;
const PROGRESS_GAP: Duration = Duration::from_millis(50);

impl Host for Imports {
    async fn notify(&mut self, level: ui::Level, text: String) {
        let Ok(call) = self.invocation() else { return };
        let level = match level {
            ui::Level::Info => Level::Info,
            ui::Level::Warning => Level::Warning,
            ui::Level::Error => Level::Error,
        };
        if call.spend(Quota::Notices, 1).is_ok() {
            // Every line is marked, so that none can pass for the agent's own.
            let mark = format!("[{}] ", call.rights.name());
            call.session.notify(
                level,
                mark.clone() + &shown(&text).trim_end().replace('\n', &format!("\n{mark}")),
            );
        }
    }

    async fn progress(&mut self, text: String) {
        let Ok(invocation) = self.invocation() else {
            return;
        };
        let Purpose::Tool { call, .. } = &invocation.purpose else {
            return;
        };
        let (count, last) = invocation.progress.unwrap_or((0, Instant::now()));
        if count < FREE_PROGRESS || last.elapsed() >= PROGRESS_GAP {
            call.progress(shown(&text));
            invocation.progress = Some((count.saturating_add(1), Instant::now()));
        }
    }

    async fn confirm(&mut self, question: String) -> Result<bool, Error> {
        Ok(self.ask(&question, Expected::Yes).await? == Answer::Yes)
    }

    async fn select(
        &mut self,
        question: String,
        options: Vec<String>,
    ) -> Result<Option<u32>, Error> {
        let count = options.len();
        if !(1..=MAX_OPTIONS).contains(&count) {
            return Err(Error::Failed(format!(
                "a choice needs from 1 to {MAX_OPTIONS} options"
            )));
        }
        let options = options.iter().map(|option| shown(option)).collect();
        Ok(
            match self.ask(&question, Expected::Choice(options)).await? {
                Answer::Choice { index } if index < count => index.try_into().ok(),
                _ => None,
            },
        )
    }

    async fn input(&mut self, question: String) -> Result<Option<String>, Error> {
        Ok(match self.ask(&question, Expected::Text).await? {
            Answer::Text { text } => Some(text),
            _ => None,
        })
    }

    async fn draft(&mut self, text: String) -> Result<(), Error> {
        let call = self.invocation()?;
        if !matches!(call.purpose, Purpose::Command) {
            return Err(Error::Refused(
                "only a command can put a draft in the prompt".to_owned(),
            ));
        }
        require_size("a draft", text.len(), MAX_DRAFT_BYTES)?;
        call.spend(Quota::Notices, 1)?;
        call.session.draft(printable(&text));
        Ok(())
    }
}

impl Imports {
    async fn ask(&mut self, text: &str, expected: Expected) -> Result<Answer, Error> {
        let call = self.invocation()?;
        call.require_active("ask the user")?;
        call.spend(Quota::Questions, 1)?;
        let inquiry = Inquiry::new(
            Asker::Plugin(call.rights.name().to_owned()),
            shown(text),
            expected,
        );
        let answer = call
            .clock
            .paused(call.session.ask(Question::Inquiry(inquiry)))
            .await;
        answer.ok_or_else(|| Error::Refused("nobody is here to answer a question".to_owned()))
    }
}

fn shown(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)])
}
