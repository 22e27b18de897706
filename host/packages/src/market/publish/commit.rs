//! Makes a commit of a plugin's exact bytes, which no ignore file, filter or hook can touch.

use crate::{
    Package,
    market::{Commit, git::Repository},
};

const SCRATCH: &str = "refs/fetched/submission";

/// `folder` holds the plugin afterwards, and nothing else.
pub(super) async fn create(
    repository: &Repository,
    parent: &Commit,
    folder: &str,
    package: &Package,
    title: &str,
) -> Result<Commit, String> {
    let _lock = repository.claim().await?;
    let author = repository.line(&["var", "GIT_AUTHOR_IDENT"]).await;
    let author = author.map_err(|_| {
        "git does not know who you are. Set user.name and user.email with `git config --global`"
    })?;
    let message = format!("{title}\n\n{}\n", package.manifest().description);
    let mut stream = format!("commit {SCRATCH}\ncommitter {author}\n").into_bytes();
    add_data(&mut stream, message.as_bytes());
    let old = quoted(folder.trim_end_matches('/'));
    stream.extend(format!("from {parent}\nD {old}\n").bytes());
    for (name, bytes) in package.files() {
        let mode = if Package::is_program(bytes) { 755 } else { 644 };
        let path = quoted(&format!("{folder}{name}"));
        stream.extend(format!("M {mode} inline {path}\n").bytes());
        add_data(&mut stream, bytes);
    }
    let import = ["fast-import", "--quiet", "--force"];
    repository.run(&import, stream).await?;
    Commit::try_from(repository.line(&["rev-parse", SCRATCH]).await?)
}

fn add_data(stream: &mut Vec<u8>, bytes: &[u8]) {
    stream.extend(format!("data {}\n", bytes.len()).bytes());
    stream.extend(bytes);
    stream.push(b'\n');
}

fn quoted(path: &str) -> String {
    let escaped = path.replace('\\', r"\\").replace('"', r#"\""#);
    format!("\"{}\"", escaped.replace('\n', r"\n"))
}
