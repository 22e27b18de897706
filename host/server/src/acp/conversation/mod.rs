//! One open session: the editor's orders become requests, and its events become updates.

mod events;
mod orders;

use std::mem::take;

use agent_client_protocol::{
    Error, ErrorCode,
    v1::schema::{self as acp, StopReason as Stop},
};
use agent_protocol::{Answer, Level, Outcome, Request, StopReason};
use agent_runtime::{Place, Session};
use futures::{
    StreamExt,
    future::{BoxFuture, OptionFuture},
    stream::FuturesUnordered,
};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

pub(super) use self::orders::Order;
use super::{
    Connection, Responder,
    calls::Calls,
    editor::{Abilities, Editor},
    failed,
    opening::Opening,
    questions::{Card, Pending},
    respond,
    selectors::Selectors,
    transcript::Transcript,
};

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
