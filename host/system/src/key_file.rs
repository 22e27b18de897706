//! A file of secrets in the home's `keys` folder: versioned JSON that only the user can read.

use std::{io, marker::PhantomData, path::PathBuf};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Home, files};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 10_000_000;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Making one does no work. Each error is a clause that names the file, and then the next step.
pub struct KeyFile<T> {
    folder: PathBuf,
    name: &'static str,
    content: PhantomData<fn() -> T>,
}

impl<T: Default + Serialize + DeserializeOwned> KeyFile<T> {
    pub fn new(home: &Home, name: &'static str) -> Self {
        Self {
            folder: home.keys(),
            name,
            content: PhantomData,
        }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(self.name)
    }

    pub fn read(&self) -> Result<T, String> {
        let path = self.path();
        let problem = match files::optional(files::read_text(&path, MAX_BYTES)) {
            Ok(None) => return Ok(T::default()),
            // Serde's message could quote a secret.
            Ok(Some(text)) => match serde_json::from_str::<Versioned<T>>(&text) {
                Ok(stored) if stored.version <= VERSION => return Ok(stored.content),
                _ => "it is damaged, or was written by a newer agent".to_owned(),
            },
            Err(error) => error.to_string(),
        };
        Err(format!(
            "{} cannot be read: {problem}. Mend or delete that file",
            path.display()
        ))
    }

    /// Other agents wait their turn, and a file that cannot be read is never written over.
    pub fn change(&self, change: impl FnOnce(&mut T)) -> Result<(), String> {
        let unwritable = |error| self.unwritable(&error);
        let _lock = files::lock_folder(&self.folder).map_err(unwritable)?;
        let mut stored = Versioned {
            version: VERSION,
            content: self.read()?,
        };
        change(&mut stored.content);
        let json = serde_json::to_vec_pretty(&stored).map_err(io::Error::from);
        json.and_then(|json| files::write_private(&self.path(), &json))
            .map_err(unwritable)
    }

    pub fn unwritable(&self, error: &io::Error) -> String {
        format!(
            "{} cannot be written: {error}. Check its permissions and the disk's free space",
            self.path().display()
        )
    }
}
