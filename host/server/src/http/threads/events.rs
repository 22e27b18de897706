//! What an engine's events do to its thread.

use std::time::Instant;

use agent_protocol::{Event, Outcome, Request, Status, StopReason};

use super::{
    engine::Engine,
    question::Open,
    state::{Replay, State, Window},
};

const UNANSWERED: &str = "The command asked a question, and no client was attached to answer. \
    Run it with run/stream, and answer there.";

impl State {
    /// `status` is the engine's first, which has the mode of the settings.
    pub(super) fn gain_engine(&mut self, engine: Engine, messages: usize, status: Event) {
        let (mode, after) = (self.chosen_mode, self.log.last_id());
        self.engine = Some(engine);
        self.replay = Replay { messages, after };
        self.take_in(status);
        if let Some(mode) = mode {
            self.chosen_mode = Some(mode);
            self.send(Request::SetMode { mode });
        }
    }

    pub(super) fn take_in(&mut self, mut event: Event) {
        let Some(engine) = &mut self.engine else {
            return;
        };
        match &mut event {
            Event::Idle { id, messages, jobs } => {
                if *id == engine.ticket {
                    engine.has_jobs = *jobs > 0;
                    self.come_to_rest(*messages);
                }
                return;
            }
            Event::Status(status) => {
                let configured = *engine.configured_mode.get_or_insert(status.mode);
                self.chosen_mode = Some(status.mode).filter(|mode| *mode != configured);
                self.status = Some(status.clone());
            }
            &mut Event::Window { used, size } => self.window = Some(Window { used, size }),
            Event::TurnStarted { .. } | Event::CompactionStarted if self.run.is_none() => {
                // If it cannot be had, the turn fails when it saves.
                _ = engine.lease.take_back();
                engine.await_idle();
                self.begin_run(None, None, None);
            }
            // A job that ends gives a notice.
            Event::Notice { .. } if engine.is_idle && engine.has_jobs => engine.await_idle(),
            Event::Added { error, .. } => {
                let Some(caller) = self.adding.take() else {
                    // `TurnStarted` has shown the message, and the outcome will show an error.
                    self.run.iter_mut().for_each(|run| run.is_adding = false);
                    return;
                };
                _ = caller.send(error.clone());
                if error.is_some() {
                    return;
                }
            }
            Event::Title { title } => {
                engine.is_naming = false;
                if title.is_none() || *title == self.title {
                    return;
                }
                self.title.clone_from(title);
            }
            Event::Question { id, question } => {
                let engines_id = std::mem::replace(id, self.log.last_id() + 1);
                self.question = Some(Open {
                    id: *id,
                    question: question.clone(),
                    engines_id,
                    seen: Instant::now(),
                    is_answered: false,
                });
                self.decline_if_unattended();
            }
            Event::QuestionClosed { id } => {
                *id = self.question.take().map_or(*id, |open| open.id);
            }
            _ => {}
        }
        // A run has one result, however many turns it has.
        let is_outcome = matches!(event, Event::TurnEnded(_));
        if !is_outcome {
            self.log.publish(&event);
        }
        if let Some(run) = &mut self.run {
            run.had_turn |= is_outcome;
            run.tally.add(event);
        }
    }

    fn come_to_rest(&mut self, messages: usize) {
        let Some(engine) = &mut self.engine else {
            return;
        };
        if engine.has_moved {
            return engine.close();
        }
        engine.is_idle = true;
        // Before the result, so that whoever has that can open the session.
        engine.lease.lend();
        let id = engine.lease.id().to_owned();
        let had_turn = self.run.as_ref().is_some_and(|run| run.had_turn);
        let has_answered = self.end_run(id) == Some(StopReason::EndTurn);
        // A script has no reply to spare.
        let is_scripted = self.status.as_ref().is_some_and(Status::is_scripted);
        if let Some(engine) = &mut self.engine
            && had_turn
            && has_answered
            && !is_scripted
            && self.title.is_none()
        {
            engine.is_naming = true;
            engine.requests.send(Request::SuggestTitle);
        }
        let after = self.log.last_id();
        self.replay = Replay { messages, after };
        self.last_used = Some(Instant::now());
    }

    fn end_run(&mut self, session_id: String) -> Option<StopReason> {
        let mut run = self.run.take()?;
        // A command takes a no for the user's choice, and would seem to have done its work.
        if run.lacked_client && !run.had_turn {
            let outcome = Outcome::plain(UNANSWERED.to_owned(), StopReason::Error);
            run.tally.add(Event::TurnEnded(outcome));
        }
        let mut outcome = run.tally.total().in_session(session_id);
        if run.is_cancelled && outcome.is_error {
            outcome.stop_reason = StopReason::Cancelled;
        }
        let stop_reason = outcome.stop_reason;
        self.log.publish(&Event::TurnEnded(outcome.clone()));
        if let Some(caller) = run.caller {
            _ = caller.send(outcome);
        }
        Some(stop_reason)
    }

    /// `problem` is there if the engine did not mean to end.
    pub(super) fn lose_engine(&mut self, session_id: String, problem: Option<String>) {
        if let Some((run, text)) = self.run.as_mut().zip(problem) {
            let outcome = Outcome::plain(text, StopReason::Error);
            run.tally.add(Event::TurnEnded(outcome));
        }
        (self.engine, self.question, self.adding) = (None, None, None);
        self.end_run(session_id);
    }
}
