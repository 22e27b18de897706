//! Judges paths by their text alone, since the guard cannot see the disk.

use crate::programs::among;

const SYSTEM_FOLDERS: &str = "applications bin boot dev etc home lib lib32 lib64 library media mnt \
    opt private proc root run sbin snap srv sys system users usr var volumes";
const DISKS: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop";

/// `path` as seen from `folder`, in its shortest form. A last `*` means the folder that holds it.
pub(crate) fn resolve(folder: &str, path: &str) -> String {
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let variable = first
        .strip_prefix('$')
        .map(|name| name.trim_matches(['{', '}', ':', '?']));
    let whole = match (first, variable) {
        ("", _) => format!("/{rest}"),
        ("~", _) | (_, Some("HOME")) => format!("~/{rest}"),
        (_, Some("PWD")) => format!("{folder}/{rest}"),
        (_, Some(_)) => path.to_owned(),
        _ => format!("{folder}/{path}"),
    };
    let is_absolute = whole.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| !["", "."].contains(part)) {
        let can_go_up = parts
            .last()
            .map_or(is_absolute, |last| !among(".. ~", last));
        if part == ".." && can_go_up {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.pop_if(|last| among("* ** .*", last));
    match (is_absolute, parts.join("/")) {
        (true, path) => format!("/{path}"),
        (false, path) if path.is_empty() => ".".to_owned(),
        (false, path) => path,
    }
}

/// Whether a resolved path is the root, a home folder, or a part of the operating system.
pub(crate) fn is_system(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    match Vec::from_iter(path.split('/'))[..] {
        ["", ""] | ["", "home" | "users", _] | ["~"] | ["~", ".."] => true,
        ["", folder] => among(SYSTEM_FOLDERS, folder),
        ["", "usr" | "var", folder] => among("bin sbin lib local share", folder),
        _ => false,
    }
}

/// Whether a resolved path is that, or holds the project, its history or the user's own files.
pub(crate) fn is_precious(path: &str) -> bool {
    let personal = "~/.ssh ~/.gnupg ~/.config ~/Desktop ~/Documents";
    let holds_project = path == "." || path.split('/').all(|part| part == "..");
    is_system(path) || holds_project || path == ".git" || among(personal, path)
}

pub(crate) fn is_disk(path: &str) -> bool {
    let name = path.strip_prefix("/dev/").unwrap_or_default();
    DISKS.split(' ').any(|disk| name.starts_with(disk))
}
