//! Adds to the system prompt what servers want a model to know.

use std::sync::Arc;

use agent_core::{Instructions, Session, Tier, permissions::Target};
use agent_protocol::{Part, text::shortened};

/// In characters, for all servers together.
const ROOM: usize = 1000;

pub(super) struct Briefing {
    pub(super) usual: Arc<dyn Instructions>,
    /// Each after the start of the names of its server's tools.
    pub(super) notes: Vec<(String, String)>,
}

impl Instructions for Briefing {
    fn system_prompt(&self, session: &Session) -> String {
        let (mut prompt, setup) = (self.usual.system_prompt(session), session.setup());
        if setup.tier() == Tier::Small {
            return prompt;
        }
        let has_tools = |prefix: &str| {
            let mut tools = setup.tools.iter();
            tools.any(|offered| offered.tool().spec().name.starts_with(prefix))
        };
        let notes = Vec::from_iter(self.notes.iter().filter(|(prefix, _)| has_tools(prefix)));
        for (prefix, note) in &notes {
            let note = format!("The server of the {prefix}* tools says: {}", note.trim());
            let note = shortened(&setup.redactor.redact(&note), ROOM / notes.len());
            prompt = format!("{prompt}\n\n{note}");
        }
        prompt
    }

    fn governing(&self, target: &Target, session: &Session) -> Vec<Part> {
        self.usual.governing(target, session)
    }
}
