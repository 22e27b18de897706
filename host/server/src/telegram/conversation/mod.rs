//! One user's session: letters go in one at a time, and events come out as messages.

mod answers;
mod events;
mod letters;

use std::{sync::Arc, time::Duration};

use agent_protocol::{Event, Message, Request, Status};
use agent_runtime::{Agent, Error, Session, SessionChoice};
use futures::future::OptionFuture;
use serde_json::json;
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{MissedTickBehavior, interval},
};
use tokio_util::sync::CancellationToken;

use super::{
    api::Api,
    intake::Press,
    ledger::{Chat, ChatState},
    questions::OpenQuestion,
    text::Text,
};

/// Telegram shows "typing" for five seconds.
const TYPING: Duration = Duration::from_secs(4);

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
