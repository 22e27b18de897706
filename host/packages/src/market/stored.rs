//! JSON files that carry the version of their format.

use std::path::Path;

use agent_system::{files, jsonc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16_000_000;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with a `version`")]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// `None` where there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, String> {
    let shown = path.display();
    let bytes = files::optional(files::read_path(path, MAX_BYTES));
    let Some(bytes) = bytes.map_err(|error| format!("cannot read {shown}: {error}"))? else {
        return Ok(None);
    };
    let mut lines = bytes.split(|&byte| byte == b'\n');
    if lines.any(|line| line.starts_with(b"<<<<<<< ")) {
        return Err(format!("{shown} has a merge conflict. Resolve it"));
    }
    let mend = |error| format!("{error}. Mend the file, or delete it");
    let Versioned {
        version,
        content: (),
    } = jsonc::parse(path, &bytes).map_err(mend)?;
    if version > VERSION {
        return Err(format!(
            "{shown} was written by a newer agent (format {version}). Upgrade agent"
        ));
    }
    jsonc::parse(path, &bytes).map_err(mend)
}

/// `put` is the function of [`files`] that suits who may read it.
pub(super) fn write(
    path: &Path,
    content: &impl Serialize,
    put: fn(&Path, &[u8]) -> std::io::Result<()>,
) -> Result<(), String> {
    let version = VERSION;
    let text = serde_json::to_string_pretty(&Versioned { version, content });
    let written = text.map_err(Into::into);
    let written = written.and_then(|text| put(path, (text + "\n").as_bytes()));
    written.map_err(|error| {
        format!(
            "cannot write {}: {error}. Check its permissions and the disk's free space",
            path.display()
        )
    })
}
