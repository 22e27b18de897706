//! One open session: the editor's orders become requests, and its events become updates.

use std::{mem::take, time::SystemTime};

use agent_client_protocol::{
    Error, ErrorCode, is_incoming_transport_closed,
    v1::schema::{self as acp, StopReason as Stop},
};
use agent_protocol::{
    Answer, Event, Level, Mode, Outcome, Part, Prompt, Request, StopReason, split_command,
};
use agent_runtime::{Place, Session, sessions::Sessions};
use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, OptionFuture},
    stream::FuturesUnordered,
};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use super::{
    Connection, Responder,
    calls::Calls,
    editor::{Abilities, Editor},
    failed, invalid,
    opening::Opening,
    prompt,
    questions::{self, Card, Pending, Response},
    refuse, respond,
    selectors::{Selectors, instead_of},
    transcript::Transcript,
};

pub(super) enum Order {
    Prompt(Vec<acp::ContentBlock>, Responder),
    Mode(acp::SessionModeId, Responder),
    Select(
        acp::SessionConfigId,
        acp::SessionConfigOptionValue,
        Responder,
    ),
    Cancel,
    Close,
}

pub(super) struct Conversation {
    session: Session,
    place: Place,
    /// As the editor last heard it.
    title: String,
    view: Transcript,
    selectors: Selectors,
    work: Work,
    /// The id of the latest prompt.
    serial: u64,
    /// The commands that the editor's menus started, each with whom to tell.
    selections: Vec<(String, Responder)>,
    asked: Option<Asked>,
    response: Option<Pending>,
}

/// The prompts that wait for the engine to be idle. To an editor, all until then is one turn.
#[derive(Default)]
struct Work {
    prompts: Vec<Responder>,
    /// Each ends if the editor cancels that prompt by its request's id.
    withdrawals: FuturesUnordered<BoxFuture<'static, ()>>,
    is_cancelled: bool,
    /// That of the last turn.
    outcome: Option<Outcome>,
}

/// The open question.
struct Asked {
    id: u64,
    card: Option<Card>,
    takes_next_message: bool,
}

impl Conversation {
    /// Answers the request that opened the session.
    pub(super) fn begin(
        opening: Opening,
        connection: Connection,
        abilities: Abilities,
        responder: Responder,
    ) -> Self {
        let id = opening.id();
        let editor = Editor::new(connection, id.clone(), abilities);
        let calls = Calls::new(opening.place.clone());
        let mut view = Transcript::new(editor, calls, &opening.history);
        if opening.replays {
            view.replay(&opening.history);
        }
        let selectors = opening.selectors;
        let (modes, options) = (selectors.modes(), selectors.options(selectors.status.mode));
        if opening.is_new {
            let response = acp::NewSessionResponse::new(id).modes(modes);
            respond(responder, Ok(response.config_options(options)));
        } else {
            // A resumed session's has the same fields.
            let response = acp::LoadSessionResponse::new().modes(modes);
            respond(responder, Ok(response.config_options(options)));
        }
        view.editor.send(selectors.commands());
        if selectors.status.is_scripted() {
            let notice = "The replies are scripted. No model writes them.";
            view.editor.notify(Level::Info, notice);
        }
        let mut conversation = Self {
            session: opening.session,
            place: opening.place,
            title: String::new(),
            view,
            selectors,
            work: Work::default(),
            serial: 0,
            selections: Vec::new(),
            asked: None,
            response: None,
        };
        for event in opening.backlog {
            conversation.follow(event);
        }
        conversation
    }

    /// Ends when the session is saved, and free to be opened again.
    pub(super) async fn serve(
        mut self,
        orders: &mut UnboundedReceiver<Order>,
        leaving: &CancellationToken,
    ) {
        let mut is_open = true;
        loop {
            let order = tokio::select! {
                event = self.session.next_event() => {
                    let Some(event) = event else { break };
                    self.follow(event);
                    continue;
                }
                Some(response) = OptionFuture::from(self.response.as_mut()) => {
                    self.take_response(response);
                    continue;
                }
                order = orders.recv(), if is_open => order.unwrap_or(Order::Close),
                Some(()) = self.work.withdrawals.next() => Order::Cancel,
                () = leaving.cancelled(), if is_open => Order::Close,
            };
            is_open &= !matches!(order, Order::Close);
            self.obey(order);
        }
        self.work.is_cancelled = true;
        self.end_work();
    }

    fn send(&self, request: Request) {
        self.session.requests().send(request);
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Prompt(blocks, responder) => match prompt::from_blocks(blocks) {
                Ok(prompt) => self.start_work(prompt, responder),
                Err(error) => refuse(responder, error),
            },
            Order::Mode(name, responder) => {
                let set = self.set_mode(&name.0);
                respond(responder, set.map(|_| acp::SetSessionModeResponse::new()));
            }
            Order::Select(option, value, responder) => {
                let value = value.as_value_id().map(ToString::to_string);
                self.select(&option.0, value.unwrap_or_default(), responder);
            }
            Order::Cancel => {
                self.work.is_cancelled = !self.work.prompts.is_empty();
                self.send(Request::Cancel);
            }
            Order::Close => {
                self.obey(Order::Cancel);
                self.send(Request::Close);
            }
        }
    }

    fn set_mode(&self, name: &str) -> Result<Mode, Error> {
        let mode = name.parse::<Mode>().map_err(invalid)?;
        self.send(Request::SetMode { mode });
        Ok(mode)
    }

    fn select(&mut self, option: &str, value: String, responder: Responder) {
        if option == "mode" {
            let mode = self.set_mode(&value);
            respond(responder, mode.map(|mode| self.menus(mode)));
        } else if self.selectors.offers(option, &value) {
            self.selections.push((option.to_owned(), responder));
            let (name, arguments) = (option.to_owned(), value);
            self.send(Request::Command { name, arguments });
        } else {
            let problem = format!("No option `{option}` has the value `{value}`.");
            refuse(responder, invalid(problem));
        }
    }

    fn menus(&self, mode: Mode) -> acp::SetSessionConfigOptionResponse {
        acp::SetSessionConfigOptionResponse::new(self.selectors.options(mode))
    }

    fn start_work(&mut self, prompt: Prompt, responder: Responder) {
        // Those that were cancelled must not share this one's ending.
        if self.work.is_cancelled {
            self.end_work();
        }
        self.serial += 1;
        self.view.editor.start_afresh();
        let cancellation = responder.cancellation();
        let withdrawal = async move { cancellation.cancelled().await };
        self.work.withdrawals.push(withdrawal.boxed());
        self.work.prompts.push(responder);
        self.deliver(prompt);
        self.send(Request::WhenIdle { id: self.serial });
    }

    /// Runs a message as a command, answers the open question with it, or gives it to the model.
    fn deliver(&mut self, prompt: Prompt) {
        let text = Part::join(&prompt.content);
        let command = split_command(&text).filter(|(name, _)| self.selectors.has_command(name));
        let is_answer = self.asked.as_ref().is_some_and(|it| it.takes_next_message);
        if command.is_none() && !is_answer {
            let id = self.serial;
            return self.send(Request::Interject { id, prompt });
        }
        if prompt
            .content
            .iter()
            .any(|it| !matches!(it, Part::Text { .. }))
        {
            let warning = "A command or an answer takes only text, so the rest was left out.";
            self.view.editor.notify(Level::Warning, warning);
        }
        let Some((name, arguments)) = command else {
            return self.answer(Answer::Text { text });
        };
        if is_answer {
            self.answer(Answer::No { reason: None });
        }
        if let Some(advice) = instead_of(name) {
            let refusal = format!("/{name} does not work in an editor. {advice}");
            return self.view.editor.say(&refusal);
        }
        let (name, arguments) = (name.to_owned(), arguments.to_owned());
        self.send(Request::Command { name, arguments });
    }

    fn end_work(&mut self) {
        let work = take(&mut self.work);
        let stop = match &work.outcome {
            _ if work.is_cancelled => Ok(Stop::Cancelled),
            Some(outcome) => stop_of(outcome),
            None => Ok(Stop::EndTurn),
        };
        for responder in work.prompts {
            respond(responder, stop.clone().map(acp::PromptResponse::new));
        }
    }

    fn follow(&mut self, event: Event) {
        match event {
            Event::Idle { id, .. } if id == self.serial => {
                self.show_title();
                self.end_work();
            }
            Event::Status(status) => {
                let updates = self.selectors.change_to(status);
                self.view.send_all(updates);
            }
            Event::Session { session_id, .. } if *session_id != *self.view.editor.session.0 => {
                let notice = format!("This conversation goes on as the session {session_id}.");
                self.view.editor.notify(Level::Info, &notice);
            }
            Event::Question { id, question } => {
                let (response, card) = questions::ask(question, &mut self.view);
                self.response = Some(response);
                self.asked = Some(Asked {
                    id,
                    card,
                    takes_next_message: false,
                });
            }
            Event::QuestionClosed { .. } => _ = self.close_question(false),
            Event::CommandEnded {
                name,
                text,
                is_error,
            } => self.end_command(&name, &text, is_error),
            Event::TurnEnded(outcome) => {
                self.view.end_turn();
                match (outcome.stop_reason, self.work.prompts.is_empty()) {
                    (StopReason::Error, true) => {
                        self.view.editor.notify(Level::Error, &outcome.text)
                    }
                    // A cancelled turn may end after the next prompt has come.
                    (_, true) | (StopReason::Cancelled, _) => {}
                    (_, false) => self.work.outcome = Some(outcome),
                }
            }
            event => self.view.show(event),
        }
    }

    fn show_title(&mut self) {
        let id = self.session.id().to_owned();
        let summary = Sessions(&self.place).summary(id, SystemTime::now());
        if let Some(summary) = summary.ok().flatten().filter(|it| it.title != self.title) {
            self.title.clone_from(&summary.title);
            let update = acp::SessionInfoUpdate::new().title(summary.title);
            self.view
                .editor
                .send(acp::SessionUpdate::SessionInfoUpdate(update));
        }
    }

    fn end_command(&mut self, name: &str, text: &str, is_error: bool) {
        let selection = self.selections.iter().position(|it| it.0 == name);
        match selection.map(|index| self.selections.remove(index).1) {
            Some(responder) if is_error => refuse(responder, failed(text)),
            Some(responder) => respond(responder, Ok(self.menus(self.selectors.status.mode))),
            None => self.view.editor.say(text),
        }
    }

    fn take_response(&mut self, response: Result<Response, Error>) {
        self.response = None;
        match response {
            Ok(Response::Given(answer)) => self.answer(answer),
            Ok(Response::Cancelled) => {
                self.obey(Order::Cancel);
                // One that belongs to no turn would stay open, and hold up every other.
                self.answer(Answer::No { reason: None });
            }
            Ok(Response::ToBeTyped) => {
                if let Some(asked) = &mut self.asked {
                    asked.takes_next_message = true;
                }
                self.view.editor.say("Your next message is the answer.");
                // An editor takes a message only between turns.
                self.end_work();
            }
            // A refusal would let the turn go on for a moment with nobody there.
            Err(error) if is_incoming_transport_closed(&error) => self.obey(Order::Cancel),
            Err(error) => {
                let reason = Some(format!("the editor could not ask them ({error})"));
                self.answer(Answer::No { reason });
            }
        }
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(id) = self.close_question(!matches!(answer, Answer::No { .. })) {
            self.send(Request::Answer { id, answer });
        }
    }

    /// Returns its id, if one was open.
    fn close_question(&mut self, is_accepted: bool) -> Option<u64> {
        self.response = None;
        let asked = self.asked.take()?;
        if let Some(update) = asked.card.and_then(|card| card.close(is_accepted)) {
            self.view.editor.send(update);
        }
        Some(asked.id)
    }
}

fn stop_of(outcome: &Outcome) -> Result<Stop, Error> {
    Ok(match outcome.stop_reason {
        StopReason::EndTurn => Stop::EndTurn,
        StopReason::MaxTurns => Stop::MaxTurnRequests,
        StopReason::MaxTokens => Stop::MaxTokens,
        StopReason::Refusal => Stop::Refusal,
        StopReason::Cancelled => Stop::Cancelled,
        StopReason::Error if outcome.key_rejected => {
            return Err(Error::new(ErrorCode::AUTH_REQUIRED, &outcome.text));
        }
        _ => return Err(failed(&outcome.text)),
    })
}
