//! The files of a commit or a folder, listed before any is read.

use std::{
    collections::BTreeMap,
    fs, io,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use agent_system::files;

use super::{Commit, git::Repository};
use crate::{
    Embedded, Package,
    package::{MAX_BYTES, MAX_ENTRIES},
};

const MAX_FOLDER_ENTRIES: usize = 200_000;
/// Of a manifest, a marketplace's list or a link's target.
const MAX_DESCRIPTION_BYTES: u64 = 8_000_000;

pub(super) type Files = BTreeMap<String, Vec<u8>>;

/// Paths have `/` between their parts. That of a folder ends in one, or is empty for the root.
pub(super) struct Tree {
    nodes: BTreeMap<String, Node>,
    store: Store,
}

enum Store {
    Git(Repository),
    Folder(PathBuf),
    Embedded(Embedded),
}

struct Node {
    kind: Kind,
    size: u64,
    /// Git's id of its content.
    id: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Link,
    Submodule,
}

impl Tree {
    pub(super) async fn of_commit(repository: Repository, commit: &Commit) -> Result<Self, String> {
        let arguments = ["ls-tree", "-r", "-l", "-z", &commit.to_string()];
        let listing = repository.run(&arguments, Vec::new()).await?;
        let listing = String::from_utf8_lossy(&listing);
        Ok(Self {
            nodes: listing.split('\0').filter_map(parse_node).collect(),
            store: Store::Git(repository),
        })
    }

    pub(super) fn of_folder(folder: &Path) -> Result<Self, String> {
        let mut nodes = BTreeMap::new();
        walk(folder, "", &mut nodes)
            .map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
        Ok(Self {
            nodes,
            store: Store::Folder(folder.to_owned()),
        })
    }

    pub(super) fn embedded(files: Embedded) -> Self {
        let node = |(path, size): (&str, u64)| (path.into(), Node::local(Kind::File, size));
        let nodes = files.sizes().map(node).collect();
        Self {
            nodes,
            store: Store::Embedded(files),
        }
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        let node = self.nodes.get(path);
        node.is_some_and(|node| node.kind == Kind::File)
    }

    /// The paths of all that is in a folder, from that folder.
    pub(super) fn below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let paths = self.nodes.range(folder.to_owned()..);
        paths.map_while(move |(path, _)| path.strip_prefix(folder))
    }

    /// Small files, each of which may fail alone.
    pub(super) async fn read_each(
        &self,
        paths: &[String],
    ) -> Result<Vec<Result<Vec<u8>, String>>, String> {
        let checked = paths.iter().map(|path| match self.nodes.get(path) {
            Some(node) if node.kind != Kind::File => Err(format!("{path} is not a regular file")),
            Some(node) if node.size <= MAX_DESCRIPTION_BYTES => Ok(path.as_str()),
            Some(_) => Err(format!("{path} is over {MAX_DESCRIPTION_BYTES} bytes")),
            None => Err(format!("there is no {path}")),
        });
        let checked = Vec::from_iter(checked);
        let readable = Vec::from_iter(checked.iter().flatten().copied());
        let mut contents = self.read(&readable).await?.into_iter();
        let mut next = || contents.next().unwrap_or(Ok(Vec::new()));
        let each = checked.into_iter().map(|path| path.and_then(|_| next()));
        Ok(each.collect())
    }

    pub(super) async fn read_one(&self, path: &str) -> Result<Vec<u8>, String> {
        self.read_each(&[path.to_owned()]).await?.remove(0)
    }

    /// The files of the plugin in `folder` that `is_wanted`, by their paths from there. What it
    /// leaves out is added to `notes`.
    pub(super) async fn unpack(
        &self,
        folder: &str,
        is_wanted: impl Fn(&str) -> bool,
        notes: &mut Vec<String>,
    ) -> Result<Files, String> {
        let is_part = |path: &&str| !path.split('/').any(|it| Package::leaves_out(it.as_ref()));
        let names = self.below(folder).filter(is_part);
        let names = Vec::from_iter(names.filter(|name| is_wanted(name)));
        let paths = Vec::from_iter(names.iter().map(|name| format!("{folder}{name}")));
        let size: u64 = paths.iter().map(|path| self.nodes[path].size).sum();
        if size > MAX_BYTES || names.len() > MAX_ENTRIES {
            return Err(format!(
                "it has {} files of {size} bytes, over the limit of {MAX_ENTRIES} files or \
                 {MAX_BYTES} bytes",
                names.len()
            ));
        }
        names.iter().try_for_each(|name| check_path(name))?;
        let mut stored = Vec::new();
        for (name, path) in names.into_iter().zip(&paths) {
            match self.nodes[path].kind {
                Kind::Submodule => notes.push(format!("the submodule {name}")),
                _ => stored.push((name, path.as_str())),
            }
        }
        let contents = Vec::from_iter(stored.iter().map(|&(_, path)| path));
        let contents = self.read(&contents).await?;
        let mut files = Files::new();
        for ((name, path), bytes) in stored.into_iter().zip(contents) {
            if self.nodes[path].kind == Kind::Link {
                check_link(name, &String::from_utf8_lossy(&bytes?))?;
                notes.push(format!("the link {name}"));
            } else {
                files.insert(name.to_owned(), bytes?);
            }
        }
        Ok(files)
    }

    /// Of a link, it reads the target's path.
    async fn read(&self, paths: &[&str]) -> Result<Vec<Result<Vec<u8>, String>>, String> {
        let each = paths.iter().map(|&path| (path, &self.nodes[path]));
        Ok(match &self.store {
            _ if paths.is_empty() => Vec::new(),
            Store::Git(repository) => {
                let ids = String::from_iter(each.clone().flat_map(|(_, node)| [&node.id, "\n"]));
                let output = repository.run(&["cat-file", "--batch"], ids.into()).await?;
                let mut rest = &output[..];
                let blobs = each.map(|(path, node)| {
                    take_blob(&mut rest, node).ok_or_else(|| format!("git cannot read {path}"))
                });
                blobs.collect()
            }
            Store::Folder(folder) => Vec::from_iter(each.map(|(path, node)| {
                let bytes = match node.kind {
                    Kind::Link => fs::read_link(folder.join(path))
                        .map(|target| target.into_os_string().into_vec()),
                    _ => files::read_path(&folder.join(path), MAX_BYTES),
                };
                bytes.map_err(|error| format!("cannot read {path}: {error}"))
            })),
            Store::Embedded(files) => {
                Vec::from_iter(each.map(|(path, _)| Ok(files.read(path).unwrap_or_default())))
            }
        })
    }
}

impl Node {
    fn local(kind: Kind, size: u64) -> Self {
        let id = String::new();
        Self { kind, size, id }
    }
}

/// From `mode type id size`, a tab, and the path.
fn parse_node(line: &str) -> Option<(String, Node)> {
    let (fields, path) = line.split_once('\t')?;
    let mut fields = fields.split_ascii_whitespace();
    let kind = match fields.next()? {
        "120000" => Kind::Link,
        "160000" => Kind::Submodule,
        _ => Kind::File,
    };
    let id = fields.nth(1)?.to_owned();
    let size = fields.next()?.parse().unwrap_or(0);
    Some((path.to_owned(), Node { kind, size, id }))
}

fn take_blob(output: &mut &[u8], node: &Node) -> Option<Vec<u8>> {
    let header = format!("{} blob {}\n", node.id, node.size);
    let rest = output.strip_prefix(header.as_bytes())?;
    let (blob, rest) = rest.split_at_checked(usize::try_from(node.size).ok()?)?;
    *output = rest.strip_prefix(b"\n")?;
    Some(blob.to_vec())
}

fn walk(root: &Path, folder: &str, nodes: &mut BTreeMap<String, Node>) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        if nodes.len() >= MAX_FOLDER_ENTRIES {
            return Err(io::Error::other(format!(
                "it has over {MAX_FOLDER_ENTRIES} files. Name the folder that holds the plugins"
            )));
        }
        let (name, metadata) = (entry.file_name(), entry.metadata()?);
        let path = format!("{folder}{}", name.to_string_lossy());
        if metadata.is_symlink() {
            nodes.insert(path, Node::local(Kind::Link, metadata.len()));
        } else if metadata.is_file() {
            nodes.insert(path, Node::local(Kind::File, metadata.len()));
        } else if metadata.is_dir() && !Package::leaves_out(&name) {
            // One that cannot be listed is kept as a file, to fail only the plugin that holds it.
            match walk(root, &format!("{path}/"), nodes) {
                Err(error) if nodes.len() >= MAX_FOLDER_ENTRIES => return Err(error),
                Err(_) => _ = nodes.insert(path, Node::local(Kind::File, 0)),
                Ok(()) => {}
            }
        }
    }
    Ok(())
}

/// Git stores whatever names it is given.
fn check_path(path: &str) -> Result<(), String> {
    let leaves = |part: &str| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git");
    if path.split('/').any(leaves) {
        return Err(format!("the path {path:?} leaves the plugin's folder"));
    }
    if path.contains(char::REPLACEMENT_CHARACTER) {
        return Err(format!("the name {path:?} is not UTF-8"));
    }
    Ok(())
}

fn check_link(path: &str, target: &str) -> Result<(), String> {
    match inside(&format!("{path}/../{target}")) {
        Ok(_) if !target.starts_with('/') => Ok(()),
        _ => Err(format!(
            "the link {path} leads out of the plugin, to {target:.200}"
        )),
    }
}

/// A relative path without its `.` and `..`, if it stays in the folder that it starts from.
pub(super) fn inside(path: &str) -> Result<String, String> {
    let leaves = || format!("the path {path:?} leaves its folder");
    if path.starts_with('/') {
        return Err(leaves());
    }
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => _ = parts.pop().ok_or_else(leaves)?,
            part => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// In the form that a [`Tree`] names folders by.
pub(super) fn as_folder(path: &str) -> String {
    match path {
        "" => String::new(),
        path => format!("{path}/"),
    }
}
