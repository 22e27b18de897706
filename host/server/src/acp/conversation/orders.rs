//! What the editor asks of a session, and how its user answers a question.

use agent_client_protocol::{Error, is_incoming_transport_closed, v1::schema as acp};
use agent_protocol::{Answer, Level, Mode, Part, Prompt, Request, split_command};
use futures::FutureExt;

use super::Conversation;
use crate::acp::{
    Responder, invalid, prompt, questions::Response, refuse, respond, selectors::instead_of,
};

pub(in crate::acp) enum Order {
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

impl Conversation {
    pub(super) fn obey(&mut self, order: Order) {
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

    pub(super) fn menus(&self, mode: Mode) -> acp::SetSessionConfigOptionResponse {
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

    pub(super) fn take_response(&mut self, response: Result<Response, Error>) {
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
}
