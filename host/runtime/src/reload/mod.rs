//! Makes a session's setup from the settings and the plugins, and makes it again when they change.

mod inputs;
mod load;
mod notices;
mod source;
mod watch;

use std::sync::Arc;

use agent_core::{Session, lock};
use agent_protocol::Level;
use agent_wasm::Plugin;
use tokio::sync::Mutex;

use self::load::Loaded;
pub(crate) use self::{inputs::Inputs, load::Load};
use crate::{Error, Options, Place, plugins::Plugins, settings::Settings, wiring::Wiring};

pub(crate) struct Loader {
    pub(crate) plugins: Arc<Plugins>,
    pub(crate) wiring: Wiring,
    /// Held for the whole of a reload, so that two cannot cross.
    state: Mutex<Loaded>,
    /// Those of the current setup.
    settings: std::sync::Mutex<Arc<Settings>>,
}

impl Loader {
    pub(crate) async fn start(
        plugins: Arc<Plugins>,
        wiring: Wiring,
    ) -> Result<(Arc<Self>, Load), Error> {
        let loader = Arc::new(Self {
            plugins,
            wiring,
            state: Mutex::default(),
            settings: Default::default(),
        });
        let mut state = loader.state.lock().await;
        let mut load = loader.load(&mut state).await?;
        // With no screen to draw, the wait comes first, so that the run can name a server's prompt.
        if !loader.plugins.options.attended {
            loader.wiring.mcp.wait().await;
            if loader.wiring.mcp.have_news() {
                load = loader.load(&mut state).await?;
            }
        }
        state.warnings = load.warnings.clone();
        let options = &loader.plugins.options;
        state.is_fresh = !options.attended && !options.serves_plugins;
        drop(state);
        Ok((loader, load))
    }

    /// It starts no MCP server.
    pub(crate) async fn without_session(
        place: Place,
        options: Options,
    ) -> Result<(Arc<Self>, Load), Error> {
        let mut plugins = Plugins::new(place, options);
        plugins.mcp = None;
        let plugins = Arc::new(plugins);
        let wiring = Wiring::new(&plugins, "none", false, None)?;
        Self::start(plugins, wiring).await
    }

    pub(crate) async fn running(&self) -> Vec<Arc<Plugin>> {
        self.state.lock().await.running.clone()
    }

    pub(crate) async fn differs_from_lock(&self) -> bool {
        self.state.lock().await.differs_from_lock
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        lock(&self.settings).clone()
    }

    /// Reloads, and gives one plugin fresh instances even if it is as it was.
    pub(crate) async fn restart(
        self: &Arc<Self>,
        name: &str,
        session: &Session,
    ) -> Result<(), Error> {
        let mut state = self.state.lock().await;
        state.running.retain(|plugin| plugin.name() != name);
        self.reload(&mut state, session).await
    }

    /// Reloads whether or not anything seems to have changed, and repeats the warnings.
    pub(crate) async fn reload_now(self: &Arc<Self>, session: &Session) -> Result<(), Error> {
        let mut state = self.state.lock().await;
        state.warnings.clear();
        self.reload(&mut state, session).await
    }

    /// For a change that no file shows.
    pub(crate) async fn take_in_changes(self: &Arc<Self>, session: &Session) -> Result<(), Error> {
        self.reload(&mut *self.state.lock().await, session).await
    }

    async fn reload(self: &Arc<Self>, state: &mut Loaded, session: &Session) -> Result<(), Error> {
        let Load {
            setup,
            warnings,
            news,
            differs,
            ..
        } = self.load(state).await?;
        if differs {
            session.replace_setup(setup);
        }
        for sentence in news {
            session.notify(Level::Info, sentence);
        }
        for warning in warnings
            .iter()
            .filter(|warning| !state.warnings.contains(warning))
        {
            session.notify(Level::Warning, warning);
        }
        state.warnings = warnings;
        Ok(())
    }
}
