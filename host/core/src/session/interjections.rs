//! The user's messages that wait for the running turn's next step.

use agent_protocol::{Event, Prompt};

use super::{Session, Work, lock};

impl Session {
    pub(crate) fn interject(&self, id: u64, prompt: Prompt) {
        lock(&self.interjections).push((id, prompt));
        // For a turn that ends before it takes the message, or has ended already.
        self.queue.add(Work::Interjections);
    }

    /// Withdraws one, or else all.
    pub(crate) fn take_back(&self, wanted: Option<u64>) {
        let is_meant = |(id, _): &mut (u64, Prompt)| wanted.is_none_or(|wanted| wanted == *id);
        for (id, _) in lock(&self.interjections).extract_if(.., is_meant) {
            self.emit(Event::Dequeued { id, sent: false });
        }
    }

    pub(crate) fn has_interjections(&self) -> bool {
        !lock(&self.interjections).is_empty()
    }

    /// The one that has waited longest, which can no longer be taken back.
    pub(crate) fn next_interjection(&self) -> Option<Prompt> {
        let mut waiting = lock(&self.interjections);
        let (id, prompt) = (!waiting.is_empty()).then(|| waiting.remove(0))?;
        self.emit(Event::Dequeued { id, sent: true });
        Some(prompt)
    }
}
