//! One running server: showing it files, and waiting until it has made up its mind about them.

use std::{path::Path, time::Duration};

use gen_lsp_types::Diagnostic;
use serde_json::{Value, json};
use tokio::{
    process::Command,
    sync::{Mutex, MutexGuard},
    time::{timeout, timeout_at},
};

use super::{
    catalogue::Launch,
    connection::{Connection, Heard},
    documents::{self, Documents, OnDisk, Revision},
    problems::{self, Problem},
};

/// Servers publish in steps, such as syntax and then types. This long a pause ends the series.
const QUIET: Duration = Duration::from_millis(200);
/// A file's first series is the slowest, and without versions its steps look like answers.
const FIRST_QUIET: Duration = Duration::from_secs(1);
/// One that gives no versions may say nothing when a file's diagnostics stay as they were.
const SILENCE: Duration = Duration::from_millis(1500);
/// After this, it is taken to have nothing to say about a file.
const FIRST_SILENCE: Duration = Duration::from_secs(20);
/// After this, the work that it announced is taken to have ended without a word.
const LONGEST_WORK: Duration = Duration::from_secs(120);

/// Errors from its methods are clauses about it.
pub(super) struct Server {
    pub(super) launch: Launch,
    connection: Connection,
    /// Held for a whole check, during which the server may have an older text than the disk.
    documents: Mutex<Documents>,
}

impl Server {
    pub(super) fn start(launch: Launch) -> Self {
        let (definition, folder) = (&launch.definition, &launch.folder);
        let mut command = Command::new(&launch.installed.program);
        for name in &launch.hidden_variables {
            command.env_remove(name);
        }
        command.args(&launch.installed.args);
        command.envs(&definition.env).current_dir(folder);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let hello = json!({
            "processId": std::process::id(),
            "clientInfo": { "name": "agent", "version": env!("CARGO_PKG_VERSION") },
            "rootUri": documents::uri(folder),
            "workspaceFolders": [{ "uri": documents::uri(folder), "name": name }],
            "initializationOptions": definition.initialization_options,
            "capabilities": capabilities(),
        });
        Self {
            connection: Connection::open(command, hello, definition.settings.clone()),
            documents: Mutex::default(),
            launch,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.launch.definition.name
    }

    pub(super) fn stop(&self) {
        self.connection.close();
    }

    pub(super) fn ending(&self) -> Option<String> {
        self.connection.ending()
    }

    /// The errors, in any file, that came of changing `path`. `before` is `None` for a new file.
    pub(super) async fn new_errors(
        &self,
        path: &Path,
        before: Option<&str>,
        after: &str,
    ) -> Result<Vec<Problem>, String> {
        let mut open = self.take_turn(path).await?;
        let is_first = open.open.is_empty();
        let old_text = before.unwrap_or_default();
        let revision = self.show(&mut open, path, old_text);
        self.settle(&mut open, path, revision).await?;
        let mut old = self.diagnostics(&open);
        // What a server that is asked also publishes comes from a compiler, whose first run found
        // the change on disk already.
        if is_first && self.must_be_asked() {
            old.retain(|it| it.path != path);
            old.extend(pulled(&open));
        }
        old.retain(|it| before.is_some() || it.path != path);
        let revision = self.show(&mut open, path, after);
        let change = before.map_or(OnDisk::Created, |_| OnDisk::Changed);
        documents::announce(&self.connection, path, change);
        let mut saved = documents::identifier(path);
        saved["text"] = json!(after);
        self.connection.notify("textDocument/didSave", saved);
        self.settle(&mut open, path, revision).await?;
        let now = self.diagnostics(&open);
        Ok(problems::new_errors(old, now, path, [old_text, after]))
    }

    /// Brings the server up to date with a file, and returns what it finds wrong there.
    pub(super) async fn examine(&self, path: &Path, text: &str) -> Result<Vec<Problem>, String> {
        let mut open = self.take_turn(path).await?;
        let revision = self.show(&mut open, path, text);
        self.settle(&mut open, path, revision).await?;
        let mut found = self.diagnostics(&open);
        found.retain(|it| it.path == path);
        Ok(found)
    }

    pub(super) async fn request(&self, method: &str, params: &Value) -> Result<Value, String> {
        self.connection.request(method, params).await
    }

    async fn take_turn(&self, path: &Path) -> Result<MutexGuard<'_, Documents>, String> {
        let mut open = self.documents.lock().await;
        let is_ready = |heard: &Heard| heard.capabilities.is_some();
        self.connection.until(is_ready).await?;
        open.catch_up(&self.connection, path);
        Ok(open)
    }

    fn show(&self, open: &mut Documents, path: &Path, text: &str) -> Revision {
        let language = self.launch.definition.language_of(path);
        open.show(&self.connection, path, &language, text)
    }

    fn must_be_asked(&self) -> bool {
        let heard = self.connection.heard().borrow();
        let capabilities = heard.capabilities.as_ref();
        capabilities.is_some_and(|it| it["diagnosticProvider"].is_object())
    }

    async fn settle(
        &self,
        open: &mut Documents,
        path: &Path,
        revision: Revision,
    ) -> Result<(), String> {
        if !self.must_be_asked() {
            let is_first = self.gives_versions(path).is_none();
            self.wait_for_publication(path, revision).await?;
            let pause = match self.gives_versions(path) {
                Some(false) if is_first => FIRST_QUIET,
                _ => QUIET,
            };
            return self.wait_for_quiet(revision, pause).await;
        }
        self.wait_for_quiet(revision, QUIET).await?;
        let params = documents::identifier(path);
        let mut report = self.request("textDocument/diagnostic", &params).await?;
        let items = report.get_mut("items").map(Value::take).unwrap_or_default();
        if let Some(document) = open.open.iter_mut().find(|it| it.path == path) {
            document.pulled = serde_json::from_value(items).unwrap_or_default();
        }
        Ok(())
    }

    /// `None` until it has published something about the file.
    fn gives_versions(&self, path: &Path) -> Option<bool> {
        let heard = self.connection.heard().borrow();
        heard.published.get(path).map(|it| it.version.is_some())
    }

    async fn wait_for_publication(&self, path: &Path, revision: Revision) -> Result<(), String> {
        let silence = match self.gives_versions(path) {
            Some(false) => SILENCE,
            Some(true) => LONGEST_WORK,
            None => FIRST_SILENCE,
        };
        let answered = self.connection.until(|it| revision.is_answered(path, it));
        let answered = timeout_at(revision.sent + silence, answered).await;
        answered.unwrap_or(Ok(()))
    }

    /// Until no work is announced, and a pause has followed the last word.
    async fn wait_for_quiet(&self, revision: Revision, pause: Duration) -> Result<(), String> {
        let heard = self.connection.heard();
        let quiet = async {
            let mut news = heard.subscribe();
            loop {
                self.connection.until(|it| it.work.is_empty()).await?;
                let last_word = news.borrow_and_update().last_word;
                let end = last_word.map_or(revision.sent, |it| it.max(revision.sent)) + pause;
                if timeout_at(end, news.changed()).await.is_err() {
                    return Ok::<_, String>(());
                }
            }
        };
        timeout(LONGEST_WORK, quiet).await.unwrap_or_else(|_| {
            heard.send_modify(|it| it.work.clear());
            Ok(())
        })
    }

    /// In order, and each once.
    fn diagnostics(&self, open: &Documents) -> Vec<Problem> {
        let heard = self.connection.heard().borrow();
        let published = heard.published.iter();
        let published = published.flat_map(|(path, it)| each(path, &it.diagnostics));
        let mut all = Vec::from_iter(published.chain(pulled(open)));
        all.sort();
        all.dedup();
        all
    }
}

fn pulled(open: &Documents) -> impl Iterator<Item = Problem> {
    open.open.iter().flat_map(|it| each(&it.path, &it.pulled))
}

fn each(path: &Path, diagnostics: &[Diagnostic]) -> impl Iterator<Item = Problem> {
    diagnostics.iter().filter_map(|it| Problem::new(path, it))
}

fn capabilities() -> Value {
    json!({
        "workspace": { "configuration": true, "workspaceFolders": true, "symbol": {} },
        "window": { "workDoneProgress": true },
        "textDocument": {
            "synchronization": { "didSave": true },
            "publishDiagnostics": { "versionSupport": true },
            "diagnostic": {},
            "definition": {},
            "references": {},
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        },
        "experimental": { "serverStatusNotification": true },
    })
}
