//! Finds programs where a repository cannot plant them, and keeps the user's keys from them.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tokio::process::Command;

use crate::paths;

/// Who and where the user is, and where programs keep their own files.
const ORDINARY: [&str; 20] = [
    "CARGO_HOME",
    "GOPATH",
    "GOROOT",
    "HOME",
    "JAVA_HOME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TMPDIR",
    "TZ",
    "USER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
];
const PROXIES: [&str; 4] = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

/// Finds a program on `PATH`, passing over relative entries and any in `distrusted`.
pub fn find_program(name: &str, distrusted: Option<&Path>) -> Option<PathBuf> {
    let folders = absolute_folders(&env::var_os("PATH")?);
    find_in(&folders, name, distrusted)
}

/// A command for a program on `PATH` and outside the workspace, with an environment that holds no
/// key. None if there is no such program, or if `program` is a path.
pub fn minimal_command(program: &str, workspace_root: &Path) -> Option<Command> {
    minimal_command_from(env::vars_os().collect(), program, workspace_root)
}

pub(super) fn minimal_command_from(
    mut variables: BTreeMap<OsString, OsString>,
    program: &str,
    workspace_root: &Path,
) -> Option<Command> {
    let mut folders = absolute_folders(variables.get(OsStr::new("PATH"))?);
    folders.retain(|folder| is_outside(folder, Some(workspace_root)));
    // Links stay unresolved, for programs that act on the name that they were called by.
    let mut command = Command::new(find_in(&folders, program, Some(workspace_root))?);
    variables.retain(|name, value| is_ordinary(&name.to_string_lossy(), value));
    let path = env::join_paths(folders).ok()?;
    command.env_clear().envs(variables).env("PATH", path);
    Some(command)
}

fn is_ordinary(name: &str, value: &OsStr) -> bool {
    let is_proxy = PROXIES.iter().any(|proxy| proxy.eq_ignore_ascii_case(name));
    let has_password = value.as_encoded_bytes().contains(&b'@');
    ORDINARY.contains(&name) || name.starts_with("LC_") || (is_proxy && !has_password)
}

fn absolute_folders(path: &OsStr) -> Vec<PathBuf> {
    let folders = env::split_paths(path).filter(|folder| folder.is_absolute());
    folders.collect()
}

fn find_in(folders: &[PathBuf], name: &str, distrusted: Option<&Path>) -> Option<PathBuf> {
    if name.contains('/') {
        return None;
    }
    let mut candidates = folders.iter().map(|folder| folder.join(name));
    candidates.find(|program| {
        let runs = program
            .metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        runs && is_outside(program, distrusted)
    })
}

/// A path that only passes through `folder` counts as inside, since a link there decides its end.
fn is_outside(path: &Path, folder: Option<&Path>) -> bool {
    folder.is_none_or(|folder| {
        paths::resolve(folder).is_ok_and(|folder| {
            let mut steps = path.ancestors().map(paths::resolve);
            steps.all(|step| step.is_ok_and(|real| !paths::is_under(&real, &folder)))
        })
    })
}
