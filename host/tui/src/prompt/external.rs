//! Lets the user write the draft in their own editor.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
};

use tokio::process::Command;

/// The status with which a shell says that it found no such program.
const NOT_FOUND: i32 = 127;

/// The terminal must have been given up first.
pub(crate) async fn edit(draft: String) -> io::Result<String> {
    let mut chosen = ["VISUAL", "EDITOR"].into_iter().flat_map(env::var);
    let editor = chosen.find(|editor| !editor.trim().is_empty());
    let editor = editor.as_deref().unwrap_or("vi");

    let mut file = tempfile::Builder::new()
        .prefix("prompt-")
        .suffix(".md")
        .tempfile()?;
    writeln!(file, "{draft}")?;
    // As in git, the variable is a shell line. Our own input may be a pipe that has been read.
    let status = Command::new("/bin/sh")
        // The shell must outlive a Ctrl+C that the editor handles.
        .args(["-c", &format!("trap : INT QUIT; {editor} \"$1\""), editor])
        .arg(file.path())
        .stdin(File::options().read(true).write(true).open("/dev/tty")?)
        .kill_on_drop(true)
        .status()
        .await?;
    if !status.success() {
        return Err(io::Error::other(match status.code() {
            Some(NOT_FOUND) => format!("No editor `{editor}`. Set VISUAL or EDITOR to yours."),
            _ => format!("The draft is unchanged: `{editor}` ended with {status}."),
        }));
    }
    // By name, since many editors save to a new file and rename it.
    let saved = fs::read(file.path())?;
    let saved = String::from_utf8_lossy(&saved);
    let text = saved.trim_start_matches('\u{feff}');
    let text = text.strip_suffix('\n').unwrap_or(text);
    Ok(text.strip_suffix('\r').unwrap_or(text).to_owned())
}
