//! Lets the user write the draft in their own editor.

use std::io;

pub(crate) async fn edit(_draft: String) -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}
