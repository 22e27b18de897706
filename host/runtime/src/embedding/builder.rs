//! Describes an agent. It starts from nothing, and each source of settings must be asked for.

use std::{fmt, path::PathBuf, sync::Arc};

use agent_core::Provider;
use agent_protocol::{Answer, Approval, Mode};
use agent_system::Home;
use futures::FutureExt;
use serde_json::Value;

use super::{Agent, Tool, native::Hook};
use crate::{Error, Options, Place, ProjectFiles, plugins::Plugins, sessions::SessionStore};

/// Made by [`Agent::builder`]. Unless asked, the agent reads no settings file, no file of the
/// project's or the user's, and no key or address from the environment.
#[derive(Clone)]
#[must_use]
pub struct Builder {
    folder: PathBuf,
    home: HomeChoice,
    reads_environment: bool,
    store: Option<Arc<dyn SessionStore>>,
    options: Options,
}

#[derive(Clone)]
enum HomeChoice {
    Temporary,
    At(PathBuf),
    Users,
}

impl fmt::Debug for Builder {
    /// Leaves out the settings, which may hold keys.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

impl Builder {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            home: HomeChoice::Temporary,
            reads_environment: false,
            store: None,
            options: Options {
                project_files: ProjectFiles::None,
                ..Options::default()
            },
        }
    }

    /// Works in another folder.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// Takes providers' keys and addresses, plugins' secrets and `AGENT_MODEL` from the
    /// environment.
    pub fn environment(mut self) -> Self {
        self.reads_environment = true;
        self
    }

    /// Keeps sessions, plugins' data and compiled code in `folder`, and uses the settings and
    /// plugins there. The default is an empty folder that is deleted with the agent.
    pub fn home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.home = HomeChoice::At(folder.into());
        self
    }

    /// Uses the files that the `agent` command would: the user's settings, keys, skills, plugins
    /// and sessions, and what the user trusts of the project's.
    pub fn user_files(mut self) -> Self {
        self.home = HomeChoice::Users;
        self.project_files(ProjectFiles::Trusted)
    }

    /// Which of the project's settings, instructions and plugins apply.
    pub fn project_files(mut self, files: ProjectFiles) -> Self {
        self.options.project_files = files;
        self
    }

    /// Sets a setting by its dotted key, over any file.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.options.settings.push((key.into(), value.into()));
        self
    }

    /// The model, as `provider:model`.
    pub fn model(self, model: impl Into<String>) -> Self {
        self.set("model", model.into())
    }

    /// A model of the caller's, in the place of the configured one.
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.options.native.provider = Some(Arc::new(provider));
        self
    }

    /// Offers a tool of the caller's. It takes the place of a built-in one of the same name.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.options.native.tools.push(tool);
        self
    }

    /// Offers only the tools of these names, whoever provides them.
    pub fn only_tools(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.tools = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Handles a hook event, after the plugins have. The events, their payloads and the replies
    /// are those of plugins; `Value::Null` changes nothing.
    pub fn hook<F>(
        mut self,
        event: impl Into<String>,
        handle: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Value> + Send + 'static,
    {
        self.options.native.hooks.push(Hook {
            event: event.into(),
            handle: Arc::new(move |payload| handle(payload).boxed()),
        });
        self
    }

    /// Runs the plugin in `folder`, sandboxed, with the capabilities that its manifest has when
    /// the first session opens. Naming it is the approval.
    pub fn plugin(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.plugin_folders.push(folder.into());
        self
    }

    /// Keeps sessions in `store`, and not as files in the home.
    pub fn store(mut self, store: Arc<dyn SessionStore>) -> Self {
        self.store = Some(store);
        self
    }

    /// Adds a folder to the workspace.
    pub fn add_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.added_folders.push(folder.into());
        self
    }

    /// The permission mode that sessions start in.
    pub fn mode(self, mode: Mode) -> Self {
        self.set("permissions.mode", mode.name())
    }

    /// Adds an allow rule, such as `bash(git status*)`.
    pub fn allow(mut self, rule: impl Into<String>) -> Self {
        self.options.allow.push(rule.into());
        self
    }

    /// Adds a deny rule, which wins over every approval.
    pub fn deny(mut self, rule: impl Into<String>) -> Self {
        self.options.deny.push(rule.into());
        self
    }

    /// Approves what `agent -y` would.
    pub fn approve_all(mut self) -> Self {
        self.options.approve_all = true;
        self
    }

    /// Decides each call that needs approval. Other questions are declined. With neither this nor
    /// [`attended`](Self::attended), such calls are refused.
    pub fn approve<F>(mut self, decide: impl Fn(Approval) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        self.options.native.approver = Some(Arc::new(move |approval| decide(approval).boxed()));
        self.attended()
    }

    /// Promises that the caller answers each `Event::Question` with a `Request::Answer`.
    pub fn attended(mut self) -> Self {
        self.options.attended = true;
        self
    }

    /// The most model requests in a turn, before a last one that sums up.
    pub fn max_requests(mut self, count: u32) -> Self {
        self.options.max_requests = Some(count);
        self
    }

    /// For what only the `agent` command's own front ends decide.
    #[doc(hidden)]
    pub fn adjust(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Settings are read, and plugins checked, when a session opens.
    pub fn build(mut self) -> Result<Agent, Error> {
        self.options.native.check()?;
        let home = match &self.home {
            HomeChoice::Temporary => Home::temporary(),
            HomeChoice::At(folder) => Home::at(folder),
            HomeChoice::Users => Home::from_env(),
        };
        let home = home.map(|home| home.with_environment(self.reads_environment));
        let home = home.map(|home| home.with_guest(self.options.guest.clone()));
        let mut place = Place::with_home(&self.folder, home)?;
        if let Some(store) = self.store {
            place.store = store;
        }
        let model = place.home.variable("AGENT_MODEL");
        let model = model.map(|model| ("model".to_owned(), model.into()));
        self.options.environment.extend(model);
        let plugins = Arc::new(Plugins::new(place, self.options));
        Ok(Agent { plugins })
    }
}
