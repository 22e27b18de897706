//! `agent mcp serve`: the plugins' tools, each call through the gate, for another agent.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use agent_bridges::mcp::serve::{Toolbox, on_stdio};
use agent_core::{Offered, Session, Source, ToolSpec, lock};
use agent_protocol::{Event, ToolCall, ToolResult};
use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::{
    mpsc::{UnboundedReceiver, UnboundedSender},
    watch,
};
use tokio_util::sync::CancellationToken;

use crate::{Driver, Error, Options, Place, SessionChoice, plugins::Plugins, reload::Loader};

/// Serves the tools of the plugins in `names`, or of all if that is empty, until the client leaves.
/// `show` gets the events that the client does not, such as notices.
pub async fn serve(
    place: Place,
    options: Options,
    names: Vec<String>,
    show: impl Fn(&Event),
) -> Result<(), Error> {
    let options = Options {
        serves_plugins: true,
        // Asking is the client's job. No engine runs, so no plugin can start a turn under this.
        approve_all: true,
        ..options
    };
    let plugins = Arc::new(Plugins::new(place, options));
    let driver = Driver::open(plugins, &SessionChoice::Unsaved).await?;
    let (session, loader, mut events) = driver.without_engine();
    std::iter::from_fn(|| events.try_recv().ok()).for_each(|event| show(&event));
    let running = loader.running().await;
    let runs = |name: &&String| {
        running
            .iter()
            .any(|it| it.name().eq_ignore_ascii_case(name))
    };
    if let Some(name) = names.iter().find(|name| !runs(name)) {
        return Err(Error::Usage(format!(
            "no plugin `{name}` is trusted and enabled. See `agent plugin list`"
        )));
    }
    let served = Arc::new(Served {
        session,
        loader,
        names,
        last_call: AtomicU64::new(0),
        progress: Mutex::default(),
    });
    let (changed, changes) = watch::channel(());
    let specs = served.specs().await;
    let ended = tokio::select! {
        ended = on_stdio(served.clone(), changes) => ended,
        never = served.follow(events, specs, changed, show) => match never {},
        never = served.loader.clone().watch(&served.session) => match never {},
    };
    ended.map_err(|problem| {
        Error::Failed(format!(
            "the client did not speak MCP ({problem}). Have an MCP client start this command"
        ))
    })
}

struct Served {
    session: Arc<Session>,
    loader: Arc<Loader>,
    names: Vec<String>,
    last_call: AtomicU64,
    /// By the id of a running call.
    progress: Mutex<HashMap<String, UnboundedSender<String>>>,
}

impl Served {
    async fn offered(&self) -> Vec<Arc<Offered>> {
        let mut plugins = self.loader.running().await;
        plugins.retain(|plugin| {
            let is_named = |name: &String| plugin.name().eq_ignore_ascii_case(name);
            self.names.is_empty() || self.names.iter().any(is_named)
        });
        let mut tools = self.session.setup().tools.clone();
        // By identity, since a plugin that copies the name of `bash` must not get that served.
        tools.retain(|offered| {
            let mut specs = plugins.iter().flat_map(|it| &it.contributions().tools);
            specs.any(|spec| std::ptr::eq(spec, offered.tool().spec()))
        });
        tools
    }

    async fn specs(&self) -> Vec<ToolSpec> {
        let offered = self.offered().await;
        offered.iter().map(|it| it.tool().spec().clone()).collect()
    }

    async fn follow(
        &self,
        mut events: UnboundedReceiver<Event>,
        mut specs: Vec<ToolSpec>,
        changed: watch::Sender<()>,
        show: impl Fn(&Event),
    ) -> Infallible {
        while let Some(event) = events.recv().await {
            match event {
                Event::ToolProgress { call_id, text } => {
                    if let Some(progress) = lock(&self.progress).get(&call_id) {
                        _ = progress.send(text);
                    }
                }
                Event::ToolFinished(result) => _ = lock(&self.progress).remove(&result.call_id),
                Event::Status(_) => {
                    let before = std::mem::replace(&mut specs, self.specs().await);
                    changed.send_if_modified(|()| before != specs);
                }
                other => show(&other),
            }
        }
        std::future::pending().await
    }
}

#[async_trait]
impl Toolbox for Served {
    async fn tools(&self) -> Vec<Arc<Offered>> {
        self.loader.clone().refresh(&self.session).await;
        self.offered().await
    }

    async fn call(
        &self,
        name: &str,
        input: Value,
        progress: UnboundedSender<String>,
        cancel: &CancellationToken,
    ) -> Option<ToolResult> {
        let tools = self.tools().await;
        tools.iter().find(|it| it.tool().spec().name == name)?;
        let call = ToolCall::new(
            format!("mcp:{}", self.last_call.fetch_add(1, Ordering::Relaxed)),
            name,
            input,
        );
        lock(&self.progress).insert(call.id.clone(), progress);
        let result = agent_core::pass_call(&self.session, &call, cancel).await;
        self.loader.rest().await;
        Some(result)
    }
}
