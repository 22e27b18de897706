//! The check of a path against where the kernel takes it, in a thicket of links.

use std::{fs, os::unix::fs::symlink};

use agent_core::permissions::Zone;
use agent_fuzz::pick;
use agent_system::{Home, Workspace, files};
use tempfile::TempDir;

use super::some;

const FOLDERS: [&str; 5] = ["work", "work/a", "work/a/b", "work/.git", "workshop"];
const LINKS: [&str; 3] = ["l", "m", "n"];
const STEPS: [&str; 12] = [
    "a", "b", "l", "m", "n", "..", "..", ".", "work", "workshop", ".git", "new",
];

#[test]
fn a_path_is_judged_by_the_place_that_it_really_leads_to() {
    agent_fuzz::cases(40, |rng| {
        let scratch = TempDir::new().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        for folder in FOLDERS {
            fs::create_dir(top.join(folder)).unwrap();
        }
        for folder in FOLDERS {
            for link in LINKS {
                let start = if rng.bool() {
                    top.join(pick(&FOLDERS, rng))
                } else {
                    ".".into()
                };
                let target = start.join(some(&STEPS, 2, rng).join("/"));
                symlink(target, top.join(folder).join(link)).unwrap();
            }
        }
        let root = top.join("work");
        let workspace = Workspace::around(&root, &Home::at(&top.join("home")).unwrap()).unwrap();
        for _ in 0..100 {
            let path = some(&STEPS, 4, rng).join("/");
            let Ok(target) = workspace.target(&path) else {
                assert!(root.join(&path).canonicalize().is_err(), "{path}");
                continue;
            };
            if target.path.starts_with(&top) && files::write(&target, b"").is_ok() {
                assert_eq!(target.path.canonicalize().unwrap(), target.path, "{path}");
            }
            if let Ok(real) = root.join(&path).canonicalize() {
                assert_eq!(target.path, real, "{path}");
                assert_eq!(
                    target.zone == Zone::Workspace,
                    real.starts_with(&root),
                    "{path}"
                );
                assert!(
                    target.protected || !real.starts_with(root.join(".git")),
                    "{path}"
                );
            }
        }
    });
}
