//! A session with its engine, ready for a front end.

use std::{path::Path, sync::Arc};

use agent_core::{Engine, History, Session};
use agent_protocol::{Event, Level, Message, Part, Request};
use agent_wasm::{Plugin, Surroundings};
use tokio::sync::{mpsc, watch};

use crate::{
    Error, Options, Place, attachment,
    plugins::{Installed, Plugins},
    sessions::{Opened, Sessions},
    settings::Effective,
    wiring::Wiring,
};

pub struct Agent {
    session: Arc<Session>,
    wiring: Wiring,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Agent {
    /// Opens the session. Without a usable model this fails, unless a person is there to be told.
    pub async fn new(place: Place, options: Options) -> Result<Self, Error> {
        let Effective {
            settings,
            mut warnings,
        } = Effective::load(&place, &options)?;
        let Opened {
            id,
            history,
            warning,
        } = Sessions(&place).open(&options.session)?;
        let plugins = Plugins::new(&place);
        let wiring = Wiring::new(place, options, &id, last_model(&history))?;
        let surroundings = Surroundings {
            sandbox: plugins.sandbox.clone(),
            workspace: wiring.workspace.clone(),
        };
        let installed = plugins.installed().await?;
        warnings.extend(
            installed
                .iter()
                .filter_map(Installed::warning)
                .chain(warning),
        );
        let running = installed
            .into_iter()
            .filter_map(|plugin| plugin.running)
            .map(|(trusted, summary)| {
                Plugin::new(
                    trusted,
                    summary.manifest,
                    summary.contributions,
                    surroundings.clone(),
                )
            });
        let setup = wiring.setup(&settings, &Vec::from_iter(running))?;
        let no_model = setup.provider.as_ref().err().cloned();
        if let Some(problem) = no_model.clone().filter(|_| !wiring.options.attended) {
            // A warning may be the cause, such as a `model` that was misspelled or is untrusted.
            warnings.insert(0, problem);
            return Err(Error::Usage(warnings.join("\n\n")));
        }

        let (sender, events) = mpsc::unbounded_channel();
        let (_, setup) = watch::channel(Arc::new(setup));
        let session = Session::new(id, history, setup, sender, wiring.options.attended);
        for warning in warnings {
            session.warn(warning);
        }
        if let Some(problem) = no_model {
            session.notify(Level::Error, problem);
        }
        Ok(Self {
            session,
            wiring,
            events,
        })
    }

    pub fn session_id(&self) -> &str {
        self.session.id()
    }

    /// Loads an image for a prompt, from the current directory.
    pub fn image(&self, path: &Path) -> Result<Part, Error> {
        attachment::image(path, &self.wiring.workspace, &self.session)
    }

    /// Runs the engine beside `front_end`, until that drops its requests and the session is saved.
    pub async fn serve<T>(
        self,
        front_end: impl AsyncFnOnce(mpsc::UnboundedSender<Request>, mpsc::UnboundedReceiver<Event>) -> T,
    ) -> T {
        let (requests, receiver) = mpsc::unbounded_channel();
        let engine = Engine::new(self.session, receiver);
        tokio::join!(front_end(requests, self.events), engine.run()).0
    }
}

fn last_model(history: &History) -> Option<String> {
    history
        .messages()
        .iter()
        .rev()
        .find_map(|message| match &**message {
            Message::Assistant(reply) => Some(reply.origin.to_string()),
            _ => None,
        })
}
