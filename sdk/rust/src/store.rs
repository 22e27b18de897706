//! Data that is private to the plugin, and that survives its reloads and upgrades.
//!
//! A plugin's memory is only a cache: the host drops instances as it likes, and runs several at
//! once. What must last goes here.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, host::store, wit::store::Scope};

/// One of the plugin's stores. Each holds up to 1 MB of keys and JSON values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Store {
    /// Shared by all of the user's projects.
    User,
    /// For this repository.
    Project,
    /// Follows the conversation wherever that is resumed.
    Session,
}

impl Store {
    /// The value of `key`, if it has one.
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>, Error> {
        let json = store::get(self.scope(), key)?;
        let value = json.map(|json| serde_json::from_str(&json)).transpose();
        value.map_err(|why| Error::failed(format!("cannot read the stored `{key}`"), why))
    }

    /// Replaces the value of `key`. One that is `null` in JSON removes it.
    pub fn set<T: Serialize + ?Sized>(self, key: &str, value: &T) -> Result<(), Error> {
        let json = serde_json::to_string(value)
            .map_err(|why| Error::failed(format!("cannot store `{key}`"), why))?;
        Ok(store::set(self.scope(), key, &json)?)
    }

    /// Removes `key`, if it is there.
    pub fn remove(self, key: &str) -> Result<(), Error> {
        Ok(store::set(self.scope(), key, "null")?)
    }

    /// The keys, in order.
    pub fn keys(self) -> Result<Vec<String>, Error> {
        Ok(store::keys(self.scope())?)
    }

    fn scope(self) -> Scope {
        match self {
            Self::User => Scope::User,
            Self::Project => Scope::Project,
            Self::Session => Scope::Session,
        }
    }
}
