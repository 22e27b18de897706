//! What the turn loop and the tools of one conversation share.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agent_protocol::{Answer, Event, Level, Mode, Question, Status};
use tokio::sync::{mpsc, watch};

use crate::{
    History, Setup,
    permissions::{Access, Verdict},
    questions::Questions,
};

pub struct Session {
    id: String,
    setup: watch::Receiver<Arc<Setup>>,
    history: Mutex<History>,
    /// Set once the user has overridden the mode in the settings.
    mode: Mutex<Option<Mode>>,
    warnings: Mutex<HashSet<String>>,
    events: mpsc::UnboundedSender<Event>,
    /// Absent when nobody is there to answer.
    questions: Option<Questions>,
}

impl Session {
    pub fn new(
        id: String,
        history: History,
        setup: watch::Receiver<Arc<Setup>>,
        events: mpsc::UnboundedSender<Event>,
        attended: bool,
    ) -> Arc<Self> {
        let session = Self {
            id: id.clone(),
            setup,
            history: Mutex::new(history),
            mode: Mutex::default(),
            warnings: Mutex::default(),
            events,
            questions: attended.then(Questions::new),
        };
        let history = session.history().messages().to_vec();
        session.emit(Event::Session {
            session_id: id,
            history,
        });
        session.emit_status();
        Arc::new(session)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn setup(&self) -> Arc<Setup> {
        self.setup.borrow().clone()
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.history)
    }

    pub fn mode(&self) -> Mode {
        lock(&self.mode).unwrap_or_else(|| self.setup.borrow().policy.mode)
    }

    pub(crate) fn set_mode(&self, mode: Mode) {
        *lock(&self.mode) = Some(mode);
        self.emit_status();
    }

    /// What the current rules and mode say of a call by `tool`.
    pub fn judge(&self, tool: &str, accesses: &[Access]) -> Verdict {
        self.setup().policy.judge(self.mode(), tool, accesses)
    }

    /// Whether a person can answer questions.
    pub fn attended(&self) -> bool {
        self.questions.is_some()
    }

    /// `None` when nobody is there to answer.
    pub async fn ask(&self, question: Question) -> Option<Answer> {
        Some(self.questions.as_ref()?.ask(question, &self.events).await)
    }

    pub(crate) fn answer(&self, id: u64, answer: Answer) {
        if let Some(questions) = &self.questions {
            questions.answer(id, answer);
        }
    }

    pub fn notify(&self, level: Level, text: impl Into<String>) {
        self.emit(Event::Notice {
            level,
            text: text.into(),
        });
    }

    /// Gives each warning once, however often its cause comes up.
    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        if lock(&self.warnings).insert(text.clone()) {
            self.notify(Level::Warning, text);
        }
    }

    pub(crate) fn emit(&self, event: Event) {
        // The work goes on when nobody listens; dropping the requests is what ends it.
        _ = self.events.send(event);
    }

    fn emit_status(&self) {
        let setup = self.setup();
        self.emit(Event::Status(Status {
            model: setup
                .provider
                .as_ref()
                .ok()
                .map(|provider| provider.origin().to_string()),
            mode: self.mode(),
            folder: setup.folder.clone(),
            tools: setup.tool_names(),
        }));
    }
}

/// Locks state that is valid between any two statements, so a panic elsewhere cannot spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
