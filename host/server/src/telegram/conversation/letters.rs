//! Starts on a letter, or takes one up where a restart left it.

use std::{sync::Arc, time::Duration};

use agent_protocol::{Message, Reply, Request};
use agent_runtime::Error;
use tokio::time::timeout;

use super::{Conversation, Stage};
use crate::telegram::{
    ledger::{ChatState, Letter},
    markdown, prompts,
};

/// An album comes as one update for each photo, and only a pause tells that it is whole.
const ALBUM_PAUSE: Duration = Duration::from_secs(2);

impl Conversation {
    /// If not, the inbox has changed and calls for another look.
    pub(super) async fn is_whole(&self, letter: &Letter) -> bool {
        let is_last = self.chat.read(|chat| chat.inbox.len() == 1);
        if letter.album.is_none() || !is_last {
            return true;
        }
        let more = self.chat.until(|chat| {
            let mut letters = chat.inbox.iter();
            letters.any(|it| it.id != letter.id || it.images != letter.images)
        });
        timeout(ALBUM_PAUSE, more).await.is_err()
    }

    pub(super) async fn begin(&mut self, letter: &Letter) -> Result<(), Error> {
        let command = letter.command();
        if let Some((name, _)) = &command
            && ["reset", "new", "clear"].contains(&name.as_str())
        {
            self.close().await;
            return self.chat.change(|chat| {
                chat.session = None;
                chat.say("This is a new conversation.");
                chat.finish();
            });
        }
        let passed_on = self.chat.change(|chat| {
            let before = chat.replies;
            chat.replies.get_or_insert(0);
            before
        })?;
        let history = match self.open().await? {
            Ok(history) => history,
            Err(error) => return self.finish(format!("I could not take that: {error}.")),
        };
        let request = match (command, passed_on) {
            (Some((name, _)), _) if name == "help" || name == "start" => {
                let commands = self.status.as_ref().map(|status| &*status.commands);
                return self.finish(prompts::help(commands.unwrap_or_default()));
            }
            (Some((name, _)), Some(_)) => {
                return self.finish(format!(
                    "I was restarted during /{name}, so it may not have finished. \
                     Send it again if you need to."
                ));
            }
            (Some((name, arguments)), None) => {
                let commands = self.status.iter().flat_map(|status| &status.commands);
                let mut names = commands.map(|command| &command.name);
                let known = names.find(|known| known.eq_ignore_ascii_case(&name));
                let name = known.cloned().unwrap_or(name);
                Request::Command { name, arguments }
            }
            (None, Some(count)) if let Some(sequel) = letter.sequel(&history) => {
                if self.catch_up(sequel, count)? {
                    return Ok(());
                }
                Request::Prompt(prompts::resumption())
            }
            (None, _) => tokio::select! {
                prompt = letter.prompt(&self.api) => match prompt {
                    Ok(prompt) => Request::Prompt(prompt),
                    Err(problem) => return self.finish(problem),
                },
                // A download can take long, and waits out an outage.
                () = self.chat.until(ChatState::has_stop) => return Ok(()),
            },
        };
        self.send(request);
        self.work_until_idle(Stage::Sent);
        Ok(())
    }

    /// Passes on the replies that a restart kept from the user. Returns whether they end the turn.
    fn catch_up(&self, sequel: &[Arc<Message>], passed_on: usize) -> Result<bool, Error> {
        let replies = sequel.iter().filter_map(|message| match &**message {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        });
        let last = replies.clone().next_back();
        let is_over = last.is_some_and(|reply| reply.calls().next().is_none());
        let texts = Vec::from_iter(replies.map(Reply::text).filter(|text| !text.is_empty()));
        self.chat.change(|chat| {
            chat.replies = Some(texts.len());
            for text in texts.iter().skip(passed_on) {
                chat.say(markdown::render(text));
            }
            if is_over {
                chat.finish();
            }
            is_over
        })
    }
}
