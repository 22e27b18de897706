//! One user's session: letters go in one at a time, and events come out as messages.

use std::{sync::Arc, time::Duration};

use agent_protocol::{Answer, Event, Message, Outcome, Reply, Request, Status, StopReason};
use agent_runtime::{Agent, Error, Session, SessionChoice};
use futures::future::OptionFuture;
use serde_json::json;
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{MissedTickBehavior, interval, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    api::Api,
    intake::Press,
    ledger::{Chat, ChatState, Letter},
    markdown, prompts,
    questions::OpenQuestion,
    text::Text,
};

/// Telegram shows "typing" for five seconds.
const TYPING: Duration = Duration::from_secs(4);
/// An album comes as one update for each photo, and only a pause tells that it is whole.
const ALBUM_PAUSE: Duration = Duration::from_secs(2);
/// The data of the button that records an answer.
const ANSWERED: &str = "answered";

pub(super) struct Conversation {
    agent: Agent,
    api: Api,
    chat: Chat,
    session: Option<Session>,
    status: Option<Status>,
    question: Option<OpenQuestion>,
    stage: Stage,
    /// How often the engine was asked to say when it is idle. Only the last answer counts.
    waits: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Idle,
    /// The engine has the first letter, but a turn that a plugin started may come before it.
    Sent,
    /// The replies from here on answer the first letter.
    Answering,
    Stopping,
}

impl Conversation {
    pub(super) fn new(agent: Agent, api: Api, chat: Chat) -> Self {
        Self {
            agent,
            api,
            chat,
            session: None,
            status: None,
            question: None,
            stage: Stage::Idle,
            waits: 0,
        }
    }

    /// Once `stopping`, it takes no more letters. An error means that the ledger cannot be saved.
    pub(super) async fn run(
        mut self,
        mut presses: UnboundedReceiver<Press>,
        stopping: &CancellationToken,
    ) -> Result<(), Error> {
        let mut typing = interval(TYPING);
        typing.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if stopping.is_cancelled() && self.stage == Stage::Idle {
                self.close().await;
                return Ok(());
            }
            self.advance().await?;
            let is_working = self.stage != Stage::Idle && self.question.is_none();
            let event = OptionFuture::from(self.session.as_mut().map(Session::next_event));
            tokio::select! {
                Some(event) = event => match event {
                    Some(event) => self.show(event)?,
                    None => self.lose_session()?,
                },
                Some(press) = presses.recv() => self.press(&press),
                () = self.chat.changed() => {}
                _ = typing.tick(), if is_working => self.show_typing(),
                () = stopping.cancelled(), if self.stage == Stage::Idle => {}
            }
        }
    }

    /// Does what the inbox calls for now.
    async fn advance(&mut self) -> Result<(), Error> {
        if self.stage == Stage::Stopping {
            return Ok(());
        }
        if self.chat.read(ChatState::has_stop) {
            return self.stop();
        }
        if self.question.is_some() {
            return self.take_typed_answer();
        }
        match self.chat.read(|chat| chat.inbox.front().cloned()) {
            Some(letter) if self.stage == Stage::Idle && self.is_whole(&letter).await => {
                self.begin(&letter).await
            }
            _ => Ok(()),
        }
    }

    /// If not, the inbox has changed and calls for another look.
    async fn is_whole(&self, letter: &Letter) -> bool {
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

    async fn begin(&mut self, letter: &Letter) -> Result<(), Error> {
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

    /// Returns the history, if the session was not open yet. The inner error is for the user.
    async fn open(&mut self) -> Result<Result<Vec<Arc<Message>>, Error>, Error> {
        if self.session.is_some() {
            return Ok(Ok(Vec::new()));
        }
        let (id, mode) = self.chat.read(|chat| (chat.session.clone(), chat.mode));
        let choice = id.map_or(SessionChoice::New, SessionChoice::Id);
        let session = match self.agent.open(choice).await {
            Ok(session) => self.session.insert(session),
            Err(error) => return Ok(Err(error)),
        };
        let mut opening = Vec::new();
        while !matches!(opening.last(), Some(Event::Status(_)))
            && let Some(event) = session.next_event().await
        {
            opening.push(event);
        }
        let history = opening.iter().find_map(|event| match event {
            Event::Session { history, .. } => Some(history.clone()),
            _ => None,
        });
        opening.into_iter().try_for_each(|it| self.show(it))?;
        if let Some(mode) = mode {
            self.send(Request::SetMode { mode });
        }
        Ok(Ok(history.unwrap_or_default()))
    }

    async fn close(&mut self) {
        (self.status, self.question) = (None, None);
        if let Some(session) = self.session.take() {
            session.requests().send(Request::Cancel);
            session.close().await;
        }
    }

    fn lose_session(&mut self) -> Result<(), Error> {
        (self.session, self.status, self.question) = (None, None, None);
        match std::mem::replace(&mut self.stage, Stage::Idle) {
            Stage::Idle | Stage::Stopping => Ok(()),
            _ => self.finish("The session closed before it had answered. Send that again."),
        }
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.send(Request::Cancel);
        if self.stage == Stage::Idle {
            return self.chat.change(drop_until_stop);
        }
        self.work_until_idle(Stage::Stopping);
        Ok(())
    }

    fn work_until_idle(&mut self, stage: Stage) {
        self.stage = stage;
        self.waits += 1;
        self.send(Request::WhenIdle { id: self.waits });
    }

    fn show(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Session { session_id, .. } => {
                self.chat.change(|chat| chat.session = Some(session_id))?;
            }
            Event::Status(status) => {
                let mode = status.mode;
                if self
                    .status
                    .replace(status)
                    .is_some_and(|it| it.mode != mode)
                {
                    self.chat.change(|chat| chat.mode = Some(mode))?;
                }
            }
            Event::TurnStarted { content }
                if self.stage == Stage::Sent && prompts::is_from_chat(&content) =>
            {
                self.stage = Stage::Answering;
            }
            Event::Reply(reply) if !reply.text().is_empty() => self.chat.change(|chat| {
                if self.stage == Stage::Answering {
                    chat.replies = chat.replies.map(|count| count + 1);
                }
                chat.say(markdown::render(&reply.text()));
            })?,
            Event::Question { id, question } => {
                let latest = self.chat.read(|chat| chat.inbox.back().map(|it| it.id));
                let question = OpenQuestion::new(id, question, latest.unwrap_or(0));
                self.chat.change(|it| it.outbox.extend(question.pieces()))?;
                self.question = Some(question);
            }
            Event::QuestionClosed { id } => _ = self.question.take_if(|open| open.id == id),
            Event::Notice { text, .. } => self.chat.say(text)?,
            Event::CommandEnded { text, .. } if !text.is_empty() => self.chat.say(report(&text))?,
            Event::CompactionEnded {
                tokens_after: Some(_),
                ..
            } => self.chat.say("I shortened the conversation.")?,
            Event::TurnEnded(outcome) => {
                if let Some(remark) = remark(&outcome) {
                    self.chat.say(remark)?;
                }
            }
            Event::Idle { id, .. } if id == self.waits => {
                match std::mem::replace(&mut self.stage, Stage::Idle) {
                    Stage::Stopping => self.chat.change(drop_until_stop)?,
                    _ => self.chat.change(ChatState::finish)?,
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_typed_answer(&mut self) -> Result<(), Error> {
        let Some(question) = &mut self.question else {
            return Ok(());
        };
        let is_new = |letter: &&Letter| letter.id > question.after;
        let Some(letter) = self.chat.read(|it| it.inbox.iter().find(is_new).cloned()) else {
            return Ok(());
        };
        question.after = letter.id;
        let is_text = letter.images.is_empty() && letter.command().is_none();
        let Some(answer) = question.typed(&letter.text).filter(|_| is_text) else {
            let hint = "That waits its turn. First answer the question above, or /stop.";
            return self.chat.say(hint);
        };
        self.chat
            .change(|chat| chat.inbox.retain(|other| other.id != letter.id))?;
        self.answer(answer);
        Ok(())
    }

    fn press(&mut self, press: &Press) {
        let mut receipt = json!({ "callback_query_id": press.id });
        let mut keyboard = json!([]);
        match (self.question.as_ref()).and_then(|it| it.pressed(&press.data)) {
            Some((label, answer)) => {
                self.answer(answer);
                keyboard = json!([[{ "text": format!("✓ {label}"), "callback_data": ANSWERED }]]);
            }
            None => receipt["text"] = "That question is no longer open.".into(),
        }
        self.api.call_aside("answerCallbackQuery", receipt);
        if press.data != ANSWERED {
            let edit = json!({
                "chat_id": self.chat.user,
                "message_id": press.message_id(),
                "reply_markup": { "inline_keyboard": keyboard },
            });
            self.api.call_aside("editMessageReplyMarkup", edit);
        }
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(OpenQuestion { id, .. }) = self.question.take() {
            self.send(Request::Answer { id, answer });
        }
    }

    fn show_typing(&self) {
        if self.api.paused_until().is_none() {
            let action = json!({ "chat_id": self.chat.user, "action": "typing" });
            self.api.call_aside("sendChatAction", action);
        }
    }

    fn send(&self, request: Request) {
        if let Some(session) = &self.session {
            session.requests().send(request);
        }
    }

    /// Answers the first letter without the engine.
    fn finish(&self, text: impl Into<Text>) -> Result<(), Error> {
        self.chat.change(|chat| {
            chat.say(text);
            chat.finish();
        })
    }
}

fn drop_until_stop(chat: &mut ChatState) {
    let before = chat.inbox.iter().take_while(|it| !it.is_stop()).count();
    let waiting = before.saturating_sub(chat.replies.take().is_some().into());
    chat.inbox.drain(..chat.inbox.len().min(before + 1));
    chat.say(match waiting {
        0 => "Stopped.".to_owned(),
        1 => "Stopped, and dropped the message that was waiting.".to_owned(),
        _ => format!("Stopped, and dropped the {waiting} messages that were waiting."),
    });
}

/// Commands lay out their longer results in columns.
fn report(result: &str) -> Text {
    if !result.contains('\n') {
        return result.into();
    }
    let mut text = Text::default();
    text.push_block(result, "");
    text
}

/// What the replies themselves have not told.
fn remark(outcome: &Outcome) -> Option<String> {
    match outcome.stop_reason {
        StopReason::Cancelled => None,
        StopReason::Error => Some(format!("That failed: {}", outcome.text)),
        StopReason::EndTurn => {
            let is_silent = outcome.text.trim().is_empty();
            is_silent.then(|| "The model ended with no answer.".to_owned())
        }
        other => other.explanation().map(str::to_owned),
    }
}
