//! Where plugins come from, in forms that are safe to hand to git.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use url::Url;

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const BUILT_IN: &str = "built-in";
const FOLDER: &str = "folder:";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Source {
    /// The plugins inside the binary.
    BuiltIn,
    /// Its files, as they are at each look.
    Folder(PathBuf),
    Git(Remote),
}

/// A repository, and the branch, tag or commit to read. It is shown without any password.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remote {
    url: String,
    reference: Option<String>,
}

/// A commit's full id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Commit(String);

impl Source {
    /// From a URL, `owner/repo` or a folder, each with an optional `#ref`. `resolve` makes a path
    /// absolute.
    pub fn parse(text: &str, resolve: impl Fn(&Path) -> PathBuf) -> Result<Self, String> {
        let text = text.trim();
        refuse_options(text)?;
        let folder = |text: &str| Some(resolve(text.as_ref())).filter(|path| path.is_dir());
        let (place, reference) = match folder(text) {
            Some(_) => (text, None),
            None => split_reference(text),
        };
        match folder(place) {
            _ if place.is_empty() => Err("the source is empty. Name a URL or a folder".to_owned()),
            Some(folder) if reference.is_none() && !is_repository(&folder) => {
                Ok(Self::Folder(folder))
            }
            Some(folder) => Remote::new(&folder.to_string_lossy(), reference).map(Self::Git),
            None if place.starts_with(['.', '/', '~']) => {
                Err(format!("there is no folder {place}. Check the path"))
            }
            None => Remote::new(place, reference).map(Self::Git),
        }
    }

    /// Like [`Self::parse`], but a work tree is a folder too, with what is not committed.
    pub fn parse_as_it_is(text: &str, resolve: impl Fn(&Path) -> PathBuf) -> Result<Self, String> {
        match (Self::parse(text, &resolve)?, resolve(text.trim().as_ref())) {
            (_, folder) if folder.join(".git").exists() => Ok(Self::Folder(folder)),
            (source, _) => Ok(source),
        }
    }

    /// The same, with nothing in it that others may not read.
    pub fn public(&self) -> Self {
        match self {
            Self::Git(remote) => Self::Git(Remote {
                url: remote.public_url(),
                reference: remote.reference.clone(),
            }),
            other => other.clone(),
        }
    }

    /// What stays the same from one branch, password or spelling to another.
    pub fn place(&self) -> String {
        match self {
            Self::Git(remote) => {
                let url = remote.public_url();
                let url = url.trim_end_matches('/').trim_end_matches(".git");
                url.trim_start_matches("file://").to_owned()
            }
            other => other.to_string(),
        }
    }

    /// Whether only this machine has it.
    pub fn is_local(&self) -> bool {
        match self {
            Self::BuiltIn => false,
            Self::Folder(_) => true,
            Self::Git(remote) => remote.is_local(),
        }
    }
}

impl Remote {
    /// `place` is a URL, an absolute path, `owner/repo` on GitHub, or `host/owner/repo`.
    pub fn new(place: &str, reference: Option<&str>) -> Result<Self, String> {
        refuse_options(place)?;
        if let Some((repository, _)) = place
            .split_once("/tree/")
            .filter(|_| place.contains("github.com/"))
        {
            return Err(format!(
                "{place} is a web page. Name its repository, as in {repository}#main"
            ));
        }
        let (url, after_at) = expand(place)?;
        let reference = reference.or(after_at).map(checked_reference);
        Ok(Self {
            url,
            reference: reference.transpose()?,
        })
    }

    pub fn at(&self, commit: &Commit) -> Self {
        Self {
            url: self.url.clone(),
            reference: Some(commit.0.clone()),
        }
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    pub(super) fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }

    pub(super) fn is_local(&self) -> bool {
        self.url.starts_with('/') || self.url.starts_with("file:")
    }

    /// Over HTTP the user's name may itself be a token, so it goes too.
    pub(super) fn public_url(&self) -> String {
        match Url::parse(&self.url) {
            Ok(mut url) if url.scheme().starts_with("http") && self.url.contains('@') => {
                _ = (url.set_username(""), url.set_password(None));
                url.into()
            }
            Ok(mut url) if url.password().is_some() => {
                _ = url.set_password(None);
                url.into()
            }
            _ => self.url.clone(),
        }
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists() || (folder.join("HEAD").is_file() && folder.join("refs").is_dir())
}

fn split_reference(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('#') {
        Some((place, reference)) => (place, Some(reference).filter(|it| !it.is_empty())),
        None => (text, None),
    }
}

fn refuse_options(text: &str) -> Result<(), String> {
    if text.starts_with('-') || text.contains(char::is_control) {
        return Err(format!(
            "{text:?} begins with `-` or holds a control character, which git could take for an \
             order. Name a plain URL"
        ));
    }
    Ok(())
}

/// The URL, and the ref of `owner/repo@ref`.
fn expand(place: &str) -> Result<(String, Option<&str>), String> {
    let Some((before, after)) = place.split_once(':').filter(|(it, _)| !it.contains('/')) else {
        return expand_short_form(place);
    };
    let authority = match after.strip_prefix("//") {
        Some(rest) if SCHEMES.contains(&before) => rest.split('/').next().unwrap_or(rest),
        None if !after.starts_with(':') => before,
        _ => {
            return Err(format!(
                "{place} uses the transport `{before}`, which can run commands. Use one of {}",
                SCHEMES.join(", ")
            ));
        }
    };
    let has_host = after.starts_with("//") && !authority.is_empty();
    if matches!(&*before.to_lowercase(), "http" | "https") && !has_host {
        return Err(format!(
            "the URL needs two slashes and a host after `{before}:`. Check its spelling"
        ));
    }
    authority.split('@').try_for_each(refuse_options)?;
    Ok((place.to_owned(), None))
}

fn expand_short_form(place: &str) -> Result<(String, Option<&str>), String> {
    if place.starts_with('/') {
        return Ok((place.to_owned(), None));
    }
    let (path, reference) = place
        .split_once('@')
        .map_or((place, None), |(path, reference)| (path, Some(reference)));
    let path = path.trim_end_matches('/').trim_end_matches(".git");
    let parts = Vec::from_iter(path.split('/'));
    let is_plain = |part: &&str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        !part.trim_matches('.').is_empty() && part.chars().all(is_allowed)
    };
    let url = match parts[..] {
        _ if !parts.iter().all(is_plain) => None,
        [owner, _] if !owner.contains('.') => Some(format!("https://github.com/{path}.git")),
        [host, _, ..] if host.contains('.') => Some(format!("https://{path}.git")),
        _ => None,
    };
    let unknown = || format!("{place} is not a git URL, owner/repo, or a folder that exists");
    Ok((url.ok_or_else(unknown)?, reference))
}

fn checked_reference(reference: &str) -> Result<String, String> {
    let is_special = |c: char| c.is_control() || c.is_whitespace() || ":*?[^~\\#".contains(c);
    if reference.is_empty() || reference.starts_with(['-', '+']) || reference.contains(is_special) {
        return Err(format!(
            "{reference:?} is not the name of a branch, a tag or a commit"
        ));
    }
    Ok(reference.to_owned())
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.public_url())?;
        self.reference.iter().try_for_each(|it| write!(f, "#{it}"))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => f.write_str(BUILT_IN),
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Git(remote) => remote.fmt(f),
        }
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        match source {
            Source::BuiltIn => BUILT_IN.to_owned(),
            Source::Folder(folder) => format!("{FOLDER}{}", folder.display()),
            Source::Git(Remote { url, reference }) => match reference {
                None if !url.contains('#') => url,
                _ => format!("{url}#{}", reference.unwrap_or_default()),
            },
        }
    }
}

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (place, reference) = split_reference(&text);
        match text.strip_prefix(FOLDER) {
            Some(folder) => Ok(Self::Folder(folder.into())),
            None if text == BUILT_IN => Ok(Self::BuiltIn),
            None => Remote::new(place, reference).map(Self::Git),
        }
    }
}

impl TryFrom<String> for Commit {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        if matches!(id.len(), 40 | 64) && id.chars().all(|c| c.is_ascii_hexdigit()) {
            return Ok(Self(id.to_ascii_lowercase()));
        }
        Err(format!("{id:?} is not the full id of a commit"))
    }
}

/// A precision, as in `{:.12}`, shortens it.
impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<String, String> {
        Source::parse(text, |path| Path::new("/nowhere").join(path)).map(String::from)
    }

    #[test]
    fn short_forms_are_https_and_urls_stay_as_they_are() {
        for (text, stored) in [
            ("acme/tools", "https://github.com/acme/tools.git"),
            ("acme/tools.git/", "https://github.com/acme/tools.git"),
            ("acme/tools@v1", "https://github.com/acme/tools.git#v1"),
            (" acme/x.js#a/b ", "https://github.com/acme/x.js.git#a/b"),
            ("example.com/a/b/c", "https://example.com/a/b/c.git"),
            ("git@example.com:a/b.git#v2", "git@example.com:a/b.git#v2"),
            ("ssh://git@[::1]:22/a", "ssh://git@[::1]:22/a"),
            ("file:///a#b#", "file:///a#b#"),
        ] {
            assert_eq!(parsed(text).as_deref(), Ok(stored));
            let again = Source::try_from(stored.to_owned()).map(String::from);
            assert_eq!(again.as_deref(), Ok(stored));
        }
    }

    #[test]
    fn what_git_would_take_for_an_order_is_refused() {
        for (text, cause) in [
            ("--upload-pack=x", "begins with `-`"),
            ("ssh://-oProxyCommand=x/a", "begins with `-`"),
            ("git@-oProxyCommand=x:a", "begins with `-`"),
            ("https://example.com/a\nb", "control character"),
            ("ext::sh -c x", "transport `ext`"),
            ("fd::3", "transport `fd`"),
            ("helper://example.com/a", "transport `helper`"),
            ("acme/tools#--force", "not the name of a branch"),
            ("acme/tools#main:refs/heads/x", "not the name of a branch"),
            ("https://github.com/a/b/tree/main/c", "github.com/a/b#main"),
            ("acme/..", "not a git URL"),
            ("./missing", "no folder"),
        ] {
            let outcome = parsed(text);
            let is_named = outcome.as_ref().is_err_and(|error| error.contains(cause));
            assert!(is_named, "{text}: {outcome:?}");
        }
    }

    #[test]
    fn a_password_is_never_shown() {
        let ssh = Source::try_from("ssh://me:word@example.com/a".to_owned());
        assert_eq!(
            ssh.map(|it| it.to_string()),
            Ok("ssh://me@example.com/a".into())
        );
        let source = Source::try_from("https://me:token@example.com/a.git#v1".to_owned());
        let shown = source.map(|source| [source.to_string(), source.public().into()]);
        assert_eq!(
            shown,
            Ok(["https://example.com/a.git#v1"; 2].map(Into::into))
        );
    }
}
