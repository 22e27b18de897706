//! What the turn loop, the tools and the plugins of one conversation share.

mod activity;
mod background;
mod checkpoints;
mod choices;
mod family;
mod interjections;
mod questions;
mod queue;
mod restraints;
mod trace;
mod variables;

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use agent_protocol::{Answer, Event, Level, Message, Part, Prompt, Question, Usage};
use tokio::sync::{mpsc, watch};

pub use self::background::{BackgroundJob, JobEnding, JobOutput};
pub use self::checkpoints::{Hold, Snapshots};
pub(crate) use self::family::Child;
pub use self::queue::Destination;
pub(crate) use self::queue::{Queue, Work};
pub use self::restraints::Restraint;
pub use self::variables::Variables;
use self::{activity::Activity, choices::Choices, questions::Questions};
use crate::{
    Completion, History, ModelRequest, ProviderError, Setup,
    hooks::Wait,
    permissions::{Access, Verdict},
};

pub struct Session {
    id: String,
    history: Mutex<History>,
    choices: Mutex<Choices>,
    /// The configured setup, with the choices applied.
    setup: watch::Sender<Arc<Setup>>,
    activity: watch::Sender<Activity>,
    pub(crate) queue: Queue,
    pub(crate) checkpoints: checkpoints::Checkpoints,
    /// The widgets, as last drawn.
    pub(crate) views: Mutex<Vec<agent_protocol::View>>,
    background: background::Background,
    interjections: Mutex<Vec<(u64, Prompt)>>,
    /// What hooks and the user's commands have added for the model since the last request.
    pending_context: Mutex<Vec<Part>>,
    /// The size of the system prompt and the tools' schemas in the last request.
    preamble_tokens: AtomicU64,
    /// What plugins have asked of the model since the last turn ended.
    side_usage: Mutex<Usage>,
    restraints: Mutex<Vec<Restraint>>,
    variables: Mutex<Variables>,
    /// Why a hook wants the turn to end before its next request.
    pub(crate) halt: Mutex<Option<String>>,
    /// What the user was last wanted for.
    pub(crate) wait: watch::Sender<Option<Wait>>,
    warnings: Mutex<HashSet<String>>,
    events: mpsc::UnboundedSender<Event>,
    /// Absent when nobody is there to answer.
    questions: Option<Questions>,
    /// Present in a subagent's session.
    child: Option<Child>,
    family: family::Family,
}

impl Session {
    pub fn new(
        id: String,
        history: History,
        setup: Setup,
        events: mpsc::UnboundedSender<Event>,
        attended: bool,
    ) -> Arc<Self> {
        let opened = Event::Session {
            session_id: id.clone(),
            history: history.transcript().to_vec(),
        };
        let session = Self::unannounced(id, history, setup, events, attended);
        session.emit(opened);
        session.emit_status();
        session.emit_subagent_usage();
        Arc::new(session)
    }

    fn unannounced(
        id: String,
        history: History,
        setup: Setup,
        events: mpsc::UnboundedSender<Event>,
        attended: bool,
    ) -> Self {
        Self {
            id,
            history: Mutex::new(history),
            setup: watch::Sender::new(Arc::new(setup.clone())),
            choices: Mutex::new(Choices::new(setup)),
            activity: watch::Sender::default(),
            queue: Queue::default(),
            checkpoints: checkpoints::Checkpoints::default(),
            views: Mutex::default(),
            background: Mutex::default(),
            interjections: Mutex::default(),
            pending_context: Mutex::default(),
            preamble_tokens: AtomicU64::default(),
            side_usage: Mutex::default(),
            restraints: Mutex::default(),
            variables: Mutex::default(),
            halt: Mutex::default(),
            wait: watch::Sender::default(),
            warnings: Mutex::default(),
            events,
            questions: attended.then(Questions::new),
            child: None,
            family: family::Family::default(),
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.history)
    }

    /// For work outside a turn, which has no outcome to report a failure in.
    pub(crate) fn sync(&self) {
        let synced = self.history().sync();
        if let Err(error) = synced {
            self.warn(format!(
                "The session could not be saved: {error}. Free some disk space."
            ));
        }
    }

    /// What the current rules and mode say of a call by `tool`.
    pub(crate) fn judge(&self, tool: &str, accesses: &[Access]) -> Verdict {
        self.setup().policy.judge(self.mode(), tool, accesses)
    }

    /// Why `tool` may not have this access whoever approves, as a clause.
    pub fn refusal(&self, tool: &str, access: &Access) -> Option<String> {
        self.setup().policy.refusal(self.mode(), tool, access)
    }

    /// About how many tokens the next request would have.
    pub fn tokens_used(&self) -> u64 {
        self.history().tokens(self.preamble_tokens())
    }

    pub(crate) fn preamble_tokens(&self) -> u64 {
        self.preamble_tokens.load(Ordering::Relaxed)
    }

    pub(crate) fn set_preamble_tokens(&self, tokens: u64) {
        self.preamble_tokens.store(tokens, Ordering::Relaxed);
    }

    pub(crate) fn keep_for_next_request(&self, context: Vec<Part>) {
        lock(&self.pending_context).extend(context);
    }

    /// Only while no call is open.
    pub(crate) fn record_pending_context(&self) {
        let content = std::mem::take(&mut *lock(&self.pending_context));
        if !content.is_empty() {
            self.history().push(Message::User { content });
        }
    }

    /// One reply from the session's model, outside the conversation. Its usage counts in the turn.
    pub async fn complete(
        &self,
        system: &str,
        prompt: String,
    ) -> Result<Completion, ProviderError> {
        let provider = self
            .setup()
            .provider
            .clone()
            .map_err(ProviderError::Failed)?;
        let messages = [Arc::new(Message::user(prompt))];
        let request = ModelRequest {
            session_id: &self.id,
            system,
            messages: &messages,
            ..ModelRequest::default()
        };
        let completion = provider.complete(request, &mut |_| {}).await?;
        *lock(&self.root().side_usage) += completion.usage;
        Ok(completion)
    }

    pub(crate) fn take_side_usage(&self) -> Usage {
        std::mem::take(&mut lock(&self.side_usage))
    }

    /// Whether a person can answer questions.
    pub fn attended(&self) -> bool {
        self.root().questions.is_some()
    }

    /// `None` when nobody is there to answer, or has left.
    pub async fn ask(&self, mut question: Question) -> Option<Answer> {
        if let Some(child) = &self.child {
            child.sign(&mut question);
        }
        // A subagent in the background outlasts an interruption, but its question must not.
        let interruption = self.root().queue.token();
        let questions = self.root().questions.as_ref()?;
        self.root().wait.send_replace(Wait::of(&question));
        tokio::select! {
            answer = questions.ask(question, &self.events) => Some(answer),
            () = self.events.closed() => None,
            () = interruption.cancelled(), if self.child.is_some() => None,
        }
    }

    pub(crate) fn end_idling(&self) {
        let is_idle = |wait: &mut Wait| matches!(wait, Wait::Prompt);
        self.wait
            .send_if_modified(|wait| wait.take_if(is_idle).is_some());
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
        if lock(&self.root().warnings).insert(text.clone()) {
            self.root().notify(Level::Warning, text);
        }
    }

    /// Shows what the running command `name` is at.
    pub fn progress(&self, name: &str, text: String, percent: Option<u8>) {
        self.emit(Event::Progress {
            name: name.to_owned(),
            text,
            percent,
        });
    }

    pub fn leave_for_demo(&self) {
        self.emit(Event::DemoWanted);
    }

    /// Puts text in the front end's prompt.
    pub fn draft(&self, text: String) {
        self.emit(Event::Draft { text });
    }

    pub(crate) fn emit(&self, event: Event) {
        trace::trace(&event);
        if let Some(child) = &self.child {
            return child.relay(event);
        }
        // The work goes on when nobody listens; dropping the requests is what ends it.
        _ = self.events.send(event);
    }
}

/// Locks state that is valid between any two statements, so a panic elsewhere cannot spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
