//! Puts questions to the person at the front end, one at a time.

use std::sync::atomic::{AtomicU64, Ordering};

use agent_protocol::{Answer, Event, Question};
use tokio::sync::{Mutex, broadcast, mpsc};

pub(crate) struct Questions {
    last_id: AtomicU64,
    /// Held while a question is open.
    floor: Mutex<()>,
    answers: broadcast::Sender<(u64, Answer)>,
}

impl Questions {
    pub(crate) fn new() -> Self {
        Self {
            last_id: AtomicU64::new(0),
            floor: Mutex::new(()),
            answers: broadcast::Sender::new(16),
        }
    }

    pub(crate) async fn ask(
        &self,
        question: Question,
        events: &mpsc::UnboundedSender<Event>,
    ) -> Answer {
        let _floor = self.floor.lock().await;
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut answers = self.answers.subscribe();
        let _open = Open { id, events };
        _ = events.send(Event::Question { id, question });
        loop {
            if let Ok((answered, answer)) = answers.recv().await
                && answered == id
            {
                return answer;
            }
        }
    }

    /// An answer to a question that is not open is dropped.
    pub(crate) fn answer(&self, id: u64, answer: Answer) {
        _ = self.answers.send((id, answer));
    }
}

/// Closes the question however the wait ends.
struct Open<'a> {
    id: u64,
    events: &'a mpsc::UnboundedSender<Event>,
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        _ = self.events.send(Event::QuestionClosed { id: self.id });
    }
}
