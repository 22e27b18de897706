//! One call into a guest: on whose behalf it runs, and how much it has used.

use std::{fmt::Display, sync::Arc};

use agent_core::{
    Call, Session,
    permissions::{Access, Reach},
};
use tokio::sync::mpsc;

use super::Error;
use crate::{clock::Clock, rights::Rights};

pub(crate) enum Purpose {
    Tool {
        name: String,
        call: Call,
    },
    Command,
    Completion,
    Hook,
    Widget,
    Compaction,
    /// Takes the pieces of its reply.
    Provider(mpsc::Sender<String>),
}

impl Purpose {
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Tool { .. } => "tool",
            Self::Command => "command",
            Self::Completion => "completion",
            Self::Hook => "hook",
            Self::Widget => "widget",
            Self::Compaction => "compaction",
            Self::Provider(_) => "provider",
        }
    }

    /// Whether the call only supplies something, at a time that the user did not choose.
    pub(crate) fn is_passive(&self) -> bool {
        matches!(self, Self::Completion | Self::Widget | Self::Provider(_))
    }
}

/// Things that one call can do only so many of.
#[derive(Clone, Copy)]
pub(super) enum Quota {
    Questions,
    Notices,
    Completions,
    Subagents,
    SessionChanges,
    Requests,
    ReplyBytes,
    StoredBytes,
    WrittenBytes,
}

impl Quota {
    const COUNT: usize = Self::WrittenBytes as usize + 1;

    fn limit(self) -> (usize, &'static str) {
        match self {
            Self::Questions => (20, "questions"),
            Self::Notices => (20, "notices and drafts"),
            Self::Completions => (64, "requests to the model"),
            Self::Subagents => (16, "subagents"),
            Self::SessionChanges => (50, "changes to the session"),
            Self::Requests => (500, "HTTP requests"),
            Self::ReplyBytes => (16_000_000, "bytes of reply"),
            Self::StoredBytes => (8_000_000, "bytes of writes to the store"),
            Self::WrittenBytes => (256_000_000, "bytes of writes to files"),
        }
    }
}

pub(crate) struct Invocation {
    pub(crate) rights: Arc<Rights>,
    pub(crate) clock: Clock,
    pub(crate) session: Arc<Session>,
    pub(super) purpose: Purpose,
    /// How many times it has shown progress, and when it last did.
    pub(super) progress: Option<(u32, std::time::Instant)>,
    used: [usize; Quota::COUNT],
}

impl Invocation {
    pub(crate) fn new(rights: Arc<Rights>, session: Arc<Session>, purpose: Purpose) -> Self {
        Self {
            rights,
            clock: Clock::started(),
            session,
            purpose,
            progress: None,
            used: [0; Quota::COUNT],
        }
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.clock.spent() > self.rights.granted.manifest().limits.timeout()
    }

    pub(super) fn spend(&mut self, quota: Quota, amount: usize) -> Result<(), Error> {
        let (limit, what) = quota.limit();
        let used = &mut self.used[quota as usize];
        *used = used.saturating_add(amount);
        if *used > limit {
            Err(Error::Refused(format!(
                "one call can have at most {limit} {what}"
            )))
        } else {
            Ok(())
        }
    }

    /// Applies the user's deny rules and plan mode.
    pub(super) fn obey_rules(&self, what: impl Display, access: &Access) -> Result<(), Error> {
        let tool = match &self.purpose {
            Purpose::Tool { name, .. } => name,
            _ => "",
        };
        let refusal = self.session.refusal(tool, access);
        refusal.map_or(Ok(()), |reason| {
            Err(Error::Refused(format!(
                "the plugin may not {what}: {reason}"
            )))
        })
    }

    /// Applies a deny rule such as `fetch(docs.rs)` to what the tool really uses, since its
    /// arguments need not say.
    pub(super) fn obey_tool_rules(&self, what: impl Display, subject: &str) -> Result<(), Error> {
        if !matches!(self.purpose, Purpose::Tool { .. }) {
            return Ok(());
        }
        let (subject, reach) = (subject.to_owned(), Reach::Reads);
        self.obey_rules(what, &Access::Use { subject, reach })
    }

    pub(super) fn require_active(&self, what: &str) -> Result<(), Error> {
        let who = match self.purpose {
            Purpose::Provider(_) => "a provider",
            _ if self.purpose.is_passive() => "a widget or a completion",
            _ => return Ok(()),
        };
        Err(Error::Refused(format!("{who} cannot {what}")))
    }
}
