//! Snapshots, and going back to before a turn.

mod conversation;
mod coverage;
mod interface;
mod limits;
mod property;

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use crate::support::{Project, Reply, Run, Server};

const SESSION: [&str; 3] = ["-y", "-s", "work"];

/// A turn of the session `work`, in which the model runs `command` unless that is empty.
fn turn(project: &Project, prompt: &str, command: &str) -> (Run, Server) {
    let call = (!command.is_empty()).then(|| Reply::bash(command));
    let answer = Reply::text(format!("Answered: {prompt}"));
    let server = Server::new(call.into_iter().chain([answer]));
    let run = Run::of(project.command_for(&server, &["-p", prompt]).args(SESSION));
    (run.success(), server)
}

fn rewind(project: &Project, arguments: &[&str]) -> Run {
    project.run(&[&["sessions", "rewind", "work"], arguments].concat())
}

fn slash(project: &Project, line: &str) -> Run {
    let server = Server::new([]);
    Run::of(project.command_for(&server, &["-p", line]).args(SESSION))
}

fn exported(project: &Project) -> String {
    let run = project.run(&["sessions", "export", "work"]);
    run.success().stdout
}

/// The private git directory of the only workspace.
fn store(project: &Project) -> PathBuf {
    let mut folders = fs::read_dir(project.home.join("checkpoints/v1")).unwrap();
    folders.next().unwrap().unwrap().path()
}

fn snapshots(project: &Project) -> usize {
    let refs = fs::read_dir(store(project).join("refs/snapshots"));
    refs.unwrap().count()
}

/// The kind, the mode and the content of everything under `root`.
fn tree(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let metadata = path.symlink_metadata().unwrap();
            let content = if metadata.is_dir() {
                folders.push(path.clone());
                String::new()
            } else if metadata.is_symlink() {
                fs::read_link(&path).unwrap().display().to_string()
            } else {
                fs::read(&path).unwrap().escape_ascii().to_string()
            };
            let mode = metadata.permissions().mode();
            let path = path.strip_prefix(root).unwrap().to_owned();
            found.insert(path, format!("{mode:o} {content}"));
        }
    }
    found
}
