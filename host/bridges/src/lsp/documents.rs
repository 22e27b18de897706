//! The files that a server has been shown, and the text that it has of each.

use std::{
    io,
    path::{Path, PathBuf},
};

use agent_system::files;
use gen_lsp_types::Diagnostic;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::connection::{Connection, Heard};

const MAX_FILE_BYTES: u64 = 5_000_000;
const MAX_OPEN: usize = 50;

/// Without a byte order mark, as editors send it.
pub(super) fn read(path: &Path) -> io::Result<String> {
    let bytes = files::read_path(path, MAX_FILE_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Null for a relative path, which no resolved one is.
pub(super) fn uri(path: &Path) -> Value {
    json!(Url::from_file_path(path).ok().map(String::from))
}

pub(super) fn identifier(path: &Path) -> Value {
    json!({ "textDocument": { "uri": uri(path) } })
}

/// One state of a document.
#[derive(Clone, Copy)]
pub(super) struct Revision {
    version: i32,
    /// The last publication that came before it.
    serial: u64,
    pub(super) sent: Instant,
}

impl Revision {
    pub(super) fn is_answered(self, path: &Path, heard: &Heard) -> bool {
        heard.published.get(path).is_some_and(|it| {
            it.serial > self.serial && it.version.is_none_or(|version| version >= self.version)
        })
    }
}

pub(super) struct Document {
    pub(super) path: PathBuf,
    text: String,
    revision: Revision,
    /// What the server said when it was last asked, if it is one that must be asked.
    pub(super) pulled: Vec<Diagnostic>,
}

#[derive(Default)]
pub(super) struct Documents {
    /// The one that was used last comes last.
    pub(super) open: Vec<Document>,
    /// Shared by all, so that one that is opened again does not repeat a version.
    last_version: i32,
}

impl Documents {
    pub(super) fn show(
        &mut self,
        to: &Connection,
        path: &Path,
        language: &str,
        text: &str,
    ) -> Revision {
        let document = match self.open.iter().position(|it| it.path == path) {
            Some(index) => {
                self.update(to, index, text);
                self.open.remove(index)
            }
            None => self.open_new(to, path, language, text),
        };
        let revision = document.revision;
        self.open.push(document);
        if self.open.len() > MAX_OPEN {
            self.close(to, 0);
        }
        revision
    }

    /// Passes on what commands, rewinds and editors have done to the other open files.
    pub(super) fn catch_up(&mut self, to: &Connection, except: &Path) {
        for index in (0..self.open.len()).rev() {
            let path = self.open[index].path.clone();
            if path == except {
                continue;
            }
            match read(&path) {
                Ok(text) if self.update(to, index, &text) => announce(to, &path, OnDisk::Changed),
                Ok(_) => {}
                Err(_) => {
                    self.close(to, index);
                    announce(to, &path, OnDisk::Deleted);
                }
            }
        }
    }

    fn open_new(&mut self, to: &Connection, path: &Path, language: &str, text: &str) -> Document {
        let revision = self.next_revision(to);
        let document = json!({
            "uri": uri(path),
            "languageId": language,
            "version": revision.version,
            "text": text,
        });
        to.notify("textDocument/didOpen", json!({ "textDocument": document }));
        Document {
            path: path.to_owned(),
            text: text.to_owned(),
            revision,
            pulled: Vec::new(),
        }
    }

    /// Returns whether the text is new to the server.
    fn update(&mut self, to: &Connection, index: usize, text: &str) -> bool {
        if self.open[index].text == text {
            return false;
        }
        let revision = self.next_revision(to);
        let document = &mut self.open[index];
        (document.text, document.revision) = (text.to_owned(), revision);
        let params = json!({
            "textDocument": { "uri": uri(&document.path), "version": revision.version },
            "contentChanges": [{ "text": text }],
        });
        to.notify("textDocument/didChange", params);
        true
    }

    fn close(&mut self, to: &Connection, index: usize) {
        let document = self.open.remove(index);
        to.notify("textDocument/didClose", identifier(&document.path));
    }

    fn next_revision(&mut self, to: &Connection) -> Revision {
        self.last_version += 1;
        Revision {
            version: self.last_version,
            serial: to.heard().borrow().serial,
            sent: Instant::now(),
        }
    }
}

/// With the protocol's numbers.
#[derive(Clone, Copy)]
pub(super) enum OnDisk {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

pub(super) fn announce(to: &Connection, path: &Path, change: OnDisk) {
    let changes = json!({ "changes": [{ "uri": uri(path), "type": change as u8 }] });
    to.notify("workspace/didChangeWatchedFiles", changes);
}
