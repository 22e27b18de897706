//! Adds the errors that an edit brought to its result, or to a later one if the server is slow.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use agent_core::{Hook, HookEvent, HookReply, Session, lock};
use agent_system::{Workspace, files};
use async_trait::async_trait;
use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use serde_json::Value;
use tokio::{task::AbortHandle, time::timeout};

use super::{
    Pool,
    answers::{Sight, View, capped},
    catalogue::{Launch, Unserved},
    connection::STOPPED,
    documents,
    problems::Problem,
};

const EDITORS: [&str; 2] = ["edit", "write"];
const MAX_ERRORS: usize = 20;
/// For calls that are under way. A refused one leaves its entry behind.
const MAX_REMEMBERED: usize = 64;
const LONGEST_CHECK: Duration = Duration::from_secs(300);

/// One session's checks, with those of its subagents.
pub struct EditChecks {
    pool: Arc<Pool>,
    workspace: Arc<Workspace>,
    /// What files held before the calls that are under way. `None` is for a new file.
    originals: Mutex<VecDeque<(PathBuf, Option<String>)>>,
    untold: Mutex<Vec<Check>>,
}

struct Check {
    session: Weak<Session>,
    server: String,
    path: PathBuf,
    before: Option<String>,
    outcome: Shared<BoxFuture<'static, Result<Vec<Problem>, String>>>,
    task: AbortHandle,
}

impl Drop for Check {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Check {
    fn is_for(&self, session: &Arc<Session>) -> bool {
        self.session.as_ptr() == Arc::as_ptr(session)
    }
}

impl EditChecks {
    pub fn new(pool: Arc<Pool>, workspace: Arc<Workspace>) -> Self {
        Self {
            pool,
            workspace,
            originals: Mutex::default(),
            untold: Mutex::default(),
        }
    }

    /// The file and its server, unless the model may not read what that would say of it.
    fn served(&self, path: &Value, view: View<'_>) -> Option<(PathBuf, Launch)> {
        let path = self.workspace.target(path.as_str()?).ok()?.path;
        match self.pool.launch_for(&path) {
            Ok(launch) => (view.sight(&path) == Sight::Content).then_some((path, launch)),
            Err(Unserved::Quietly(_)) => None,
            Err(Unserved::Wrongly(warning)) => {
                view.session.warn(warning);
                None
            }
        }
    }

    fn remember(&self, path: PathBuf) {
        let mut originals = lock(&self.originals);
        originals.retain(|(other, _)| *other != path);
        if let Ok(text) = files::optional(documents::read(&path)) {
            originals.push_front((path, text));
            originals.truncate(MAX_REMEMBERED);
        }
    }

    /// What the file held when the model last heard of its errors.
    fn take_original(&self, path: &Path, session: &Arc<Session>) -> Option<Option<String>> {
        let mut originals = lock(&self.originals);
        let index = originals.iter().position(|(other, _)| other == path);
        let original = index.and_then(|index| originals.remove(index));
        let mut untold = lock(&self.untold);
        let is_outdated = |check: &mut Check| check.is_for(session) && check.path == path;
        let outdated = untold.extract_if(.., is_outdated).next();
        let earlier = outdated.map(|check| check.before.clone());
        earlier.or(original.map(|(_, text)| text))
    }

    /// Returns a note for the model if the wait was not long enough.
    async fn check(&self, path: PathBuf, launch: Launch, session: &Arc<Session>) -> Option<String> {
        let (name, wait) = (launch.definition.name.clone(), launch.definition.wait);
        let Some(server) = self.pool.server(launch) else {
            let trust = match session.attended() {
                true => "/trust",
                false => "agent trust",
            };
            session.warn(format!(
                "The language server `{name}` could check edits here, but it runs the project's \
                 code. Run `{trust}` to allow that, or set `languageServers.{name}.disabled`."
            ));
            return None;
        };
        let before = self.take_original(&path, session)?;
        let after = documents::read(&path).ok()?;
        let (file, original) = (path.clone(), before.clone());
        let task = tokio::spawn(async move {
            let errors = server.new_errors(&file, original.as_deref(), &after);
            let errors = timeout(LONGEST_CHECK, errors).await;
            errors.unwrap_or_else(|_| Err("it did not answer in five minutes".to_owned()))
        });
        let abort = task.abort_handle();
        let outcome = task.map(|joined| joined.unwrap_or_else(|_| Ok(Vec::new())));
        let outcome = outcome.boxed().shared();
        lock(&self.untold).push(Check {
            session: Arc::downgrade(session),
            server: name.clone(),
            path,
            before,
            outcome: outcome.clone(),
            task: abort,
        });
        timeout(wait, outcome).await.is_err().then(|| {
            format!("The {name} language server is still checking. New errors will follow.")
        })
    }

    /// A paragraph for each check that has ended and found something.
    fn reports(&self, view: View<'_>) -> Vec<String> {
        let mut reports = Vec::new();
        lock(&self.untold).retain(|check| {
            if !check.is_for(view.session) {
                return check.session.strong_count() > 0;
            }
            match check.outcome.clone().now_or_never() {
                None => return true,
                Some(Ok(errors)) => reports.extend(self.report(check, &errors, view)),
                Some(Err(fault)) if fault == STOPPED => {}
                Some(Err(fault)) => warn(&check.server, &fault, view.session),
            }
            false
        });
        reports
    }

    fn report(&self, check: &Check, errors: &[Problem], view: View<'_>) -> Option<String> {
        let readable = (errors.iter()).filter(|it| view.sight(&it.path) == Sight::Content);
        let rows = Vec::from_iter(readable.map(|it| it.row(&self.workspace.shown(&it.path))));
        let file = self.workspace.shown(&check.path);
        (!rows.is_empty()).then(|| {
            let rows = capped(rows, MAX_ERRORS);
            format!("New errors after the change to {file}:\n{rows}")
        })
    }
}

fn warn(name: &str, fault: &str, session: &Session) {
    let warning = format!(
        "The language server `{name}` checked nothing: {fault}. Mend its installation, or run \
         `agent config set languageServers.{name}.disabled true`."
    );
    session.warn(session.setup().redactor.redact(&warning));
}

#[async_trait]
impl Hook for EditChecks {
    fn plugin(&self) -> &str {
        "language servers"
    }

    fn watches(&self, event: HookEvent, tool: Option<&str>) -> bool {
        let is_edit = tool.is_some_and(|tool| EDITORS.contains(&tool));
        match event {
            HookEvent::ToolCall => is_edit && self.pool.is_trusted(),
            HookEvent::ToolResult => is_edit || !lock(&self.untold).is_empty(),
            _ => false,
        }
    }

    fn may_rewrite_calls(&self) -> bool {
        false
    }

    /// It never fails, since no trouble of a server's may stop an edit.
    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        session: &Arc<Session>,
    ) -> Result<HookReply, String> {
        let view = View {
            session,
            workspace: &self.workspace,
        };
        if event == HookEvent::ToolCall {
            if let Some((path, _)) = self.served(&payload["input"]["path"], view) {
                self.remember(path);
            }
            return Ok(HookReply::default());
        }
        let note = match self.served(&payload["changed"][0], view) {
            Some((path, launch)) => self.check(path, launch, session).await,
            None => None,
        };
        let mut additions = self.reports(view);
        additions.extend(note);
        let output = payload["output"].as_str().unwrap_or_default().trim_end();
        let output = || format!("{output}\n\n{}", additions.join("\n\n"));
        Ok(HookReply {
            output: (!additions.is_empty()).then(output),
            ..HookReply::default()
        })
    }
}
