//! A plugin's private data. It is always granted.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use agent_system::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Error, Imports, Invocation, failed,
    invocation::Quota,
    wit::store::{Host, Scope},
};
use crate::rights::Rights;

const VERSION: u32 = 1;
const MAX_BYTES: usize = 1_000_000;
/// The session's file only grows, and a widget can write to it without end.
const MAX_SESSION_BYTES: usize = 32_000_000;
/// What an entry in the session's file costs besides its key and value.
const ENTRY_BYTES: usize = 100;

type Values = BTreeMap<String, Value>;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    values: Values,
}

impl Host for Imports {
    async fn get(&mut self, scope: Scope, key: String) -> Result<Option<String>, Error> {
        Ok(self
            .invocation()?
            .values(scope)?
            .get(&key)
            .map(Value::to_string))
    }

    async fn set(&mut self, scope: Scope, key: String, value: String) -> Result<(), Error> {
        let call = self.invocation()?;
        if key.len() + value.len() > MAX_BYTES {
            return Err(full());
        }
        let cost = ENTRY_BYTES + key.len() + value.len();
        call.spend(Quota::StoredBytes, cost)?;
        let value = parse_value(&value)?;
        let Some(path) = call.file(scope) else {
            return call.set_in_session(&key, value, cost);
        };
        let cannot = |error| failed("save the plugin's data", &error);
        let folder = path.parent().unwrap_or(&path);
        // Other agents may be setting other keys.
        let _lock = files::lock_folder(folder).map_err(cannot)?;
        let mut values = call.values(scope)?;
        put(&mut values, &key, &value)?;
        write(&path, values).map_err(cannot)
    }

    async fn keys(&mut self, scope: Scope) -> Result<Vec<String>, Error> {
        Ok(self.invocation()?.values(scope)?.into_keys().collect())
    }
}

/// The name that a plugin's data has in the session's history.
pub(crate) fn session_owner(rights: &Rights) -> String {
    format!("plugin:{}", rights.identity)
}

impl Invocation {
    /// `None` for the session's scope, which is kept in its history.
    fn file(&self, scope: Scope) -> Option<PathBuf> {
        let surroundings = &self.rights.surroundings;
        let name = match scope {
            Scope::User => "user",
            Scope::Project => &surroundings.project,
            Scope::Session => return None,
        };
        Some(
            surroundings
                .home
                .data()
                .join(&self.rights.identity)
                .join(format!("{name}.json")),
        )
    }

    fn set_in_session(&self, key: &str, value: Value, cost: usize) -> Result<(), Error> {
        let mut values = self.values(Scope::Session)?;
        if values.get(key).unwrap_or(&Value::Null) == &value {
            return Ok(());
        }
        put(&mut values, key, &value)?;
        if self.rights.session_bytes.fetch_add(cost, Ordering::Relaxed) + cost > MAX_SESSION_BYTES {
            return Err(Error::TooLarge(format!(
                "a plugin can write at most {MAX_SESSION_BYTES} bytes to one session"
            )));
        }
        let owner = session_owner(&self.rights);
        self.session.root().history().set_data(&owner, key, value);
        Ok(())
    }

    fn values(&self, scope: Scope) -> Result<Values, Error> {
        let Some(path) = self.file(scope) else {
            let (history, owner) = (self.session.root().history(), session_owner(&self.rights));
            return Ok(history
                .all_data(&owner)
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect());
        };
        read(&path).map_err(|error| {
            failed(
                format_args!("read {} (mend or remove it)", path.display()),
                &error,
            )
        })
    }
}

/// Parses it as deeply nested as it will be stored, so that what is written can be read again.
fn parse_value(text: &str) -> Result<Value, Error> {
    let checked = serde_json::from_str(text).and_then(|value: Value| {
        serde_json::from_str::<Value>(&format!("[[[{text}]]]")).map(|_| value)
    });
    checked.map_err(|error| Error::Failed(format!("the value is not JSON: {error}")))
}

fn put(values: &mut Values, key: &str, value: &Value) -> Result<(), Error> {
    if value.is_null() {
        values.remove(key);
        return Ok(());
    }
    values.insert(key.to_owned(), value.clone());
    let size = serde_json::to_vec(values).map_or(usize::MAX, |bytes| bytes.len());
    if size > MAX_BYTES {
        Err(full())
    } else {
        Ok(())
    }
}

fn full() -> Error {
    Error::TooLarge(format!(
        "each scope of the store holds at most {MAX_BYTES} bytes"
    ))
}

fn read(path: &Path) -> io::Result<Values> {
    let Some(bytes) = files::optional(files::read_path(path, 2 * MAX_BYTES as u64))? else {
        return Ok(Values::new());
    };
    match serde_json::from_slice(&bytes)? {
        Stored {
            version: ..=VERSION,
            values,
        } => Ok(values),
        _ => Err(io::Error::other("it was written by a newer agent")),
    }
}

fn write(path: &Path, values: Values) -> io::Result<()> {
    files::write_private(
        path,
        &serde_json::to_vec(&Stored {
            version: VERSION,
            values,
        })?,
    )
}
