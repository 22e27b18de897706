//! Serves a front end's requests for one session.

use std::{collections::VecDeque, pin::pin, sync::Arc};

use agent_protocol::{Event, Part, Request};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{Session, turn::Turn};

pub struct Engine {
    session: Arc<Session>,
    requests: mpsc::UnboundedReceiver<Request>,
    prompts: VecDeque<Vec<Part>>,
    /// Cancels the running turn.
    cancel: CancellationToken,
    connected: bool,
}

impl Engine {
    pub fn new(session: Arc<Session>, requests: mpsc::UnboundedReceiver<Request>) -> Self {
        Self {
            session,
            requests,
            prompts: VecDeque::new(),
            cancel: CancellationToken::new(),
            connected: true,
        }
    }

    /// Runs until the front end drops its requests.
    pub async fn run(mut self) {
        while self.connected {
            match self.prompts.pop_front() {
                Some(prompt) => self.run_turn(prompt).await,
                None => self.serve_request().await,
            }
        }
    }

    async fn run_turn(&mut self, prompt: Vec<Part>) {
        self.cancel = CancellationToken::new();
        let mut turn = pin!(Turn::new(self.session.clone(), self.cancel.clone()).run(prompt));
        let outcome = loop {
            tokio::select! {
                outcome = &mut turn => break outcome,
                () = self.serve_request(), if self.connected => {}
            }
        };
        self.session.emit(Event::TurnEnded(outcome));
    }

    async fn serve_request(&mut self) {
        let request = self.requests.recv().await;
        self.connected = request.is_some();
        match request.unwrap_or(Request::Cancel) {
            Request::Prompt { content } => self.prompts.push_back(content),
            Request::Answer { id, answer } => self.session.answer(id, answer),
            Request::SetMode { mode } => self.session.set_mode(mode),
            Request::Cancel => {
                self.prompts.clear();
                self.cancel.cancel();
            }
        }
    }
}
