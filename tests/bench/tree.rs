//! A large tree of source files.

use std::{fs, path::Path};

const FILES_A_FOLDER: usize = 20;

pub(crate) fn name(file: usize) -> String {
    let folder = file / FILES_A_FOLDER;
    format!("crate-{}/module-{folder}/file-{file}.rs", folder / 50)
}

/// Each file has the line `pub fn number_N() {}` forty times, where N is its own number.
pub(crate) fn write(root: &Path, files: usize) {
    for file in 0..files {
        let path = root.join(name(file));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("pub fn number_{file}() {{}}\n").repeat(40)).unwrap();
    }
    fs::write(root.join(".gitignore"), "/target\n*.log\nnode_modules/\n").unwrap();
}
