//! Takes an image from the system's clipboard, since terminals paste only text.
//!
//! The desktop's own program does it. A library would load the window system at every start.

use std::{env, io, process::Stdio, time::Duration};

use agent_protocol::{Part, image};
use tokio::{process::Command, time::timeout};

const PATIENCE: Duration = Duration::from_secs(5);
const NO_IMAGE: &str = "The clipboard has no image. Your terminal pastes text.";
const NO_DESKTOP: &str = "There is no clipboard here. Attach an image with @.";

/// Writes the clipboard's PNG to standard output.
const MACOS_SCRIPT: &str = "ObjC.import('AppKit'); \
    const png = $.NSPasteboard.generalPasteboard.dataForType('public.png'); \
    if (!png.isNil()) $.NSFileHandle.fileHandleWithStandardOutput.writeData(png);";

fn reader() -> Option<(&'static str, &'static [&'static str])> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("WAYLAND_DISPLAY") {
        Some(("wl-paste", &["--type", "image/png"]))
    } else if cfg!(target_os = "macos") {
        Some(("osascript", &["-l", "JavaScript", "-e", MACOS_SCRIPT]))
    } else if is_set("DISPLAY") {
        Some((
            "xclip",
            &["-selection", "clipboard", "-t", "image/png", "-o"],
        ))
    } else {
        None
    }
}

pub(crate) async fn image() -> Result<Part, String> {
    let (program, arguments) = reader().ok_or(NO_DESKTOP)?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = match timeout(PATIENCE, command.output()).await {
        Ok(Ok(output)) => output,
        Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
            return Err(format!("Install `{program}` to paste images, or use @."));
        }
        Ok(Err(error)) => return Err(format!("`{program}` did not start: {error}.")),
        Err(_) => return Err(format!("`{program}` did not answer. Copy the image again.")),
    };
    // Some owners of a clipboard give their text whatever type is asked for.
    if !output.status.success() || str::from_utf8(&output.stdout).is_ok() {
        return Err(NO_IMAGE.to_owned());
    }
    image::part(&output.stdout).map_err(|problem| format!("Copy another image: {problem}."))
}
