//! A session with its engine, ready for a front end. It follows `/new` and the like to the next.

use std::{path::Path, sync::Arc};

use agent_core::{Destination, Ending, Engine, History, Session, Setup};
use agent_protocol::{Event, Level, Message, Part, Request, text::headline};
use agent_wasm::Plugin;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::{
    Error, SessionChoice, commands,
    plugins::Plugins,
    reload::{Load, Loader},
    sessions::{Opened, Sessions, opening_words},
    wiring::Wiring,
};

pub struct Driver {
    current: Current,
    sender: UnboundedSender<Event>,
    events: UnboundedReceiver<Event>,
}

/// One open session.
struct Current {
    session: Arc<Session>,
    loader: Arc<Loader>,
}

impl Driver {
    /// What would stop every turn is an error here, unless a person is there to be told and to mend
    /// it.
    pub(crate) async fn open(plugins: Arc<Plugins>, choice: &SessionChoice) -> Result<Self, Error> {
        let (sender, events) = mpsc::unbounded_channel();
        let current = Current::open(plugins, choice, None, &sender).await?;
        Ok(Self {
            current,
            sender,
            events,
        })
    }

    pub fn session(&self) -> &Arc<Session> {
        &self.current.session
    }

    /// Whether a slash command of this name exists.
    pub fn has_command(&self, name: &str) -> bool {
        self.current.session.setup().command(name).is_some()
    }

    /// Why no turn can start, if none can.
    pub fn missing_model(&self) -> Option<String> {
        self.current
            .session
            .setup()
            .provider
            .as_ref()
            .err()
            .cloned()
    }

    /// The events that no front end has taken yet.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.events.try_recv().ok()).collect()
    }

    /// Loads an image for a prompt. The user chose it, so nothing is asked, but deny rules hold.
    pub fn image(&self, path: &Path) -> Result<Part, Error> {
        self.current.loader.image(path, &self.current.session)
    }

    /// For a caller that only passes tool calls.
    pub(crate) fn without_engine(self) -> (Arc<Session>, Arc<Loader>, UnboundedReceiver<Event>) {
        (self.current.session, self.current.loader, self.events)
    }

    pub(crate) async fn running(&self) -> Vec<Arc<Plugin>> {
        self.current.loader.running().await
    }

    /// Runs the engine beside `front_end`, until that closes it or drops its requests. Also returns
    /// the id of the session that was open last.
    pub async fn serve<T>(
        self,
        front_end: impl AsyncFnOnce(UnboundedSender<Request>, UnboundedReceiver<Event>) -> T,
    ) -> (T, String) {
        let (requests, events, engine) = self.connect();
        tokio::join!(front_end(requests, events), engine)
    }

    /// The two channels, and the engine that must be polled to serve them.
    pub(crate) fn connect(
        self,
    ) -> (
        UnboundedSender<Request>,
        UnboundedReceiver<Event>,
        impl Future<Output = String> + Send,
    ) {
        let (requests, receiver) = mpsc::unbounded_channel();
        let Current { session, loader } = &self.current;
        let offer = commands::offer_sync(loader.clone(), session.clone(), requests.downgrade());
        let (current, sender) = (self.current, self.sender);
        let engine = async move {
            tokio::select! {
                biased;
                id = current.serve(Engine::new(receiver), sender) => id,
                never = offer => match never {},
            }
        };
        (requests, self.events, engine)
    }
}

impl Current {
    async fn open(
        plugins: Arc<Plugins>,
        choice: &SessionChoice,
        model: Option<String>,
        events: &UnboundedSender<Event>,
    ) -> Result<Self, Error> {
        let Opened {
            id,
            history,
            warnings: session_warnings,
        } = Sessions(&plugins.place).open(choice)?;
        let model = model.or_else(|| last_model(&history));
        let is_saved = *choice != SessionChoice::Unsaved;
        let wiring = Wiring::new(&plugins, &id, is_saved, model)?;
        let (
            loader,
            Load {
                setup,
                warnings,
                bad_folder,
                ..
            },
        ) = Loader::start(plugins, wiring).await?;
        let options = &loader.plugins.options;
        let blocked = setup.tools_blocked.clone();
        if let Some(problem) = bad_folder
            .or(blocked.clone().filter(|_| !options.in_terminal))
            .or_else(|| unknown_tool(&loader, &setup))
        {
            return Err(Error::Usage(problem));
        }
        let no_model = setup
            .provider
            .as_ref()
            .err()
            // A front end answers that one by opening setup.
            .filter(|problem| options.attended && *problem != agent_providers::NO_MODEL)
            .cloned();
        let session = Session::new(id, history, setup, events.clone(), options.attended);
        loader.wiring.plugged.serve(&session);
        for warning in warnings.into_iter().chain(session_warnings) {
            session.warn(warning);
        }
        if let Some(model) = loader.wiring.default_model(&loader.settings()) {
            let notice = format!(
                "Using {model}, since only its provider has a key. \
                 Choose another with -m or `agent setup`."
            );
            session.notify(Level::Info, notice);
        }
        for problem in no_model
            .into_iter()
            .chain(blocked.map(|clause| format!("For now, {clause}.")))
        {
            session.notify(Level::Error, problem);
        }
        Ok(Self { session, loader })
    }

    async fn serve(mut self, mut engine: Engine, events: UnboundedSender<Event>) -> String {
        loop {
            let ending = tokio::select! {
                ending = engine.serve(&self.session) => ending,
                never = self.loader.clone().watch(&self.session) => match never {},
            };
            let Ending::Leave(destination) = ending else {
                return self.session.id().to_owned();
            };
            match self.successor(destination, &events).await {
                Ok(next) => self = next,
                Err(error) => {
                    let problem = format!("This session stays open: {error}.");
                    self.session.notify(Level::Error, problem);
                }
            }
        }
    }

    async fn successor(
        &self,
        destination: Destination,
        events: &UnboundedSender<Event>,
    ) -> Result<Self, Error> {
        let (plugins, id) = (self.loader.plugins.clone(), self.session.id());
        let choice = match &destination {
            Destination::New if !self.loader.wiring.is_saved => SessionChoice::Unsaved,
            Destination::New => SessionChoice::New,
            Destination::Fork => SessionChoice::Id(Sessions(&plugins.place).copy(id)?),
            Destination::Stored(id) => SessionChoice::Id(id.clone()),
        };
        let next = Self::open(plugins, &choice, self.session.setup().model(), events).await?;
        // A user who chose plan mode has not left it.
        next.inherit_choices(self);
        if destination == Destination::Fork {
            mark_as_fork(&mut next.session.history());
            let notice = format!("This is a copy. The original stays as it was: /resume {id}");
            next.session.notify(Level::Info, notice);
        }
        Ok(next)
    }

    fn inherit_choices(&self, previous: &Self) {
        let configured = self.session.setup().provider.clone().ok();
        self.session.inherit_choices(&previous.session);
        let Ok(chosen) = self.session.setup().provider.clone() else {
            return;
        };
        // A plugin's provider belongs to the session that made it.
        let (model, settings) = (chosen.origin().to_string(), self.loader.settings());
        if configured.is_none_or(|configured| !Arc::ptr_eq(&configured, &chosen))
            && let Some(Ok(own)) = self.loader.wiring.plugged.find(&model, &settings)
        {
            self.session.set_provider(own);
        }
    }
}

/// So that lists tell the two apart.
fn mark_as_fork(history: &mut History) {
    let first_words = || history.transcript().iter().find_map(|it| opening_words(it));
    let title = history.title().map(str::to_owned).or_else(first_words);
    history.set_title(format!("Fork of {}", headline(&title.unwrap_or_default())));
}

fn unknown_tool(loader: &Loader, setup: &Setup) -> Option<String> {
    let options = &loader.plugins.options;
    let is_offered = |name: &String| {
        setup
            .tools
            .iter()
            .any(|offered| offered.tool().spec().name.eq_ignore_ascii_case(name))
    };
    let unknown = options
        .tools
        .iter()
        .flatten()
        .find(|name| !is_offered(name) && !loader.wiring.mcp.may_offer(name))?;
    Some(format!(
        "there is no tool `{unknown}`. Choose from {} and those of your trusted plugins",
        agent_tools::NAMES.join(", ")
    ))
}

fn last_model(history: &History) -> Option<String> {
    history
        .transcript()
        .iter()
        .rev()
        .find_map(|message| match &**message {
            Message::Assistant(reply) => Some(reply.origin.to_string()),
            _ => None,
        })
}
