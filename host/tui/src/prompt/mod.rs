//! What the prompt needs beside its editor.

pub(crate) mod clipboard;
pub(crate) mod external;
