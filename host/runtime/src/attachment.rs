//! Images that the user adds to a prompt.

use std::path::Path;

use agent_core::{Session, permissions::Access};
use agent_protocol::Part;
use agent_system::{Workspace, files};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::Error;

/// Base64 makes this the 5 MB that the strictest provider takes.
const MAX_BYTES: u64 = 3_750_000;

/// The user chose the file, so nothing is asked, but deny rules still hold.
pub(crate) fn image(path: &Path, workspace: &Workspace, session: &Session) -> Result<Part, Error> {
    let cannot = |problem: &dyn std::fmt::Display| {
        Error::Usage(format!(
            "cannot attach {}: {problem}. Choose another image",
            path.display()
        ))
    };
    let target = workspace.target(path).map_err(|error| cannot(&error))?;
    if let Some(refusal) =
        session
            .setup()
            .policy
            .refusal(session.mode(), "read", &Access::Read(target.clone()))
    {
        return Err(cannot(&refusal));
    }
    let bytes = files::read(&target, MAX_BYTES).map_err(|error| cannot(&error))?;
    let media_type = match &bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => "image/webp",
        _ => return Err(cannot(&"it is not a PNG, JPEG, GIF or WebP")),
    };
    Ok(Part::Image {
        media_type: media_type.to_owned(),
        data: BASE64_STANDARD.encode(bytes),
    })
}
