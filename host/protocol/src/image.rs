//! Images for a model, from the user or from a tool.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::Part;

/// Base64 makes this the 5 MB that the strictest provider takes.
pub const MAX_BYTES: u64 = 3_750_000;

/// Whether a path's ending is that of a type that models take.
pub fn is_named_as_one(path: &str) -> bool {
    let path = path.to_lowercase();
    let endings = [".png", ".jpg", ".jpeg", ".gif", ".webp"];
    endings.iter().any(|ending| path.ends_with(ending))
}

/// The type comes from the content, since providers reject an image that is labelled wrongly.
pub fn part(bytes: &[u8]) -> Result<Part, String> {
    let media_type = match bytes {
        _ if bytes.len() as u64 > MAX_BYTES => return Err(format!("it is over {MAX_BYTES} bytes")),
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        _ if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP") => "image/webp",
        _ => return Err("it is not a PNG, JPEG, GIF or WebP".to_owned()),
    };
    Ok(Part::Image {
        media_type: media_type.to_owned(),
        data: BASE64_STANDARD.encode(bytes),
    })
}
