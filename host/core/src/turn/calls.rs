//! Runs the calls of one reply: those that only read side by side, and the others in order.

use agent_protocol::{Message, ToolCall};
use futures::{StreamExt, stream};

use super::{Turn, repeats::Progress};
use crate::{
    Setup,
    gate::{self, Passage},
    images, lock,
};

const MAX_PARALLEL_CALLS: usize = 16;

impl Turn {
    /// Gives every call a result, in the order of the calls.
    pub(super) async fn run_calls(&mut self, setup: &Setup, calls: &[ToolCall]) -> Progress {
        let only_reads = |call: &ToolCall| {
            setup
                .tool(&call.name)
                .is_some_and(|offered| offered.tool().only_reads())
        };
        let batches: Vec<_> = calls
            .chunk_by(|a, b| only_reads(a) && only_reads(b))
            .collect();
        let (session, cancel) = (self.session.clone(), self.cancel.child_token());
        for batch in batches {
            let passages = batch
                .iter()
                .map(|call| gate::pass(&session, setup, call, &cancel));
            let mut passages = stream::iter(Vec::from_iter(passages)).buffered(MAX_PARALLEL_CALLS);
            let mut calls = batch.iter();
            while let Some((passage, call)) = passages.next().await.zip(calls.next()) {
                self.repeats
                    .note(call, &passage.result, setup.spill.folder());
                self.record_result(setup, passage);
            }
            if lock(&session.halt).is_some() {
                cancel.cancel();
            }
        }
        self.repeats.end_round()
    }

    fn record_result(&mut self, setup: &Setup, passage: Passage) {
        let Passage {
            mut result,
            refusal,
            touched,
        } = passage;
        self.refused.extend(refusal);
        images::warn_if_unseen(&result.content, setup, &self.session);
        // These travel with the result, so that the system prompt and its cache stay as they are.
        for target in &touched {
            for part in setup.instructions.governing(target, &self.session) {
                let history = self.session.history();
                let sent = history
                    .messages()
                    .iter()
                    .any(|message| message.parts().contains(&part));
                if !sent && !result.content.contains(&part) {
                    result.content.push(part);
                }
            }
        }
        self.session.history().push(Message::Tool(result));
    }
}
